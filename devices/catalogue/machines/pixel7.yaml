version: 1
description: 'Google Pixel 7 (2022), Tensor G2.'
aliases: [Tensor G2, GS201]
cpu:
  cores: 8
  active: 28 mW
  steps:
    - {clock: 509 MHz, power: 29 mW}
    - {clock: 1001 MHz, power: 95 mW}
    - {clock: 1299 MHz, power: 168 mW}
    - {clock: 1609 MHz, power: 281 mW}
    - {clock: 1857 MHz, power: 406 mW}
    - {clock: 2225 MHz, power: 657 mW}
    - {clock: 2442 MHz, power: 846 mW}
    - {clock: 2675 MHz, power: 1089 mW}
    - {clock: 2850 MHz, power: 1300 mW}
  clusters:
    - {name: Cortex-X1, cores: 2, clock: 2850 MHz}
    - {name: Cortex-A78, cores: 2, clock: 2350 MHz, slowdown: 1.8, power: 500 mW}
    - {name: Cortex-A55, cores: 4, clock: 1800 MHz, slowdown: 6.9, power: 200 mW}
  int8:
    mac: 7.83 ps
    depthwise: 7.83 ps
    grouped: 308 ps
    dense: 7.83 ps
    weight: 171 ps
    output: 273 ps
    parallel: 100 %
    dense_parallel: 100 %
    grouped_parallel: 0 %
    memory_parallel: 32 %
    power: 1.81 W
    pace: 1.12
    error: 2.78
    dense_error: 3.53
    dense_output: 273 ps
compute:
  step: 700 ns
  mac: 1.17 ns
  value: 1.75 ns
  sigmoid: 21 ns
  convert: 5.25 ns
  print: 700 ns
  parse: 700 ns
  object: 4.44 us
  message: 87.5 us
  message_byte: 700 ps
  http: 350 us
  connect: 350 us
  scaling: 37 %
  kernel_mac: 35.3 ps
  kernel_depthwise: 35.3 ps
  kernel_grouped: 457 ps
  kernel_dense: 35.3 ps
  kernel_weight: 858 ps
  kernel_output: 511 ps
  kernel_parallel: 88 %
  kernel_dense_parallel: 88 %
  kernel_grouped_parallel: 0 %
  kernel_memory_parallel: 66 %
  kernel_power: 1.81 W
  kernel_pace: 0.99
  kernel_error: 1.92
  kernel_dense_error: 3.53
  kernel_dense_output: 511 ps
gpu:
  name: Mali-G710
  fp16:
    mac: 3.19 ps
    depthwise: 3.19 ps
    grouped: 3.19 ps
    dense: 1.9 ps
    weight: 163 ps
    output: 599 ps
    call: 7.36 ms
    power: 2.82 W
    pace: 1.06
    error: 2.26
    dense_error: 3.53
    dense_output: 599 ps
npu:
  name: Edge TPU
  int8:
    mac: 0.127 ps
    depthwise: 0.127 ps
    grouped: 0.127 ps
    dense: 0.127 ps
    weight: 43.6 ps
    output: 21.1 ps
    call: 669 us
    power: 2 W
    pace: 0.98
    error: 1.74
    dense_error: 2.35
    dense_output: 51.5 ps
    head: 6.52 us
storage: {rate: 1.2 GB/s, sync: 5 ms}
memory: 8 GB
idle: 38.45 mW
awake: 109.97 mW
wifi: {transmit: 1.739 W, receive: 362.6 mW, tail: 140.6 mW, sleep: 20 mW}
battery:
  capacity: 4355 mAh
  open_circuit: [4.183 V, 4.155 V, 4.127 V, 4.104 V, 4.082 V, 4.063 V, 4.044 V, 4.019 V, 3.994 V, 3.98 V, 3.966
      V, 3.952 V, 3.937 V, 3.922 V, 3.908 V, 3.891 V, 3.874 V, 3.852 V, 3.831 V, 3.821 V, 3.811 V,
    3.803 V, 3.795 V, 3.789 V, 3.783 V, 3.778 V, 3.773 V, 3.77 V, 3.766 V, 3.761 V, 3.756 V, 3.745
      V, 3.734 V, 3.716 V, 3.699 V, 3.686 V, 3.683 V, 3.678 V, 3.636 V, 3.472 V, 3 V]
  resistance: 113 mohm
  cutoff: 3.4 V
sources:
  cpu.cores: {basis: published, source: LineageOS's device wiki}
  cpu.active: {basis: assumed, range: [0.5, 2], source: As the Pixel 6}
  cpu.steps: {basis: assumed, range: [0.6, 1.6], source: 'The Pixel 6''s curve, stretched to this top clock and to a top power that is a guess for this core'}
  compute.step: {basis: assumed, range: [0.25, 4.0], source: 'The Nexus 6''s, times 0.35 by CoreMark: an assumed 26,500 against its assumed 9,274'}
  compute.mac: {basis: assumed, range: [0.33, 3.0], source: 'The Nexus 6''s, times 0.35 by CoreMark: an assumed 26,500 against its assumed 9,274'}
  compute.value: {basis: assumed, range: [0.33, 3.0], source: 'The Nexus 6''s, times 0.35 by CoreMark: an assumed 26,500 against its assumed 9,274'}
  compute.sigmoid: {basis: assumed, range: [0.33, 3.0], source: 'The Nexus 6''s, times 0.35 by CoreMark: an assumed 26,500 against its assumed 9,274'}
  compute.convert: {basis: assumed, range: [0.33, 3.0], source: 'The Nexus 6''s, times 0.35 by CoreMark: an assumed 26,500 against its assumed 9,274'}
  compute.print: {basis: assumed, range: [0.25, 4.0], source: 'The Nexus 6''s, times 0.35 by CoreMark: an assumed 26,500 against its assumed 9,274'}
  compute.parse: {basis: assumed, range: [0.25, 4.0], source: 'The Nexus 6''s, times 0.35 by CoreMark: an assumed 26,500 against its assumed 9,274'}
  compute.object: {basis: assumed, range: [0.1, 1.5], source: 'The Nexus 6''s, times 0.35 by CoreMark: an assumed 26,500 against its assumed 9,274'}
  compute.message: {basis: assumed, range: [0.25, 4.0], source: 'The Nexus 6''s, times 0.35 by CoreMark: an assumed 26,500 against its assumed 9,274'}
  compute.message_byte: {basis: assumed, range: [0.25, 4.0], source: 'The Nexus 6''s, times 0.35 by CoreMark: an assumed 26,500 against its assumed 9,274'}
  compute.http: {basis: assumed, range: [0.25, 4.0], source: 'The Nexus 6''s, times 0.35 by CoreMark: an assumed 26,500 against its assumed 9,274'}
  compute.connect: {basis: assumed, range: [0.25, 4.0], source: 'The Nexus 6''s, times 0.35 by CoreMark: an assumed 26,500 against its assumed 9,274'}
  compute.scaling: {basis: assumed, source: For plain loops; as the kernels of a Snapdragon 855+ in ncnn's table, range: [0.5, 2.5]}
  storage.rate: {basis: assumed, range: [0.33, 2], source: Typical of its kind of flash}
  storage.sync: {basis: assumed, range: [0.2, 5], source: An SQLite commit with its journal and folder synced}
  memory: {basis: published, source: LineageOS's device wiki}
  idle: {basis: assumed, range: [0.4, 2.5], source: As the Pixel 6}
  awake: {basis: assumed, range: [0.4, 2.5], source: As the Pixel 6}
  wifi.transmit: {basis: assumed, range: [0.4, 2.5], source: As the Pixel 6}
  wifi.receive: {basis: assumed, range: [0.4, 3.9], source: As the Pixel 6. The range reaches the Pixel 8's metered power}
  wifi.tail: {basis: assumed, range: [0.4, 2.5], source: As the Pixel 6}
  wifi.sleep: {basis: assumed, range: [0.18, 1.9], source: AT&T ARO's Wi-Fi standby power}
  battery.capacity: {basis: published, source: LineageOS's device wiki}
  battery: {basis: assumed, source: 'The curve, resistance and cut-off of Qualcomm''s 3,000 mAh reference cell'}
  cpu.clusters: {basis: published, source: LineageOS's device wiki}
  cpu.clusters.1.slowdown: {basis: assumed, range: [0.7, 1.4], source: 'By vector width and clock, and by the Pixel 4''s small cores'}
  cpu.clusters.1.power: {basis: assumed, range: [0.5, 2], source: Near freqbench's for such cores in Pixels}
  cpu.clusters.2.slowdown: {basis: assumed, range: [0.7, 1.4], source: 'By vector width and clock, and by the Pixel 4''s small cores'}
  cpu.clusters.2.power: {basis: assumed, range: [0.5, 2], source: Near freqbench's for such cores in Pixels}
  gpu.fp16: {basis: measured, range: [0.44, 2.26], source: 'Fitted to 9 CNNs in the latencies in the MobileNetV4 paper, leaning towards pixel4 gpu fp16'}
  gpu.fp16.grouped: {basis: assumed, range: [0.44, 2.26], source: As `mac`}
  gpu.fp16.dense: {basis: assumed, range: [0.5, 2], source: 'As in a language model''s prefill on this GPU, and no slower than `mac`'}
  gpu.fp16.power: {basis: assumed, range: [0.5, 2], source: 'The Pixel 4''s, times a guessed 1'}
  gpu.fp16.pace: {basis: measured, range: [0.8, 1.25], source: From the models that other phones also ran}
  gpu.fp16.error: {basis: measured, range: [1, 1.5], source: Fitted with whole families left out}
  compute.kernel_mac: {basis: assumed, range: [0.52, 1.92], source: 'That of pixel6 cpu fp32, times 0.98: by the clocks of the same core'}
  compute.kernel_depthwise: {basis: assumed, range: [0.52, 1.92], source: 'That of pixel6 cpu fp32, times 0.98: by the clocks of the same core'}
  compute.kernel_grouped: {basis: assumed, range: [0.52, 1.92], source: 'That of pixel6 cpu fp32, times 0.98: by the clocks of the same core'}
  compute.kernel_dense: {basis: assumed, range: [0.5, 2], source: 'As `mac`, since convolutions use the same kernel'}
  compute.kernel_weight: {basis: assumed, range: [0.52, 1.92], source: 'That of pixel6 cpu fp32, times 0.98: by the clocks of the same core'}
  compute.kernel_output: {basis: assumed, range: [0.52, 1.92], source: 'That of pixel6 cpu fp32, times 0.98: by the clocks of the same core'}
  compute.kernel_parallel: {basis: assumed, range: [0.7, 1], source: As pixel6 cpu fp32}
  compute.kernel_dense_parallel: {basis: assumed, range: [0.7, 1], source: As `parallel`}
  compute.kernel_grouped_parallel: {basis: assumed, range: [0.7, 1], source: As pixel6 cpu fp32}
  compute.kernel_memory_parallel: {basis: assumed, range: [0.7, 1], source: As pixel6 cpu fp32}
  compute.kernel_power: {basis: assumed, range: [0.6, 1.6], source: 'Its top clock step, plus what fp32 kernels add to that on the Pixel 4'}
  compute.kernel_pace: {basis: assumed, range: [0.8, 1.25], source: As pixel6 cpu fp32}
  compute.kernel_error: {basis: assumed, range: [1, 1.5], source: 'That of pixel6 cpu fp32, widened'}
  cpu.int8: {basis: assumed, range: [0.36, 2.78], source: 'That of pixel6 cpu int8, times 0.98: by the clocks of the same core'}
  cpu.int8.parallel: {basis: assumed, range: [0.7, 1], source: As pixel6 cpu int8}
  cpu.int8.dense_parallel: {basis: assumed, range: [0.7, 1], source: As `parallel`}
  cpu.int8.grouped_parallel: {basis: assumed, range: [0.7, 1], source: As pixel6 cpu int8}
  cpu.int8.memory_parallel: {basis: assumed, range: [0.7, 1], source: As pixel6 cpu int8}
  cpu.int8.power: {basis: assumed, range: [0.6, 1.6], source: 'Its top clock step, plus what fp32 kernels add to that on the Pixel 4'}
  cpu.int8.pace: {basis: assumed, range: [0.8, 1.25], source: As pixel6 cpu int8}
  cpu.int8.error: {basis: assumed, range: [1, 1.5], source: 'That of pixel6 cpu int8, widened'}
  npu.int8: {basis: assumed, range: [0.57, 1.74], source: 'That of pixel8 npu int8, times 1.25: a guess from the chips'' generations'}
  npu.int8.power: {basis: assumed, range: [0.3, 2.5], source: No metered energy of a phone's NPU was found}
  npu.int8.pace: {basis: assumed, range: [0.8, 1.25], source: As pixel8 npu int8}
  npu.int8.error: {basis: assumed, range: [1, 1.5], source: 'That of pixel8 npu int8, widened'}
  loading.cpu: {basis: assumed, range: [0.05, 2.5], source: Fitted to four published loads on three other phones}
  loading.gpu: {basis: assumed, range: [0.4, 2.5], source: 'Fitted to seven loads on a Galaxy S26, and scaled by `compute.mac`'}
  loading.npu: {basis: assumed, range: [0.5, 4], source: Fitted to seven loads of compiled models on a Galaxy S26}
  gpu.fp16.dense_error: {basis: assumed, range: [1, 1.5], source: 'No transformer was timed here on today''s runtimes, so it covers TFLite 2.15''s times'}
  compute.kernel_dense_error: {basis: assumed, range: [1, 1.5], source: 'No transformer was timed here on today''s runtimes, so it covers TFLite 2.15''s times'}
  cpu.int8.dense_error: {basis: assumed, range: [1, 1.5], source: 'No transformer was timed here on today''s runtimes, so it covers TFLite 2.15''s times'}
  npu.int8.dense_error: {basis: assumed, range: [1, 1.5], source: 'That of pixel8 npu int8, widened'}
  compute.kernel_dense_output: {basis: assumed, range: [0.5, 10], source: As `output`; TFLite 2.15 took far longer}
  gpu.fp16.dense_output: {basis: assumed, range: [0.5, 10], source: As `output`; TFLite 2.15 took far longer}
  cpu.int8.dense: {basis: assumed, range: [0.5, 2], source: 'As `mac`, since convolutions use the same kernel'}
  cpu.int8.dense_output: {basis: assumed, range: [0.5, 10], source: As `output`; TFLite 2.15 took far longer}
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
  gpu: {fixed: 1.94 s}
  npu: {fixed: 109 ms, byte: 326 ps}
heat: {time_constant: 42.3 s, sustained: 2.83 W, cpu_exponent: 0.37}
language:
  cpu:
    memory_rate: 25.6 GB/s
    mac: 6.15 ps
    wide_mac: 27.7 ps
    attention: 21.6 ps
    overlap: 100 %
    pass: 910 us
    power: 6.3 W
    heat_share: 69 %
    error: 2.5
  gpu: {memory_rate: 20.5 GB/s, mac: 1.9 ps, pass: 1.75 ms, power: 4.2 W, heat_share: 69 %, error: 2.5}
  memory_share: 55 %
