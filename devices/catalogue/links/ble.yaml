version: 1
description: Bluetooth LE from a wearable to its phone, as a phone grants it.
interval: 30 ms
phy: 2M
payload: 244 B
packets_per_event: 4
event_energy: 15 uJ
air_power: 15 mW
sources:
  rtt: {basis: published, source: "It follows from the events: half an interval's wait, and one interval for the reply"}
  up: {basis: published, source: It follows from the events}
  down: {basis: published, source: It follows from the events}
  interval: {basis: assumed, range: [0.5, 1.7], source: "The phone chooses. Apple's rules allow multiples of 15 ms, and developers report 30 to 45 ms"}
  phy: {basis: assumed, source: Both ends have Bluetooth 5}
  payload: {basis: assumed, range: [0.75, 1], source: "The most that one packet holds, at an ATT MTU of 247. Some phones grant an MTU of 185"}
  packets_per_event: {basis: published, range: [0.5, 1.75], source: "One hobbyist's rates from an nRF54L15. To a MacBook they come to 4 at both 15 and 50 ms, and to an iPhone to 7 if its interval was 30 ms"}
  event_energy: {basis: published, range: [0.5, 2.5], source: "An idle connection adds 14 to 17 uJ for each event to an SF32LB52x at 0 dBm, and 31 to 34 uJ at 13 dBm"}
  air_power: {basis: assumed, range: [0.6, 3], source: "An nRF52840's radio draws about 4.7 mA at 3 V and 0 dBm. Other chips and higher levels draw more"}
