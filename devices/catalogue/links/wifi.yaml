version: 1
description: An 802.11n cell at 65 Mbit/s, with the server on the wired network behind it.
mcs: 7
power_save: true
sleep_after: 200 ms
beacon: 102.4 ms
rtt: 4 ms
up: 1 Gbit/s
down: 1 Gbit/s
sources:
  mcs: {basis: assumed, source: "The top rate of one 20 MHz stream, near the access point"}
  sleep_after: {basis: published, range: [1, 1.25], source: "Broadcom's driver default; AT&T ARO has 250 ms"}
  beacon: {basis: published, source: "hostapd's default"}
  rtt: {basis: assumed, range: [0.25, 2.5], source: A server on the local network or near it}
  up: {basis: assumed, source: Gigabit Ethernet}
  down: {basis: assumed, source: Gigabit Ethernet}
