version: 1
description: 'LTE, as a 2021 phone has it on Verizon.'
rtt_by_distance: {edge: 21 ms, region: 70 ms}
up: 17 Mbit/s
down: 73 Mbit/s
radio:
  promotion: {time: 323 ms, power: 1.21 W}
  active: 1320 mW
  up: 28.5 mW per Mbit/s
  down: 8.43 mW per Mbit/s
  includes_stack: true
  listening: {time: 100 ms, power: 449 mW}
  tail:
    - {name: connected, time: 9.8 s, power: 178 mW}
  drx: {short_cycle: 60 ms, long_after: 350 ms, long_cycle: 340 ms, paging: 1230 ms}
spread:
  rtt: {p10: 0.81, p90: 2.17, p99: 3.97, lasts: 0.5 s}
  down: {p1: 0.0605, p5: 0.127, p10: 0.173, p90: 1.54, p99: 2.14, lasts: 49 s, quick: 4 %}
  up: {p1: 0.536, p5: 0.637, p10: 0.711, p90: 1.21, p99: 1.45, lasts: 86 s, quick: 24 %}
sources:
  rtt_by_distance.edge: {basis: measured, range: [0.75, 4], source: 'Narayanan et al. 2021: 21 ms to a near server'}
  rtt_by_distance.region: {basis: measured, range: [0.5, 1.4], source: The median of pings to a cloud region in NUWiNS's IMC 2023 data}
  up: {basis: measured, range: [0.15, 2.5], source: 'The median while walking in one city, in Narayanan et al. 2021'}
  down: {basis: measured, range: [0.15, 2.5], source: 'The median while walking in one city, in Narayanan et al. 2021'}
  radio.promotion.time: {basis: measured, range: [0.5, 1.5], source: 'Fitted to 592 round trips after idle gaps, in Narayanan et al. 2021'}
  radio.promotion.power: {basis: assumed, range: [0.4, 1.2], source: 'AT&T ARO''s LTE profile, of 2011 hardware'}
  radio.active: {basis: measured, range: [0.7, 1.4], source: Fitted to 15 metered walks in Narayanan et al. 2021}
  radio.up: {basis: measured, range: [0.3, 3], source: Fitted to 15 metered walks in Narayanan et al. 2021}
  radio.down: {basis: measured, range: [0.3, 3], source: Fitted to 15 metered walks in Narayanan et al. 2021}
  radio.listening.time: {basis: assumed, range: [0.5, 2], source: A usual inactivity timer; packets 0.1 s apart hardly wait in Narayanan et al. 2021}
  radio.listening.power: {basis: assumed, range: [0.6, 2], source: 'Paced transfers in Narayanan et al. 2021, at a rate of 0, less the idle phone of its walks'}
  radio.tail.0.time: {basis: measured, range: [0.5, 1.2], source: 'Fitted to 592 round trips after idle gaps, in Narayanan et al. 2021'}
  radio.tail.0.power: {basis: published, range: [0.18, 2], source: 'Narayanan et al. 2021, Table 2, second-hand. Verizon''s; T-Mobile''s 66 mW for 4.9 s is a fifth of the energy'}
  radio.drx.short_cycle: {basis: measured, range: [0.3, 2], source: 'Fitted to 592 round trips after idle gaps, in Narayanan et al. 2021'}
  radio.drx.long_after: {basis: measured, range: [0.85, 1.15], source: 'Fitted to 592 round trips after idle gaps, in Narayanan et al. 2021'}
  radio.drx.long_cycle: {basis: measured, range: [0.5, 1.5], source: 'Fitted to 592 round trips after idle gaps, in Narayanan et al. 2021'}
  radio.drx.paging: {basis: measured, range: [0.9, 1.1], source: 'Fitted to 592 round trips after idle gaps, in Narayanan et al. 2021'}
  spread.rtt: {basis: measured, range: [0.6, 1.6], source: The median of 30 runs of pings in NUWiNS's 5G uplink data}
  spread.rtt.lasts: {basis: assumed, range: [0.5, 10], source: The pings are known only by their percentiles}
  spread.down: {basis: measured, range: [0.6, 1.6], source: '12 walks in Narayanan et al. 2021; within 10 s, NUWiNS''s IMC 2023 data'}
  spread.up: {basis: measured, range: [0.6, 1.6], source: '3 walks in Narayanan et al. 2021; within 10 s, NUWiNS''s IMC 2023 data'}
