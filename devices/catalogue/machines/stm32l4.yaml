version: 1
description: 'STM32L4R5ZI microcontroller, a Cortex-M4 at 120 MHz, with 2 MiB of flash and 640 KiB of RAM.'
aliases: [STM32L4R5ZI]
wearable: true
cpu:
  cores: 1
  steps:
    - {clock: 120 MHz, power: 41.9 mW}
  int8: {mac: 12.3 ns, streamed: 6.46 ns, depthwise: 28.9 ns, output: 126 ns, prunes: true, error: 1.5}
compute:
  step: 1.67 us
  mac: 66.7 ns
  value: 50 ns
  sigmoid: 1.25 us
  convert: 100 ns
  print: 16.7 us
  parse: 12.5 us
  message: 100 us
  message_byte: 83.3 ns
  http: 500 us
  connect: 500 us
  kernel_mac: 58.3 ns
  kernel_depthwise: 100 ns
  kernel_output: 100 ns
storage: {rate: null, sync: 200 us}
memory: 640 KiB
flash: 2 MiB
idle: 50 uW
wifi: {transmit: 600 mW, receive: 250 mW, tail: 200 mW, sleep: 3 mW}
battery: {capacity: 100 mAh, open_circuit: [4.2 V, 3.95 V, 3.85 V, 3.78 V, 3.7 V, 3.4 V], cutoff: 3.3 V}
sources:
  cpu.cores: {basis: published, source: STMicroelectronics' NUCLEO_L4R5ZI in MLPerf Tiny v1.2}
  cpu.steps: {basis: measured, range: [0.85, 1.9], source: The median of three models on STMicroelectronics' NUCLEO_L4R5ZI in MLPerf Tiny v1.2. Others measured up to 1.9 times as much}
  cpu.int8: {basis: measured, range: [0.67, 1.5], source: 'Fitted to three models on STMicroelectronics'' NUCLEO_L4R5ZI in MLPerf Tiny v1.2, leaning towards the kernels'' expected cycles'}
  cpu.int8.prunes: {basis: assumed, source: 'Half of vww''s work has zero weights, and its time alone nearly halved in v1.1'}
  cpu.int8.error: {basis: assumed, range: [1, 1.5], source: 'Wider than with a model left out, as speed differs by a third between rounds'}
  compute: {basis: assumed, range: [0.25, 4], source: A guess at the cycles of compiled C on a Cortex-M4}
  compute.mac: {basis: assumed, range: [0.4, 2], source: 'A guess at the cycles of compiled C on a Cortex-M4, whose FPU has no vectors; no float model was timed'}
  compute.kernel_mac: {basis: assumed, range: [0.4, 2], source: 'A guess at the cycles of compiled C on a Cortex-M4, whose FPU has no vectors; no float model was timed'}
  compute.kernel_depthwise: {basis: assumed, range: [0.4, 2], source: 'A guess at the cycles of compiled C on a Cortex-M4, whose FPU has no vectors; no float model was timed'}
  compute.kernel_output: {basis: assumed, range: [0.4, 2], source: 'A guess at the cycles of compiled C on a Cortex-M4, whose FPU has no vectors; no float model was timed'}
  storage.sync: {basis: assumed, range: [0.3, 10], source: 'Programming one word of flash, and now and then erasing a page'}
  memory: {basis: published, source: 'The chip''s data sheet, second-hand; all of it is taken to be free'}
  flash: {basis: published, source: 'The chip''s data sheet, second-hand; all of it is taken to be free'}
  idle: {basis: assumed, range: [0.2, 10], source: 'Stopped, with its RAM kept and no sensor on'}
  wifi: {basis: assumed, range: [0.4, 2.5], source: Typical of a small Wi-Fi module}
  battery: {basis: assumed, source: 'A fitness band''s lithium-ion cell, with no loss in the regulator'}
