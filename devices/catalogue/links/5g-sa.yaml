version: 1
description: 'Standalone low-band 5G, as a 2021 phone has it on T-Mobile.'
rtt_by_distance: {edge: 16 ms, region: 70 ms}
up: 27 Mbit/s
down: 33 Mbit/s
radio:
  promotion: {time: 485 ms, power: 245 mW}
  active: 1230 mW
  up: 25.6 mW per Mbit/s
  down: 0.703 mW per Mbit/s
  includes_stack: true
  listening: {time: 100 ms, power: 683 mW}
  tail:
    - {name: connected, time: 10.1 s, power: 593 mW}
  drx: {short_cycle: 23 ms, long_after: 350 ms, long_cycle: 65 ms, paging: 1190 ms}
spread:
  rtt: {p10: 0.81, p90: 2.17, p99: 3.97, lasts: 0.5 s}
  down: {p1: 0.01, p5: 0.266, p10: 0.374, p90: 1.87, p99: 2.85, lasts: 39 s, quick: 7 %}
  up: {p1: 0.0478, p5: 0.302, p10: 0.45, p90: 1.57, p99: 1.92, lasts: 55 s, quick: 4 %}
sources:
  rtt_by_distance.edge: {basis: measured, range: [0.75, 4], source: 'Narayanan et al. 2021: 12.5-19 ms to a near server'}
  rtt_by_distance.region: {basis: measured, range: [0.5, 1.4], source: The median of pings to a cloud region in NUWiNS's IMC 2023 data}
  up: {basis: measured, range: [0.15, 2.5], source: 'The median while walking in one city, in Narayanan et al. 2021'}
  down: {basis: measured, range: [0.15, 2.5], source: 'The median while walking in one city, in Narayanan et al. 2021'}
  radio.promotion.time: {basis: measured, range: [0.5, 1.5], source: 'Fitted to 563 round trips after idle gaps, in Narayanan et al. 2021'}
  radio.promotion.power: {basis: assumed, range: [0.5, 2.5], source: 'The power while switching to 5G, in Narayanan et al. 2021, Table 2, second-hand'}
  radio.active: {basis: measured, range: [0.7, 1.4], source: Fitted to 8 metered walks in Narayanan et al. 2021}
  radio.up: {basis: measured, range: [0.3, 3], source: Fitted to 8 metered walks in Narayanan et al. 2021}
  radio.down: {basis: measured, range: [0.3, 3], source: Fitted to 8 metered walks in Narayanan et al. 2021}
  radio.listening.time: {basis: assumed, range: [0.5, 2], source: A usual inactivity timer; packets 0.1 s apart hardly wait in Narayanan et al. 2021}
  radio.listening.power: {basis: assumed, range: [0.6, 2], source: As 5g}
  radio.tail.0.time: {basis: measured, range: [0.5, 1.2], source: 'Fitted to 563 round trips after idle gaps, in Narayanan et al. 2021'}
  radio.tail.0.power: {basis: published, range: [0.18, 2], source: 'Narayanan et al. 2021, Table 2, second-hand. One carrier; on LTE, two differ by five times in the tail''s energy'}
  radio.drx.short_cycle: {basis: measured, range: [0.3, 2], source: 'Fitted to 563 round trips after idle gaps, in Narayanan et al. 2021'}
  radio.drx.long_after: {basis: measured, range: [0.85, 1.15], source: 'Fitted to 563 round trips after idle gaps, in Narayanan et al. 2021'}
  radio.drx.long_cycle: {basis: measured, range: [0.5, 1.5], source: 'Fitted to 563 round trips after idle gaps, in Narayanan et al. 2021'}
  radio.drx.paging: {basis: measured, range: [0.9, 1.1], source: 'Fitted to 563 round trips after idle gaps, in Narayanan et al. 2021'}
  spread.rtt: {basis: assumed, range: [0.6, 1.6], source: As lte; the low band was not pinged}
  spread.rtt.lasts: {basis: assumed, range: [0.5, 10], source: The pings are known only by their percentiles}
  spread.down: {basis: measured, range: [0.6, 1.6], source: '4 walks in Narayanan et al. 2021; within 10 s, NUWiNS''s IMC 2023 data'}
  spread.up: {basis: measured, range: [0.6, 1.6], source: '4 walks in Narayanan et al. 2021; within 10 s, NUWiNS''s IMC 2023 data'}
