version: 1
description: 'Google Pixel 9 Pro (2024), Tensor G4.'
aliases: [Tensor G4, zumapro]
cpu:
  cores: 8
  active: 133 mW
  steps:
    - {clock: 700 MHz, power: 29 mW}
    - {clock: 1164 MHz, power: 133 mW}
    - {clock: 1396 MHz, power: 230 mW}
    - {clock: 1557 MHz, power: 319 mW}
    - {clock: 1745 MHz, power: 448 mW}
    - {clock: 1885 MHz, power: 565 mW}
    - {clock: 1999 MHz, power: 674 mW}
    - {clock: 2147 MHz, power: 835 mW}
    - {clock: 2294 MHz, power: 1.019 W}
    - {clock: 2363 MHz, power: 1.114 W}
    - {clock: 2499 MHz, power: 1.317 W}
    - {clock: 2687 MHz, power: 1.637 W}
    - {clock: 2802 MHz, power: 1.857 W}
    - {clock: 2914 MHz, power: 2.088 W}
    - {clock: 2943 MHz, power: 2.151 W}
    - {clock: 2970 MHz, power: 2.211 W}
    - {clock: 3015 MHz, power: 2.313 W}
    - {clock: 3105 MHz, power: 2.526 W}
  clusters:
    - {name: Cortex-X4, cores: 1, clock: 3105 MHz}
    - {name: Cortex-A720, cores: 3, clock: 2600 MHz, slowdown: 1.7, power: 750 mW}
    - {name: Cortex-A520, cores: 4, clock: 1950 MHz, slowdown: 6, power: 150 mW}
  int8:
    mac: 6.31 ps
    depthwise: 6.31 ps
    grouped: 248 ps
    dense: 6.31 ps
    weight: 138 ps
    output: 220 ps
    parallel: 100 %
    dense_parallel: 100 %
    grouped_parallel: 0 %
    memory_parallel: 32 %
    power: 3.14 W
    pace: 1.12
    error: 2.78
    dense_error: 3.53
    dense_output: 220 ps
compute:
  step: 560 ns
  mac: 934 ps
  value: 1.4 ns
  sigmoid: 16.8 ns
  convert: 4.2 ns
  print: 560 ns
  parse: 560 ns
  object: 3.56 us
  message: 70.1 us
  message_byte: 560 ps
  http: 280 us
  connect: 280 us
  scaling: 37 %
  kernel_mac: 28.5 ps
  kernel_depthwise: 28.5 ps
  kernel_grouped: 368 ps
  kernel_dense: 28.5 ps
  kernel_weight: 692 ps
  kernel_output: 412 ps
  kernel_parallel: 88 %
  kernel_dense_parallel: 88 %
  kernel_grouped_parallel: 0 %
  kernel_memory_parallel: 66 %
  kernel_power: 3.14 W
  kernel_pace: 0.99
  kernel_error: 1.92
  kernel_dense_error: 3.53
  kernel_dense_output: 412 ps
gpu:
  name: Mali-G715
  fp16:
    mac: 2.55 ps
    depthwise: 2.55 ps
    grouped: 2.55 ps
    dense: 1.68 ps
    weight: 131 ps
    output: 479 ps
    call: 5.89 ms
    power: 2.82 W
    pace: 1.06
    error: 2.48
    dense_error: 3.53
    dense_output: 479 ps
npu:
  name: Edge TPU
  int8:
    mac: 0.102 ps
    depthwise: 0.102 ps
    grouped: 0.102 ps
    dense: 0.102 ps
    weight: 34.9 ps
    output: 16.9 ps
    call: 535 us
    power: 2 W
    pace: 0.98
    error: 1.74
    dense_error: 2.35
    dense_output: 41.2 ps
    head: 5.22 us
storage: {rate: 1.2 GB/s, sync: 5 ms}
memory: 16 GB
idle: 35.682 mW
awake: 87.32 mW
wifi: {transmit: 2.079 W, receive: 150.15 mW, tail: 119.35 mW, sleep: 20 mW}
battery:
  capacity: 4700 mAh
  open_circuit: [4.183 V, 4.155 V, 4.127 V, 4.104 V, 4.082 V, 4.063 V, 4.044 V, 4.019 V, 3.994 V, 3.98 V, 3.966
      V, 3.952 V, 3.937 V, 3.922 V, 3.908 V, 3.891 V, 3.874 V, 3.852 V, 3.831 V, 3.821 V, 3.811 V,
    3.803 V, 3.795 V, 3.789 V, 3.783 V, 3.778 V, 3.773 V, 3.77 V, 3.766 V, 3.761 V, 3.756 V, 3.745
      V, 3.734 V, 3.716 V, 3.699 V, 3.686 V, 3.683 V, 3.678 V, 3.636 V, 3.472 V, 3 V]
  resistance: 113 mohm
  cutoff: 3.4 V
sources:
  cpu.cores: {basis: published, source: Its power profile's cores and clocks}
  cpu.active: {basis: measured, source: 'The constant a of a + b f + c f^3, fitted to freqbench''s power of one core', range: [0.67, 1.5]}
  cpu.steps: {basis: measured, source: 'The rest of that fit: 84.4 f^3 mW, f in GHz. It is a median 7% off, and 12% under the 3,028 mW measured at the top clock', range: [0.8, 1.4]}
  compute.step: {basis: assumed, source: 'The Nexus 6''s, times 0.28 by CoreMark: 33,092 in freqbench, against its assumed 9,274', range: [0.25, 4.0]}
  compute.mac: {basis: assumed, source: 'The Nexus 6''s, times 0.28 by CoreMark: 33,092 in freqbench, against its assumed 9,274', range: [0.33, 3.0]}
  compute.value: {basis: assumed, source: 'The Nexus 6''s, times 0.28 by CoreMark: 33,092 in freqbench, against its assumed 9,274', range: [0.33, 3.0]}
  compute.sigmoid: {basis: assumed, source: 'The Nexus 6''s, times 0.28 by CoreMark: 33,092 in freqbench, against its assumed 9,274', range: [0.33, 3.0]}
  compute.convert: {basis: assumed, source: 'The Nexus 6''s, times 0.28 by CoreMark: 33,092 in freqbench, against its assumed 9,274', range: [0.33, 3.0]}
  compute.print: {basis: assumed, source: 'The Nexus 6''s, times 0.28 by CoreMark: 33,092 in freqbench, against its assumed 9,274', range: [0.25, 4.0]}
  compute.parse: {basis: assumed, source: 'The Nexus 6''s, times 0.28 by CoreMark: 33,092 in freqbench, against its assumed 9,274', range: [0.25, 4.0]}
  compute.object: {basis: assumed, source: 'The Nexus 6''s, times 0.28 by CoreMark: 33,092 in freqbench, against its assumed 9,274', range: [0.1, 1.5]}
  compute.message: {basis: assumed, source: 'The Nexus 6''s, times 0.28 by CoreMark: 33,092 in freqbench, against its assumed 9,274', range: [0.25, 4.0]}
  compute.message_byte: {basis: assumed, source: 'The Nexus 6''s, times 0.28 by CoreMark: 33,092 in freqbench, against its assumed 9,274', range: [0.25, 4.0]}
  compute.http: {basis: assumed, source: 'The Nexus 6''s, times 0.28 by CoreMark: 33,092 in freqbench, against its assumed 9,274', range: [0.25, 4.0]}
  compute.connect: {basis: assumed, source: 'The Nexus 6''s, times 0.28 by CoreMark: 33,092 in freqbench, against its assumed 9,274', range: [0.25, 4.0]}
  compute.scaling: {basis: assumed, source: For plain loops; as the kernels of a Snapdragon 855+ in ncnn's table, range: [0.5, 2.5]}
  storage.rate: {basis: assumed, source: Typical of UFS 3.1, range: [0.33, 2.0]}
  storage.sync: {basis: assumed, range: [0.2, 5], source: An SQLite commit with its journal and folder synced}
  memory: {basis: published, source: LineageOS's device wiki}
  idle: {basis: published, source: 'Its power profile''s cpu.suspend: 9.28 mA at 3.845 V', range: [0.67, 1.5]}
  awake: {basis: published, source: 'Its power profile''s cpu.idle: 22.71 mA at 3.845 V', range: [0.67, 1.5]}
  wifi.transmit: {basis: published, source: 'Its power profile''s wifi.controller.tx: 540 mA at 3.85 V', range: [0.67, 1.5]}
  wifi.receive: {basis: published, source: 'Its power profile''s wifi.controller.rx: 39 mA at 3.85 V. The range reaches the Pixel 8''s metered power', range: [0.67, 9.5]}
  wifi.tail: {basis: published, source: 'Its power profile''s wifi.controller.idle: 31 mA at 3.85 V. The range reaches the Pixel 8''s metered power', range: [0.67, 1.8]}
  wifi.sleep: {basis: assumed, source: Not in the profile; AT&T ARO's Wi-Fi standby power, range: [0.18, 1.9]}
  battery.capacity: {basis: published, source: LineageOS's device wiki; its power profile has none}
  battery: {basis: assumed, source: 'The curve, resistance and cut-off of Qualcomm''s 3,000 mAh reference cell'}
  cpu.clusters: {basis: published, source: Its power profile's cores and clocks}
  cpu.clusters.1.slowdown: {basis: assumed, range: [0.7, 1.4], source: 'By vector width and clock, and by the Pixel 4''s small cores'}
  cpu.clusters.1.power: {basis: assumed, range: [0.5, 2], source: Near freqbench's for such cores in Pixels}
  cpu.clusters.2.slowdown: {basis: assumed, range: [0.7, 1.4], source: 'By vector width and clock, and by the Pixel 4''s small cores'}
  cpu.clusters.2.power: {basis: assumed, range: [0.5, 2], source: Near freqbench's for such cores in Pixels}
  compute.kernel_mac: {basis: assumed, range: [0.52, 1.92], source: 'That of pixel6 cpu fp32, times 0.79: by CoreMark and clock'}
  compute.kernel_depthwise: {basis: assumed, range: [0.52, 1.92], source: 'That of pixel6 cpu fp32, times 0.79: by CoreMark and clock'}
  compute.kernel_grouped: {basis: assumed, range: [0.52, 1.92], source: 'That of pixel6 cpu fp32, times 0.79: by CoreMark and clock'}
  compute.kernel_dense: {basis: assumed, range: [0.5, 2], source: 'As `mac`, since convolutions use the same kernel'}
  compute.kernel_weight: {basis: assumed, range: [0.52, 1.92], source: 'That of pixel6 cpu fp32, times 0.79: by CoreMark and clock'}
  compute.kernel_output: {basis: assumed, range: [0.52, 1.92], source: 'That of pixel6 cpu fp32, times 0.79: by CoreMark and clock'}
  compute.kernel_parallel: {basis: assumed, range: [0.7, 1], source: As pixel6 cpu fp32}
  compute.kernel_dense_parallel: {basis: assumed, range: [0.7, 1], source: As `parallel`}
  compute.kernel_grouped_parallel: {basis: assumed, range: [0.7, 1], source: As pixel6 cpu fp32}
  compute.kernel_memory_parallel: {basis: assumed, range: [0.7, 1], source: As pixel6 cpu fp32}
  compute.kernel_power: {basis: assumed, range: [0.6, 1.6], source: 'Its top clock step, plus what fp32 kernels add to that on the Pixel 4'}
  compute.kernel_pace: {basis: assumed, range: [0.8, 1.25], source: As pixel6 cpu fp32}
  compute.kernel_error: {basis: assumed, range: [1, 1.5], source: 'That of pixel6 cpu fp32, widened'}
  cpu.int8: {basis: assumed, range: [0.36, 2.78], source: 'That of pixel6 cpu int8, times 0.79: by CoreMark and clock'}
  cpu.int8.parallel: {basis: assumed, range: [0.7, 1], source: As pixel6 cpu int8}
  cpu.int8.dense_parallel: {basis: assumed, range: [0.7, 1], source: As `parallel`}
  cpu.int8.grouped_parallel: {basis: assumed, range: [0.7, 1], source: As pixel6 cpu int8}
  cpu.int8.memory_parallel: {basis: assumed, range: [0.7, 1], source: As pixel6 cpu int8}
  cpu.int8.power: {basis: assumed, range: [0.6, 1.6], source: 'Its top clock step, plus what fp32 kernels add to that on the Pixel 4'}
  cpu.int8.pace: {basis: assumed, range: [0.8, 1.25], source: As pixel6 cpu int8}
  cpu.int8.error: {basis: assumed, range: [1, 1.5], source: 'That of pixel6 cpu int8, widened'}
  gpu.fp16: {basis: assumed, range: [0.4, 2.48], source: 'That of pixel7 gpu fp16, times 0.80: a guess from the chips'' generations'}
  gpu.fp16.power: {basis: assumed, range: [0.5, 2], source: 'The Pixel 4''s, times a guessed 1'}
  gpu.fp16.pace: {basis: assumed, range: [0.8, 1.25], source: As pixel7 gpu fp16}
  gpu.fp16.error: {basis: assumed, range: [1, 1.5], source: 'That of pixel7 gpu fp16, widened'}
  npu.int8: {basis: assumed, range: [0.57, 1.74], source: 'That of pixel8 npu int8, times 1.00: a guess from the chips'' generations'}
  npu.int8.power: {basis: assumed, range: [0.3, 2.5], source: No metered energy of a phone's NPU was found}
  npu.int8.pace: {basis: assumed, range: [0.8, 1.25], source: As pixel8 npu int8}
  npu.int8.error: {basis: assumed, range: [1, 1.5], source: 'That of pixel8 npu int8, widened'}
  loading.cpu: {basis: assumed, range: [0.05, 2.5], source: Fitted to four published loads on three other phones}
  loading.gpu: {basis: assumed, range: [0.4, 2.5], source: 'Fitted to seven loads on a Galaxy S26, and scaled by `compute.mac`'}
  loading.npu: {basis: assumed, range: [0.5, 4], source: Fitted to seven loads of compiled models on a Galaxy S26}
  compute.kernel_dense_error: {basis: assumed, range: [1, 1.5], source: 'No transformer was timed here on today''s runtimes, so it covers TFLite 2.15''s times'}
  cpu.int8.dense_error: {basis: assumed, range: [1, 1.5], source: 'No transformer was timed here on today''s runtimes, so it covers TFLite 2.15''s times'}
  gpu.fp16.dense_error: {basis: assumed, range: [1, 1.5], source: 'No transformer was timed here on today''s runtimes, so it covers TFLite 2.15''s times'}
  npu.int8.dense_error: {basis: assumed, range: [1, 1.5], source: 'That of pixel8 npu int8, widened'}
  compute.kernel_dense_output: {basis: assumed, range: [0.5, 10], source: As `output`; TFLite 2.15 took far longer}
  cpu.int8.dense: {basis: assumed, range: [0.5, 2], source: 'As `mac`, since convolutions use the same kernel'}
  cpu.int8.dense_output: {basis: assumed, range: [0.5, 10], source: As `output`; TFLite 2.15 took far longer}
  gpu.fp16.dense: {basis: assumed, range: [0.5, 2], source: 'As in a language model''s prefill on this GPU, and no slower than `mac`'}
  gpu.fp16.dense_output: {basis: assumed, range: [0.5, 10], source: As `output`; TFLite 2.15 took far longer}
  heat.time_constant: {basis: assumed, range: [0.4, 8], source: 'Borrowed from the iPhone 17 Pro, the only phone that was timed while hot'}
  heat.sustained: {basis: assumed, range: [0.5, 2], source: 'Borrowed from the iPhone 17 Pro, the only phone that was timed while hot'}
  heat.cpu_exponent: {basis: assumed, range: [0.8, 2], source: 'From its clock steps, on four threads; no CPU was timed while hot'}
  battery.resistance: {basis: assumed, range: [0.5, 2], source: 'Borrowed from Qualcomm''s 3,000 mAh reference cell'}
  language.cpu: {basis: assumed, range: [0.4, 2.5], source: 'As on the timed phones: 50% of its recalled bandwidth, and 41% of the speed of its int8 convolutions on four cores'}
  language.cpu.error: {basis: assumed, range: [1, 1.5], source: At least the p90 with whole phones left out}
  language.cpu.wide_mac: {basis: assumed, range: [0.3, 2], source: As much slower than `mac` as its fp32 convolutions are than its int8 ones}
  language.cpu.attention: {basis: assumed, range: [0.3, 2], source: 'The cache is not quantised, so as `wide_mac`'}
  language.cpu.overlap: {basis: assumed, range: [0.5, 1], source: Timed CPUs read 16-bit weights as fast as 4-bit}
  language.cpu.power: {basis: assumed, range: [0.5, 1.5], source: 'Known only roughly: that of its four cores in convolutions, plus memory as on the iPhone 17 Pro'}
  language.cpu.heat_share: {basis: assumed, range: [0.7, 1.4], source: 'So that it sustains 4.1 W, as the iPhone 17 Pro''s gauge showed'}
  language.gpu: {basis: assumed, range: [0.4, 2.5], source: 'As on the timed phones: 40% of its recalled bandwidth, and 35% of the speed of its recalled peak'}
  language.gpu.error: {basis: assumed, range: [1, 1.5], source: At least the p90 with whole phones left out}
  language.gpu.power: {basis: assumed, range: [0.5, 1.5], source: 'Known only roughly: that of its GPU in convolutions, plus memory as on the iPhone 17 Pro'}
  language.gpu.heat_share: {basis: assumed, range: [0.7, 1.4], source: 'So that it sustains 4.1 W, as the iPhone 17 Pro''s gauge showed'}
  language.memory_share: {basis: assumed, range: [0.7, 1.35], source: A guess at what the system lets one app keep; it ends an app that takes more}
loading:
  cpu:
    fixed: 131 ms
    byte: 1.25 ns
  gpu: {fixed: 1.55 s}
  npu: {fixed: 109 ms, byte: 326 ps}
heat: {time_constant: 42.3 s, sustained: 2.83 W, cpu_exponent: 0.35}
language:
  cpu:
    memory_rate: 34.2 GB/s
    mac: 5.58 ps
    wide_mac: 25.2 ps
    attention: 19.6 ps
    overlap: 100 %
    pass: 910 us
    power: 7.6 W
    heat_share: 69 %
    error: 2.5
  gpu: {memory_rate: 27.3 GB/s, mac: 1.68 ps, pass: 1.75 ms, power: 4.6 W, heat_share: 69 %, error: 2.5}
  memory_share: 55 %
