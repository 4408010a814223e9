version: 1
description: 'Millimetre-wave 5G, as a 2021 phone has it on Verizon.'
rtt_by_distance: {edge: 7 ms, region: 41 ms}
up: 65 Mbit/s
down: 1000 Mbit/s
radio:
  promotion: {time: 323 ms, power: 1490 mW}
  active: 3320 mW
  up: 13.1 mW per Mbit/s
  down: 1.84 mW per Mbit/s
  includes_stack: true
  listening: {time: 100 ms, power: 3070 mW}
  tail:
    - {name: connected, time: 10.1 s, power: 1090 mW}
  drx: {short_cycle: 67 ms, long_after: 350 ms, long_cycle: 78 ms, paging: 1240 ms}
spread:
  rtt: {p10: 0.811, p90: 1.35, p99: 3.63, lasts: 0.5 s}
  down: {p1: 0.0414, p5: 0.084, p10: 0.124, p90: 2.16, p99: 3.23, lasts: 78 s, quick: 2 %}
  up: {p1: 0.33, p5: 0.409, p10: 0.479, p90: 1.65, p99: 2.43, lasts: 220 s, quick: 4 %}
sources:
  rtt_by_distance.edge: {basis: measured, range: [0.75, 4], source: 'Narayanan et al. 2021: 7 ms to a near server'}
  rtt_by_distance.region: {basis: measured, range: [0.5, 1.4], source: The median of pings to a cloud region in NUWiNS's IMC 2023 data}
  up: {basis: measured, range: [0.15, 2.5], source: 'The median while walking in one city, in Narayanan et al. 2021'}
  down: {basis: measured, range: [0.15, 2.5], source: 'The median while walking in one city, in Narayanan et al. 2021'}
  radio.promotion.time: {basis: measured, range: [0.5, 1.5], source: 'Fitted to 589 round trips after idle gaps, in Narayanan et al. 2021'}
  radio.promotion.power: {basis: assumed, range: [0.5, 2.5], source: 'The power while switching to 5G, in Narayanan et al. 2021, Table 2, second-hand'}
  radio.active: {basis: measured, range: [0.7, 1.4], source: Fitted to 15 metered walks in Narayanan et al. 2021}
  radio.up: {basis: measured, range: [0.3, 3], source: Fitted to 15 metered walks in Narayanan et al. 2021}
  radio.down: {basis: measured, range: [0.3, 3], source: Fitted to 15 metered walks in Narayanan et al. 2021}
  radio.listening.time: {basis: assumed, range: [0.5, 2], source: A usual inactivity timer; packets 0.1 s apart hardly wait in Narayanan et al. 2021}
  radio.listening.power: {basis: assumed, range: [0.6, 2], source: 'Paced transfers in Narayanan et al. 2021, at a rate of 0, less the idle phone of its walks'}
  radio.tail.0.time: {basis: measured, range: [0.5, 1.2], source: 'Fitted to 589 round trips after idle gaps, in Narayanan et al. 2021'}
  radio.tail.0.power: {basis: published, range: [0.18, 2], source: 'Narayanan et al. 2021, Table 2, second-hand. One carrier; on LTE, two differ by five times in the tail''s energy'}
  radio.drx.short_cycle: {basis: measured, range: [0.3, 2], source: 'Fitted to 589 round trips after idle gaps, in Narayanan et al. 2021'}
  radio.drx.long_after: {basis: measured, range: [0.85, 1.15], source: 'Fitted to 589 round trips after idle gaps, in Narayanan et al. 2021'}
  radio.drx.long_cycle: {basis: measured, range: [0.5, 1.5], source: 'Fitted to 589 round trips after idle gaps, in Narayanan et al. 2021'}
  radio.drx.paging: {basis: measured, range: [0.9, 1.1], source: 'Fitted to 589 round trips after idle gaps, in Narayanan et al. 2021'}
  spread.rtt: {basis: measured, range: [0.6, 1.6], source: The median of 29 runs of pings in NUWiNS's 5G uplink data}
  spread.rtt.lasts: {basis: assumed, range: [0.5, 10], source: The pings are known only by their percentiles}
  spread.down: {basis: measured, range: [0.6, 1.6], source: '12 walks in Narayanan et al. 2021; within 10 s, NUWiNS''s IMC 2023 data'}
  spread.up: {basis: measured, range: [0.6, 1.6], source: '3 walks in Narayanan et al. 2021; within 10 s, NUWiNS''s IMC 2023 data'}
