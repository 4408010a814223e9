version: 1
description: LTE, with the radio states of a 2011 modem and the transfer power of a 2021 one.
rtt: 21 ms
up: 10 Mbit/s
down: 40 Mbit/s
radio:
  sleep: 0 mW
  promotion: {time: 260 ms, power: 1.21 W}
  active: 1.288 W
  up: 80 mW per Mbit/s
  down: 15 mW per Mbit/s
  tail:
    - {name: connected, time: 10.1 s, power: 1.06 W}
# When you change a constant, change or delete its source. A range is in multiples of the value.
sources:
  rtt: {basis: measured, source: 'Narayanan et al. 2021, to a near server', range: [1.0, 3.0]}
  up: {basis: assumed, source: Fair coverage, range: [0.2, 5.0]}
  down: {basis: assumed, source: Fair coverage, range: [0.2, 5.0]}
  radio.sleep: {basis: published, source: "AT&T ARO's LTE profile"}
  radio.promotion.time: {basis: published, source: "AT&T ARO's LTE profile (2011 hardware)", range: [0.5, 1.5]}
  radio.promotion.power: {basis: published, source: "AT&T ARO's LTE profile (2011 hardware)", range: [0.4, 1.0]}
  radio.active: {basis: published, source: 'Huang et al. 2012, second-hand', range: [0.4, 1.5]}
  radio.up: {basis: measured, source: Fitted to Narayanan et al. 2021; Huang et al. 2012 have 438, range: [1.0, 5.5]}
  radio.down: {basis: measured, source: Fitted to Narayanan et al. 2021; Huang et al. 2012 have 52, range: [1.0, 3.5]}
  radio.tail.0.time: {basis: published, source: "AT&T ARO's LTE profile; 5.0-9.9 s in Narayanan et al. 2021, 11.6 s in Huang et al. 2012", range: [0.5, 1.15]}
  radio.tail.0.power: {basis: published, source: "AT&T ARO's LTE profile (2011 hardware); Pixel power profiles put an idle modem at 0.4-0.6 W", range: [0.3, 1.0]}
