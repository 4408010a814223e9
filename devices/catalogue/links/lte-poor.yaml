version: 1
base: lte
description: 'LTE with a weak signal: the same radio, at lower rates.'
rtt_by_distance: {edge: 82.5 ms, region: 130 ms}
up: 2.5 Mbit/s
down: 9.5 Mbit/s
radio: {up: 187 mW per Mbit/s}
sources:
  rtt_by_distance.edge: {basis: assumed, range: [0.4, 2.5], source: The p90 of LTE pings in NUWiNS's 5G uplink data}
  rtt_by_distance.region: {basis: assumed, range: [0.5, 2], source: As much further than the edge as on lte}
  up: {basis: assumed, range: [0.2, 3], source: The slowest static test in NUWiNS's IMC 2023 data}
  down: {basis: assumed, range: [0.2, 3], source: 'The p5 of LTE while walking, in Narayanan et al. 2021'}
  radio.up: {basis: assumed, range: [0.3, 4], source: So that it draws what lte does at its usual rate}
  spread.rtt: {basis: assumed, range: [0.5, 2], source: As lte}
  spread.up: {basis: assumed, range: [0.5, 2], source: As lte}
  spread.down: {basis: assumed, range: [0.5, 2], source: As lte}
