version: 1
description: LTE with the promotion and tail of a 2011 modem, and no wait for DRX or paging.
rtt_by_distance: {edge: 21 ms, region: 70 ms}
up: 10 Mbit/s
down: 40 Mbit/s
radio:
  sleep: 0 W
  promotion: {time: 260 ms, power: 1.21 W}
  active: 1288 mW
  up: 80 mW per Mbit/s
  down: 15 mW per Mbit/s
  tail:
    - {name: connected, time: 10.1 s, power: 1.06 W}
sources:
  rtt_by_distance.edge: {basis: measured, range: [1, 3], source: "Narayanan et al. 2021, to a near server"}
  rtt_by_distance.region: {basis: measured, range: [0.5, 1.4], source: The median of pings to a cloud region in NUWiNS's IMC 2023 data}
  up: {basis: assumed, range: [0.2, 5], source: Fair coverage}
  down: {basis: assumed, range: [0.2, 5], source: Fair coverage}
  radio.sleep: {basis: published, source: "AT&T ARO's LTE profile"}
  radio.promotion.time: {basis: published, range: [0.5, 1.5], source: "AT&T ARO's LTE profile (2011 hardware)"}
  radio.promotion.power: {basis: published, range: [0.4, 1], source: "AT&T ARO's LTE profile (2011 hardware)"}
  radio.active: {basis: published, range: [0.4, 1.5], source: "Huang et al. 2012, second-hand"}
  radio.up: {basis: measured, range: [1, 5.5], source: "Fitted to Narayanan et al. 2021; Huang et al. 2012 have 438"}
  radio.down: {basis: measured, range: [1, 3.5], source: "Fitted to Narayanan et al. 2021; Huang et al. 2012 have 52"}
  radio.tail.0.time: {basis: published, range: [0.5, 1.15], source: "AT&T ARO's LTE profile; 5.0-9.9 s in Narayanan et al. 2021, 11.6 s in Huang et al. 2012"}
  radio.tail.0.power: {basis: published, range: [0.3, 1], source: "AT&T ARO's LTE profile (2011 hardware); Pixel power profiles put an idle modem at 0.4-0.6 W"}
