version: 1
base: wifi
description: An 802.11n cell with a weak signal, at 13 Mbit/s.
mcs: 1
sources:
  mcs: {basis: measured, source: 'The scheme that comes nearest to 1, 10 and 15 phones at -73 dBm in KTH''s EdgeDroid runs'}
