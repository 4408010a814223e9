version: 1
description: 'STM32U575ZI microcontroller, a Cortex-M33 at 160 MHz, with 2 MiB of flash and 786 kB of RAM.'
aliases: [STM32U575ZI]
wearable: true
cpu:
  cores: 1
  steps:
    - {clock: 160 MHz, power: 23.4 mW}
  int8: {mac: 8.22 ns, streamed: 4 ns, depthwise: 19 ns, output: 83.3 ns, prunes: true, error: 1.5}
compute:
  step: 1.12 us
  mac: 45 ns
  value: 33.8 ns
  sigmoid: 844 ns
  convert: 67.5 ns
  print: 11.2 us
  parse: 8.44 us
  message: 67.5 us
  message_byte: 56.2 ns
  http: 338 us
  connect: 338 us
  kernel_mac: 39.4 ns
  kernel_depthwise: 67.5 ns
  kernel_output: 67.5 ns
storage: {rate: null, sync: 200 us}
memory: 786 kB
flash: 2 MiB
idle: 50 uW
wifi: {transmit: 600 mW, receive: 250 mW, tail: 200 mW, sleep: 3 mW}
battery: {capacity: 100 mAh, open_circuit: [4.2 V, 3.95 V, 3.85 V, 3.78 V, 3.7 V, 3.4 V], cutoff: 3.3 V}
sources:
  cpu.cores: {basis: published, source: STMicroelectronics' NUCLEO_U575ZI_Q in MLPerf Tiny v1.2}
  cpu.steps: {basis: measured, range: [0.85, 1.9], source: The median of three models on STMicroelectronics' NUCLEO_U575ZI_Q in MLPerf Tiny v1.2. Others measured up to 1.9 times as much}
  cpu.int8: {basis: measured, range: [0.67, 1.5], source: 'Fitted to three models on STMicroelectronics'' NUCLEO_U575ZI_Q in MLPerf Tiny v1.2, leaning towards the kernels'' expected cycles'}
  cpu.int8.prunes: {basis: assumed, source: 'Half of vww''s work has zero weights, and its time alone nearly halved in v1.1'}
  cpu.int8.error: {basis: assumed, range: [1, 1.5], source: 'Wider than with a model left out, as speed differs by a third between rounds'}
  compute: {basis: assumed, range: [0.25, 4], source: A guess at the cycles of compiled C on a Cortex-M33}
  compute.mac: {basis: assumed, range: [0.4, 2], source: 'A guess at the cycles of compiled C on a Cortex-M33, whose FPU has no vectors; no float model was timed'}
  compute.kernel_mac: {basis: assumed, range: [0.4, 2], source: 'A guess at the cycles of compiled C on a Cortex-M33, whose FPU has no vectors; no float model was timed'}
  compute.kernel_depthwise: {basis: assumed, range: [0.4, 2], source: 'A guess at the cycles of compiled C on a Cortex-M33, whose FPU has no vectors; no float model was timed'}
  compute.kernel_output: {basis: assumed, range: [0.4, 2], source: 'A guess at the cycles of compiled C on a Cortex-M33, whose FPU has no vectors; no float model was timed'}
  storage.sync: {basis: assumed, range: [0.3, 10], source: 'Programming one word of flash, and now and then erasing a page'}
  memory: {basis: published, source: 'The chip''s data sheet, second-hand; all of it is taken to be free'}
  flash: {basis: published, source: 'The chip''s data sheet, second-hand; all of it is taken to be free'}
  idle: {basis: assumed, range: [0.2, 10], source: 'Stopped, with its RAM kept and no sensor on'}
  wifi: {basis: assumed, range: [0.4, 2.5], source: Typical of a small Wi-Fi module}
  battery: {basis: assumed, source: 'A fitness band''s lithium-ion cell, with no loss in the regulator'}
