version: 1
description: 'A Wear OS watch, with 4 x Cortex-A53 at 1.7 GHz. Its speed is assumed.'
wearable: true
cpu:
  cores: 4
  active: 4.8 mW
  steps:
    - {clock: 614 MHz, power: 9.41 mW}
    - {clock: 864 MHz, power: 15.5 mW}
    - {clock: 1363 MHz, power: 32.6 mW}
    - {clock: 1709 MHz, power: 53.3 mW}
  clusters:
    - {name: Cortex-A53, cores: 4, clock: 1709 MHz}
  int8:
    mac: 209 ps
    depthwise: 812 ps
    grouped: 3.51 ns
    dense: 209 ps
    weight: 5.56 ns
    output: 7.93 ns
    dense_output: 7.93 ns
    dense_error: 3.53
compute:
  step: 3.32 us
  mac: 5.55 ns
  value: 8.32 ns
  sigmoid: 99.9 ns
  convert: 24.9 ns
  print: 3.32 us
  parse: 3.32 us
  object: 21.1 us
  message: 416 us
  message_byte: 3.32 ns
  http: 1.67 ms
  connect: 1.67 ms
  kernel_mac: 423 ps
  kernel_depthwise: 1.01 ns
  kernel_grouped: 5.87 ns
  kernel_dense: 423 ps
  kernel_weight: 18.7 ns
  kernel_output: 9.95 ns
  kernel_dense_output: 9.95 ns
  scaling: 37 %
  kernel_dense_error: 3.53
storage: {rate: 100 MB/s, sync: 10 ms}
loading:
  cpu:
    fixed: 176 ms
    byte: 1.68 ns
memory: 2 GB
idle: 11.3 mW
awake: 15 mW
wifi: {transmit: 600 mW, receive: 250 mW, tail: 200 mW, sleep: 3 mW}
battery: {capacity: 400 mAh, open_circuit: [4.2 V, 3.95 V, 3.85 V, 3.78 V, 3.7 V, 3.4 V], cutoff: 3.3 V}
sources:
  cpu: {basis: assumed, source: 'The Snapdragon W5, which monaco is taken to be'}
  cpu.active: {basis: published, range: [0.8, 4], source: 'Google''s Wattson curve for monaco, without memory. The LG G Watch''s profile has four times as much'}
  cpu.steps: {basis: published, range: [0.8, 4], source: 'Google''s Wattson curve for monaco, without memory. The LG G Watch''s profile has four times as much'}
  cpu.int8: {basis: assumed, range: [0.5, 2], source: 'That of galaxy-a03s, whose cores are alike, times 1.35 by the clock; no watch was timed'}
  compute: {basis: assumed, range: [0.33, 3], source: 'That of galaxy-a03s, whose cores are alike, times 1.35 by the clock; no watch was timed'}
  storage: {basis: assumed, range: [0.33, 3], source: Typical of eMMC flash}
  loading: {basis: assumed, range: [0.05, 2.5], source: 'That of galaxy-a03s, whose cores are alike, times 1.35 by the clock; no watch was timed'}
  memory: {basis: assumed, source: Typical of Wear OS watches}
  idle: {basis: assumed, range: [0.4, 2], source: 'The LG G Watch''s power profile, of 2014, at 3.8 V'}
  awake: {basis: assumed, range: [0.3, 4], source: 'A guess at the memory and the buses, out of suspend'}
  wifi: {basis: assumed, range: [0.4, 2.5], source: Typical of a small Wi-Fi module}
  battery.capacity: {basis: published, source: The LG G Watch's power profile}
  battery: {basis: assumed, source: The shape of a lithium-ion cell's discharge}
