version: 1
base: lte
description: 'LTE with a weak signal: the slowest fifth of its places.'
up: 2.2 Mbit/s
down: 14 Mbit/s
places:
  up: {p1: 0.01, p5: 0.01, p10: 0.067, p25: 0.274, p90: 1.32, p99: 1.41}
  down: {p1: 0.01, p5: 0.01, p10: 0.067, p25: 0.274, p90: 1.32, p99: 1.41}
radio: {up: 214 mW per Mbit/s}
sources:
  up: {basis: measured, range: [0.4, 2.5], source: 'The median of the slowest 19 speed tests on LTE, in NUWiNS''s IMC 2023 road trip'}
  down: {basis: assumed, range: [0.4, 4], source: '6.5 times the rate up, as in the static tests of NUWiNS''s IMC 2023 road trip'}
  places.up: {basis: measured, source: 19 speed tests in NUWiNS's IMC 2023 road trip}
  places.down: {basis: assumed, source: As the rate up}
  radio.up: {basis: assumed, range: [0.3, 4], source: So that it draws what lte did at the rate of its metered walks}
