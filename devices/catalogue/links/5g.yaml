version: 1
description: 'Low-band 5G that leans on LTE (non-standalone), as a 2021 phone has it.'
rtt_by_distance: {edge: 16 ms, region: 70 ms}
up: 69 Mbit/s
down: 110 Mbit/s
radio:
  promotion: {time: 277 ms, power: 749 mW}
  active: 1920 mW
  up: 16.6 mW per Mbit/s
  down: 6.68 mW per Mbit/s
  includes_stack: true
  listening: {time: 100 ms, power: 683 mW}
  tail:
    - {name: connected, time: 11.3 s, power: 254 mW}
  drx: {short_cycle: 22 ms, long_after: 350 ms, long_cycle: 306 ms, paging: 1290 ms}
spread:
  rtt: {p10: 0.81, p90: 2.17, p99: 3.97, lasts: 0.5 s}
  down: {p1: 0.01, p5: 0.388, p10: 0.549, p90: 1.52, p99: 2.55, lasts: 36 s, quick: 18 %}
  up: {p1: 0.115, p5: 0.583, p10: 0.664, p90: 1.34, p99: 1.63, lasts: 169 s, quick: 15 %}
sources:
  rtt_by_distance.edge: {basis: measured, range: [0.75, 4], source: 'Narayanan et al. 2021: 12.5-19 ms to a near server'}
  rtt_by_distance.region: {basis: measured, range: [0.5, 1.4], source: The median of pings to a cloud region in NUWiNS's IMC 2023 data}
  up: {basis: measured, range: [0.15, 2.5], source: 'The median while walking in one city, in Narayanan et al. 2021'}
  down: {basis: measured, range: [0.15, 2.5], source: 'The median while walking in one city, in Narayanan et al. 2021'}
  radio.promotion.time: {basis: measured, range: [0.5, 1.5], source: 'Fitted to 2322 round trips after idle gaps, in Narayanan et al. 2021'}
  radio.promotion.power: {basis: assumed, range: [0.5, 2.5], source: 'The power while switching to 5G, in Narayanan et al. 2021, Table 2, second-hand'}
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
  spread.rtt: {basis: assumed, range: [0.6, 1.6], source: As lte; the low band was not pinged}
  spread.rtt.lasts: {basis: assumed, range: [0.5, 10], source: The pings are known only by their percentiles}
  spread.down: {basis: measured, range: [0.6, 1.6], source: '4 walks in Narayanan et al. 2021; within 10 s, NUWiNS''s IMC 2023 data'}
  spread.up: {basis: measured, range: [0.6, 1.6], source: '4 walks in Narayanan et al. 2021; within 10 s, NUWiNS''s IMC 2023 data'}
