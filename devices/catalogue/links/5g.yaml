version: 1
description: 'Low-band and mid-band 5G that leans on LTE (non-standalone), as users met it in 2022.'
rtt_by_distance: {edge: 29 ms, region: 64.9 ms}
up: 18 Mbit/s
down: 110 Mbit/s
upload_wait: {above: 14 kB, round_trips: 1}
places:
  rtt: {p1: 0.551, p5: 0.58, p10: 0.656, p25: 0.857, p90: 1.49, p99: 2.08}
  up: {p1: 0.01, p5: 0.01, p10: 0.0304, p25: 0.346, p90: 3.96, p99: 8.62}
  down: {p1: 0.01, p5: 0.01, p10: 0.0304, p25: 0.346, p90: 3.96, p99: 8.62}
  power: {p10: 1, p90: 1.54}
  correlation: 11 %
spread:
  rtt: {p10: 0.836, p90: 1.48, p99: 2.57, lasts: 0.5 s}
  up: {p10: 0.409, p90: 1.58, lasts: 1.5 s}
  down: {p10: 0.409, p90: 1.58, lasts: 4.5 s}
radio:
  promotion: {time: 277 ms, power: 1.21 W}
  switch: {time: 1.65 s, power: 749 mW, rtt: 1.08, up: 0.45, down: 0.482}
  active: 1920 mW
  up: 16.6 mW per Mbit/s
  down: 6.68 mW per Mbit/s
  includes_stack: true
  listening: {time: 100 ms, power: 683 mW}
  tail:
    - {name: connected, time: 11.3 s, power: 254 mW}
  drx: {short_cycle: 22 ms, long_after: 350 ms, long_cycle: 306 ms, paging: 1290 ms}
sources:
  rtt_by_distance.edge: {basis: measured, range: [0.69, 1.25], source: 'The median of 9 ping tests on lte, on one carrier, in NUWiNS''s IMC 2023 road trip'}
  rtt_by_distance.region: {basis: measured, range: [0.69, 1.25], source: The median of 84 ping tests in NUWiNS's IMC 2023 road trip. The range holds the medians of its carriers and of seven countries}
  up: {basis: measured, range: [0.8, 3.6], source: The median of 101 runs of large frames in NUWiNS's IMC 2023 road trip. The range holds the medians of its carriers and of seven countries}
  down: {basis: assumed, range: [0.4, 4], source: '6.5 times the rate up, as in the static tests of NUWiNS''s IMC 2023 road trip'}
  upload_wait.above: {basis: assumed, range: [0.1, 3.5], source: 'TCP''s first window. A ping does not wait, and 51 kB does; nothing between is known'}
  upload_wait.round_trips: {basis: measured, range: [0.6, 1.5], source: '34 runs with tests from the same spot, in NUWiNS''s IMC 2023 road trip, took 1.2 more'}
  places.rtt: {basis: measured, source: 84 ping tests in NUWiNS's IMC 2023 road trip}
  places.up: {basis: measured, source: 116 speed tests in NUWiNS's IMC 2023 road trip}
  places.down: {basis: assumed, source: As the rate up}
  places.power: {basis: assumed, source: 'A weak signal drew up to 2.2 times the power in Narayanan et al. 2021, which is taken as p99'}
  places.correlation: {basis: measured, source: 'Ping and speed tests within five minutes of each other, in NUWiNS''s IMC 2023 road trip'}
  spread.rtt: {basis: measured, range: [0.6, 1.6], source: 85 ping tests in NUWiNS's IMC 2023 road trip; p99 from NUWiNS's 5G uplink data}
  spread.rtt.lasts: {basis: assumed, range: [0.5, 10], source: The pings are known only by their percentiles}
  spread.up: {basis: measured, range: [0.6, 1.6], source: 50 runs of large frames in NUWiNS's IMC 2023 road trip}
  spread.up.lasts: {basis: measured, range: [0.5, 4], source: The static tests of NUWiNS's IMC 2023 road trip}
  spread.down: {basis: assumed, range: [0.6, 1.6], source: As the rate up}
  spread.down.lasts: {basis: measured, range: [0.5, 4], source: The static tests of NUWiNS's IMC 2023 road trip}
  radio.promotion.time: {basis: measured, range: [0.5, 1.5], source: 'Fitted to 2322 round trips after idle gaps, in Narayanan et al. 2021'}
  radio.promotion.power: {basis: assumed, range: [0.4, 1.2], source: 'AT&T ARO''s LTE profile, of 2011 hardware'}
  radio.switch.time: {basis: measured, range: [0.85, 1.15], source: 5G starts 1.5 to 1.8 s after LTE in a power trace of Narayanan et al. 2021}
  radio.switch.power: {basis: published, range: [0.5, 2], source: 'The power while switching to 5G, in Narayanan et al. 2021, Table 2, second-hand'}
  radio.active: {basis: measured, range: [0.7, 1.4], source: Fitted to 8 metered walks in Narayanan et al. 2021}
  radio.up: {basis: measured, range: [0.3, 3], source: Fitted to 8 metered walks in Narayanan et al. 2021}
  radio.down: {basis: measured, range: [0.3, 3], source: Fitted to 8 metered walks in Narayanan et al. 2021}
  radio.listening.time: {basis: assumed, range: [0.5, 2], source: A usual inactivity timer; packets 0.1 s apart hardly wait in Narayanan et al. 2021}
  radio.listening.power: {basis: assumed, range: [0.6, 2], source: 'Paced transfers in Narayanan et al. 2021, at a rate of 0, less the idle phone of its walks'}
  radio.tail.0.time: {basis: measured, range: [0.5, 1.2], source: 'Fitted to 2322 round trips after idle gaps, in Narayanan et al. 2021'}
  radio.tail.0.power: {basis: published, range: [0.18, 2], source: 'Narayanan et al. 2021, Table 2, second-hand. Two carriers agree, but on LTE they differ by five times in the tail''s energy'}
  radio.drx.short_cycle: {basis: measured, range: [0.3, 2], source: 'Fitted to 2322 round trips after idle gaps, in Narayanan et al. 2021'}
  radio.drx.long_after: {basis: measured, range: [0.85, 1.15], source: 'Fitted to 2322 round trips after idle gaps, in Narayanan et al. 2021'}
  radio.drx.long_cycle: {basis: measured, range: [0.5, 1.5], source: 'Fitted to 2322 round trips after idle gaps, in Narayanan et al. 2021'}
  radio.drx.paging: {basis: measured, range: [0.9, 1.1], source: 'Fitted to 2322 round trips after idle gaps, in Narayanan et al. 2021'}
  radio.switch.rtt: {basis: assumed, range: [0.5, 2], source: As lte}
  radio.switch.up: {basis: assumed, range: [0.5, 2], source: As lte}
  radio.switch.down: {basis: assumed, range: [0.5, 2], source: As lte}
