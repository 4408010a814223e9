version: 1
description: A plain pipe for each phone, with no radio.
rtt: 20 ms
up: 100 Mbit/s
down: 100 Mbit/s
sources:
  rtt: {basis: assumed, range: [0.25, 4], source: A server in the same region}
  up: {basis: assumed, range: [0.1, 10], source: Fast Ethernet}
  down: {basis: assumed, range: [0.1, 10], source: Fast Ethernet}
