version: 1
description: An 802.11n cell at 65 Mbit/s, with a fast wired network behind it.
mcs: 7
power_save: true
sleep_after: 200 ms
beacon: 102.4 ms
rtt_by_distance: {local: 4 ms, edge: 14 ms, region: 35 ms}
up: 1 Gbit/s
down: 1 Gbit/s
places: {rtt: {p10: 0.6, p90: 1.8}}
sources:
  mcs: {basis: assumed, source: "The top rate of one 20 MHz stream, near the access point"}
  sleep_after: {basis: published, range: [1, 1.25], source: "Broadcom's driver default; AT&T ARO has 250 ms"}
  beacon: {basis: published, source: "hostapd's default"}
  rtt_by_distance.local: {basis: assumed, range: [0.25, 2.5], source: A server on the local network or near it}
  rtt_by_distance.edge: {basis: assumed, range: [0.5, 2], source: The local network and 10 ms for a home's broadband line}
  rtt_by_distance.region: {basis: assumed, range: [0.5, 1.8], source: 'The edge and 21 ms more. Servers 500 to 800 km away add 10 to 34 ms in Narayanan et al. 2021'}
  up: {basis: assumed, source: Gigabit Ethernet}
  down: {basis: assumed, source: Gigabit Ethernet}
  places.rtt: {basis: assumed, source: 'Users live nearer to a region or further from it, about as on lte'}
