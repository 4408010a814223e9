version: 1
description: 'Raspberry Pi 4 Model B, 4 x Cortex-A72 at 1.8 GHz, on mains power.'
aliases: [BCM2711]
cpu:
  cores: 4
  clusters:
    - {name: Cortex-A72, cores: 4, clock: 1800 MHz}
  steps:
    - {clock: 600 MHz, power: 142 mW}
    - {clock: 800 MHz, power: 190 mW}
    - {clock: 1000 MHz, power: 237 mW}
    - {clock: 1200 MHz, power: 390 mW}
    - {clock: 1400 MHz, power: 556 mW}
    - {clock: 1600 MHz, power: 857 mW}
    - {clock: 1800 MHz, power: 1.266 W}
  int8: {mac: 101 ps, weight: 383 ps, output: 9.86 ns, dense_error: 4}
compute:
  step: 2.06 us
  mac: 3.43 ns
  value: 5.15 ns
  sigmoid: 61.8 ns
  convert: 15.5 ns
  print: 2.06 us
  parse: 2.06 us
  object: 13.1 us
  message: 258 us
  message_byte: 2.06 ns
  http: 1.03 ms
  connect: 1.03 ms
  kernel_mac: 139 ps
  kernel_dense: 495 ps
  kernel_weight: 312 ps
  kernel_output: 4.83 ns
  stall: 11 %
  scaling: 24 %
storage: {rate: 40 MB/s, sync: 20 ms}
memory: 4 GB
idle: 3.19 W
wifi: {transmit: 1.62 W, receive: 407 mW, tail: 403 mW, sleep: 20 mW}
sources:
  cpu.cores: {basis: published, source: ncnn's benchmark table}
  cpu.clusters: {basis: published, source: ncnn's benchmark table}
  cpu.steps: {basis: measured, source: 'Fitted, with idle, to the board''s metered energy for VGG-16 at even cuts (DynaSplit, arXiv 2410.23881). The load is taken as one core''s, since the study asks TFLite for no more threads', range: [0.5, 1.5]}
  cpu.steps.0: {basis: assumed, source: 'The power at 1,000 MHz, in proportion to the clock', range: [0.5, 2.0]}
  cpu.steps.1: {basis: assumed, source: 'The power at 1,000 MHz, in proportion to the clock', range: [0.5, 2.0]}
  cpu.int8.mac: {basis: measured, source: 'Fitted to DynaSplit''s VGG-16, which ran in int8 with TFLite''s default threads', range: [0.67, 1.5]}
  cpu.int8.weight: {basis: assumed, source: 'From the same fit, which does not determine it alone', range: [0.5, 2]}
  cpu.int8.output: {basis: assumed, source: 'From the same fit, which has only that one model', range: [0.25, 1.5]}
  cpu.int8.dense_error: {basis: assumed, source: As on phones' units where no transformer was timed, range: [1, 1.5]}
  compute.step: {basis: assumed, source: 'The Nexus 6''s, times 1.03 by CoreMark: an assumed 9,000 (5 for each MHz), against its assumed 9,274', range: [0.25, 4.0]}
  compute.mac: {basis: assumed, source: 'The Nexus 6''s, times 1.03 by CoreMark: an assumed 9,000 (5 for each MHz), against its assumed 9,274', range: [0.33, 3.0]}
  compute.value: {basis: assumed, source: 'The Nexus 6''s, times 1.03 by CoreMark: an assumed 9,000 (5 for each MHz), against its assumed 9,274', range: [0.33, 3.0]}
  compute.sigmoid: {basis: assumed, source: 'The Nexus 6''s, times 1.03 by CoreMark: an assumed 9,000 (5 for each MHz), against its assumed 9,274', range: [0.33, 3.0]}
  compute.convert: {basis: assumed, source: 'The Nexus 6''s, times 1.03 by CoreMark: an assumed 9,000 (5 for each MHz), against its assumed 9,274', range: [0.33, 3.0]}
  compute.print: {basis: assumed, source: 'The Nexus 6''s, times 1.03 by CoreMark: an assumed 9,000 (5 for each MHz), against its assumed 9,274', range: [0.25, 4.0]}
  compute.parse: {basis: assumed, source: 'The Nexus 6''s, times 1.03 by CoreMark: an assumed 9,000 (5 for each MHz), against its assumed 9,274', range: [0.25, 4.0]}
  compute.object: {basis: assumed, source: 'The Nexus 6''s, times 1.03 by CoreMark: an assumed 9,000 (5 for each MHz), against its assumed 9,274', range: [0.1, 1.5]}
  compute.message: {basis: assumed, source: 'The Nexus 6''s, times 1.03 by CoreMark: an assumed 9,000 (5 for each MHz), against its assumed 9,274', range: [0.25, 4.0]}
  compute.message_byte: {basis: assumed, source: 'The Nexus 6''s, times 1.03 by CoreMark: an assumed 9,000 (5 for each MHz), against its assumed 9,274', range: [0.25, 4.0]}
  compute.http: {basis: assumed, source: 'The Nexus 6''s, times 1.03 by CoreMark: an assumed 9,000 (5 for each MHz), against its assumed 9,274', range: [0.25, 4.0]}
  compute.connect: {basis: assumed, source: 'The Nexus 6''s, times 1.03 by CoreMark: an assumed 9,000 (5 for each MHz), against its assumed 9,274', range: [0.25, 4.0]}
  compute.kernel_mac: {basis: measured, source: 'Fitted to ncnn''s published latencies of 15 models on one core of a Raspberry Pi 4, within what its core and memory can do', range: [0.67, 1.5]}
  compute.kernel_dense: {basis: measured, source: 'Fitted to ncnn''s published latency of one vision transformer, which other runtimes may beat', range: [0.3, 1.5]}
  compute.kernel_weight: {basis: measured, source: 'Fitted to ncnn''s published latencies of 15 models on one core of a Raspberry Pi 4, within what its core and memory can do', range: [0.67, 1.5]}
  compute.kernel_output: {basis: measured, source: 'Fitted to ncnn''s published latencies of 15 models on one core of a Raspberry Pi 4, within what its core and memory can do', range: [0.67, 1.5]}
  compute.scaling: {basis: measured, source: Fitted to ncnn's published latencies with one and four threads}
  compute.stall: {basis: measured, source: The median over even cuts and clocks of DynaSplit's VGG-16 times}
  storage.rate: {basis: assumed, source: Typical of a microSD card, range: [0.5, 1.2]}
  storage.sync: {basis: assumed, range: [0.2, 5], source: An SQLite commit with its journal and folder synced}
  memory: {basis: assumed, source: The board is sold with 1 to 8 GB}
  idle: {basis: measured, source: 'The whole board while it waits for the server, from the same fit. It rises from 3.1 to 3.5 W with the clock', range: [0.8, 1.1]}
  wifi: {basis: assumed, source: As the Nexus 6, range: [0.11, 1.5]}
  language.cpu: {basis: assumed, range: [0.4, 2.5], source: 'Fitted to one model''s decoding on a Raspberry Pi 400 in Geerling''s ai-benchmarks, leaning towards phones'' CPUs'}
  language.cpu.power: {basis: assumed, range: [0.5, 1.5], source: 'The peak at the wall of a Raspberry Pi 400 in Geerling''s ai-benchmarks, less `idle`'}
  language.cpu.error: {basis: assumed, range: [1, 1.5], source: As on a phone that was not timed}
  language.cpu.wide_mac: {basis: assumed, range: [0.3, 2], source: As much slower than `mac` as its fp32 convolutions are than its int8 ones}
  language.cpu.attention: {basis: assumed, range: [0.3, 2], source: 'The cache is not quantised, so as `wide_mac`'}
  language.cpu.overlap: {basis: assumed, range: [0.5, 1], source: Timed CPUs read 16-bit weights as fast as 4-bit}
  language.memory_share: {basis: assumed, range: [0.8, 1.1], source: 'A guess at what Linux leaves, with no desktop'}
language:
  cpu:
    memory_rate: 3.28 GB/s
    mac: 61.7 ps
    wide_mac: 84.9 ps
    attention: 23.2 ps
    overlap: 100 %
    pass: 911 us
    power: 2.8 W
    error: 2.5
  memory_share: 85 %
