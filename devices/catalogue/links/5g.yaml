version: 1
description: Low-band 5G. No promotion or tail power has been found for it, so those are LTE's.
rtt: 16 ms
up: 30 Mbit/s
down: 150 Mbit/s
radio:
  sleep: 0 W
  promotion: {time: 260 ms, power: 1.21 W}
  active: 1288 mW
  up: 32 mW per Mbit/s
  down: 15 mW per Mbit/s
  tail:
    - {name: connected, time: 10.4 s, power: 1.06 W}
sources:
  rtt: {basis: measured, range: [0.78, 3], source: "Narayanan et al. 2021: 12.5-19 ms to a near server"}
  up: {basis: assumed, range: [0.2, 3], source: Fair coverage}
  down: {basis: assumed, range: [0.2, 3], source: Fair coverage}
  radio.sleep: {basis: assumed, source: As LTE}
  radio.promotion.time: {basis: assumed, range: [0.3, 3], source: As LTE}
  radio.promotion.power: {basis: assumed, range: [0.4, 2], source: As LTE}
  radio.active: {basis: assumed, range: [0.4, 2], source: As LTE}
  radio.up: {basis: measured, range: [0.67, 1.5], source: Fitted to Narayanan et al. 2021}
  radio.down: {basis: measured, range: [0.67, 1.5], source: Fitted to Narayanan et al. 2021}
  radio.tail.0.time: {basis: measured, range: [0.97, 1.04], source: "Narayanan et al. 2021: 10.1-10.8 s"}
  radio.tail.0.power: {basis: assumed, range: [0.3, 1.5], source: As LTE}
