version: 1
description: 'Apple iPhone 13 (2021), A15.'
aliases: [A15]
cpu:
  cores: 6
  active: 28 mW
  steps:
    - {clock: 576 MHz, power: 55 mW}
    - {clock: 1134 MHz, power: 182 mW}
    - {clock: 1472 MHz, power: 324 mW}
    - {clock: 1824 MHz, power: 541 mW}
    - {clock: 2105 MHz, power: 781 mW}
    - {clock: 2522 MHz, power: 1264 mW}
    - {clock: 2768 MHz, power: 1627 mW}
    - {clock: 3032 MHz, power: 2094 mW}
    - {clock: 3230 MHz, power: 2500 mW}
  clusters:
    - {name: A15 performance, cores: 2, clock: 3230 MHz}
    - {name: A15 efficiency, cores: 4, clock: 2020 MHz, slowdown: 3.5, power: 250 mW}
  int8:
    mac: 5.75 ps
    depthwise: 5.75 ps
    grouped: 226 ps
    dense: 5.75 ps
    weight: 125 ps
    output: 201 ps
    parallel: 100 %
    dense_parallel: 100 %
    grouped_parallel: 0 %
    memory_parallel: 32 %
    power: 3.01 W
    pace: 1.12
    error: 2.78
    dense_error: 3.53
    dense_output: 201 ps
compute:
  step: 515 ns
  mac: 859 ps
  value: 1.29 ns
  sigmoid: 15.5 ns
  convert: 3.86 ns
  print: 515 ns
  parse: 515 ns
  object: 3.27 us
  message: 64.4 us
  message_byte: 515 ps
  http: 258 us
  connect: 258 us
  scaling: 37 %
  kernel_mac: 25.9 ps
  kernel_depthwise: 25.9 ps
  kernel_grouped: 336 ps
  kernel_dense: 25.9 ps
  kernel_weight: 631 ps
  kernel_output: 375 ps
  kernel_parallel: 88 %
  kernel_dense_parallel: 88 %
  kernel_grouped_parallel: 0 %
  kernel_memory_parallel: 66 %
  kernel_power: 3.01 W
  kernel_pace: 0.99
  kernel_error: 1.92
  kernel_dense_error: 3.53
  kernel_dense_output: 375 ps
gpu:
  name: A15 GPU
  fp16:
    mac: 1.19 ps
    depthwise: 1.19 ps
    grouped: 1.98 ps
    dense: 1.19 ps
    weight: 106 ps
    output: 148 ps
    call: 383 us
    power: 3.67 W
    pace: 0.92
    error: 1.69
    dense_error: 3.53
    dense_output: 148 ps
npu:
  name: Neural Engine
  fp16:
    mac: 0.114 ps
    depthwise: 0.114 ps
    grouped: 0.114 ps
    dense: 0.114 ps
    weight: 32.3 ps
    output: 38.4 ps
    call: 340 us
    power: 2 W
    pace: 0.87
    error: 1.55
    dense_error: 6.16
    dense_output: 27.3 ps
    streamed: 65.4 ps
    head: 1.36 us
storage: {rate: 1.2 GB/s, sync: 5 ms}
memory: 4 GB
idle: 38.45 mW
awake: 109.97 mW
wifi: {transmit: 1.739 W, receive: 362.6 mW, tail: 140.6 mW, sleep: 20 mW}
battery:
  capacity: 3227 mAh
  open_circuit: [4.183 V, 4.155 V, 4.127 V, 4.104 V, 4.082 V, 4.063 V, 4.044 V, 4.019 V, 3.994 V, 3.98 V, 3.966
      V, 3.952 V, 3.937 V, 3.922 V, 3.908 V, 3.891 V, 3.874 V, 3.852 V, 3.831 V, 3.821 V, 3.811 V,
    3.803 V, 3.795 V, 3.789 V, 3.783 V, 3.778 V, 3.773 V, 3.77 V, 3.766 V, 3.761 V, 3.756 V, 3.745
      V, 3.734 V, 3.716 V, 3.699 V, 3.686 V, 3.683 V, 3.678 V, 3.636 V, 3.472 V, 3 V]
  resistance: 113 mohm
  cutoff: 3.4 V
sources:
  cpu.cores: {basis: assumed, source: 'Recalled from the maker''s specifications, and not checked'}
  cpu.active: {basis: assumed, range: [0.5, 2], source: As the Pixel 6}
  cpu.steps: {basis: assumed, range: [0.6, 1.6], source: 'The Pixel 6''s curve, stretched to this top clock and to a top power that is a guess for this core'}
  compute.step: {basis: assumed, range: [0.25, 4.0], source: 'The Nexus 6''s, times 0.26 by CoreMark: an assumed 36,000 against its assumed 9,274'}
  compute.mac: {basis: assumed, range: [0.33, 3.0], source: 'The Nexus 6''s, times 0.26 by CoreMark: an assumed 36,000 against its assumed 9,274'}
  compute.value: {basis: assumed, range: [0.33, 3.0], source: 'The Nexus 6''s, times 0.26 by CoreMark: an assumed 36,000 against its assumed 9,274'}
  compute.sigmoid: {basis: assumed, range: [0.33, 3.0], source: 'The Nexus 6''s, times 0.26 by CoreMark: an assumed 36,000 against its assumed 9,274'}
  compute.convert: {basis: assumed, range: [0.33, 3.0], source: 'The Nexus 6''s, times 0.26 by CoreMark: an assumed 36,000 against its assumed 9,274'}
  compute.print: {basis: assumed, range: [0.25, 4.0], source: 'The Nexus 6''s, times 0.26 by CoreMark: an assumed 36,000 against its assumed 9,274'}
  compute.parse: {basis: assumed, range: [0.25, 4.0], source: 'The Nexus 6''s, times 0.26 by CoreMark: an assumed 36,000 against its assumed 9,274'}
  compute.object: {basis: assumed, range: [0.1, 1.5], source: 'The Nexus 6''s, times 0.26 by CoreMark: an assumed 36,000 against its assumed 9,274'}
  compute.message: {basis: assumed, range: [0.25, 4.0], source: 'The Nexus 6''s, times 0.26 by CoreMark: an assumed 36,000 against its assumed 9,274'}
  compute.message_byte: {basis: assumed, range: [0.25, 4.0], source: 'The Nexus 6''s, times 0.26 by CoreMark: an assumed 36,000 against its assumed 9,274'}
  compute.http: {basis: assumed, range: [0.25, 4.0], source: 'The Nexus 6''s, times 0.26 by CoreMark: an assumed 36,000 against its assumed 9,274'}
  compute.connect: {basis: assumed, range: [0.25, 4.0], source: 'The Nexus 6''s, times 0.26 by CoreMark: an assumed 36,000 against its assumed 9,274'}
  compute.scaling: {basis: assumed, source: For plain loops; as the kernels of a Snapdragon 855+ in ncnn's table, range: [0.5, 2.5]}
  storage.rate: {basis: assumed, range: [0.33, 2], source: Typical of its kind of flash}
  storage.sync: {basis: assumed, range: [0.2, 5], source: An SQLite commit with its journal and folder synced}
  memory: {basis: assumed, range: [0.67, 1.5], source: 'Recalled from the maker''s specifications, and not checked'}
  idle: {basis: assumed, range: [0.4, 2.5], source: As the Pixel 6}
  awake: {basis: assumed, range: [0.4, 2.5], source: As the Pixel 6}
  wifi.transmit: {basis: assumed, range: [0.4, 2.5], source: As the Pixel 6}
  wifi.receive: {basis: assumed, range: [0.4, 3.9], source: As the Pixel 6. The range reaches the Pixel 8's metered power}
  wifi.tail: {basis: assumed, range: [0.4, 2.5], source: As the Pixel 6}
  wifi.sleep: {basis: assumed, range: [0.18, 1.9], source: AT&T ARO's Wi-Fi standby power}
  battery.capacity: {basis: assumed, range: [0.9, 1.1], source: 'Recalled from the maker''s specifications, and not checked'}
  battery: {basis: assumed, source: 'The curve, resistance and cut-off of Qualcomm''s 3,000 mAh reference cell'}
  cpu.clusters: {basis: assumed, range: [0.9, 1.1], source: 'Recalled from the maker''s specifications, and not checked'}
  cpu.clusters.1.slowdown: {basis: assumed, range: [0.7, 1.4], source: 'By vector width and clock, and by the Pixel 4''s small cores'}
  cpu.clusters.1.power: {basis: assumed, range: [0.5, 2], source: Near freqbench's for such cores in Pixels}
  npu.fp16: {basis: measured, range: [0.64, 1.55], source: 'Fitted to 6 CNNs in the latencies in the MobileNetV4 paper, leaning towards galaxy-s24 npu fp16'}
  npu.fp16.grouped: {basis: assumed, range: [0.5, 2], source: As `mac`}
  npu.fp16.dense: {basis: measured, range: [0.5, 2], source: Fitted to 7 transformers in the latencies in the MobileNetV4 paper}
  npu.fp16.power: {basis: assumed, range: [0.3, 2.5], source: No metered energy of a phone's NPU was found}
  npu.fp16.pace: {basis: measured, range: [0.8, 1.25], source: From the models that other phones also ran}
  npu.fp16.error: {basis: measured, range: [1, 1.5], source: Fitted with whole families left out}
  compute.kernel_mac: {basis: assumed, range: [0.52, 1.92], source: 'That of pixel6 cpu fp32, times 0.72: a guess from the chips'' generations'}
  compute.kernel_depthwise: {basis: assumed, range: [0.52, 1.92], source: 'That of pixel6 cpu fp32, times 0.72: a guess from the chips'' generations'}
  compute.kernel_grouped: {basis: assumed, range: [0.52, 1.92], source: 'That of pixel6 cpu fp32, times 0.72: a guess from the chips'' generations'}
  compute.kernel_dense: {basis: assumed, range: [0.5, 2], source: 'As `mac`, since convolutions use the same kernel'}
  compute.kernel_weight: {basis: assumed, range: [0.52, 1.92], source: 'That of pixel6 cpu fp32, times 0.72: a guess from the chips'' generations'}
  compute.kernel_output: {basis: assumed, range: [0.52, 1.92], source: 'That of pixel6 cpu fp32, times 0.72: a guess from the chips'' generations'}
  compute.kernel_parallel: {basis: assumed, range: [0.7, 1], source: As pixel6 cpu fp32}
  compute.kernel_dense_parallel: {basis: assumed, range: [0.7, 1], source: As `parallel`}
  compute.kernel_grouped_parallel: {basis: assumed, range: [0.7, 1], source: As pixel6 cpu fp32}
  compute.kernel_memory_parallel: {basis: assumed, range: [0.7, 1], source: As pixel6 cpu fp32}
  compute.kernel_power: {basis: assumed, range: [0.6, 1.6], source: 'Its top clock step, plus what fp32 kernels add to that on the Pixel 4'}
  compute.kernel_pace: {basis: assumed, range: [0.8, 1.25], source: As pixel6 cpu fp32}
  compute.kernel_error: {basis: assumed, range: [1, 1.5], source: 'That of pixel6 cpu fp32, widened'}
  cpu.int8: {basis: assumed, range: [0.36, 2.78], source: 'That of pixel6 cpu int8, times 0.72: a guess from the chips'' generations'}
  cpu.int8.parallel: {basis: assumed, range: [0.7, 1], source: As pixel6 cpu int8}
  cpu.int8.dense_parallel: {basis: assumed, range: [0.7, 1], source: As `parallel`}
  cpu.int8.grouped_parallel: {basis: assumed, range: [0.7, 1], source: As pixel6 cpu int8}
  cpu.int8.memory_parallel: {basis: assumed, range: [0.7, 1], source: As pixel6 cpu int8}
  cpu.int8.power: {basis: assumed, range: [0.6, 1.6], source: 'Its top clock step, plus what fp32 kernels add to that on the Pixel 4'}
  cpu.int8.pace: {basis: assumed, range: [0.8, 1.25], source: As pixel6 cpu int8}
  cpu.int8.error: {basis: assumed, range: [1, 1.5], source: 'That of pixel6 cpu int8, widened'}
  gpu.fp16: {basis: assumed, range: [0.59, 1.69], source: 'That of iphone-xs gpu fp16, times 0.60: a guess from the chips'' generations'}
  gpu.fp16.power: {basis: assumed, range: [0.5, 2], source: 'The Pixel 4''s, times a guessed 1.3'}
  gpu.fp16.pace: {basis: assumed, range: [0.8, 1.25], source: As iphone-xs gpu fp16}
  gpu.fp16.error: {basis: assumed, range: [1, 1.5], source: 'That of iphone-xs gpu fp16, widened'}
  loading.cpu: {basis: assumed, range: [0.05, 2.5], source: Fitted to four published loads on three other phones}
  loading.gpu: {basis: assumed, range: [0.4, 2.5], source: 'Fitted to seven loads on a Galaxy S26, and scaled by `compute.mac`'}
  loading.npu: {basis: assumed, range: [0.5, 4], source: Fitted to seven loads of compiled models on a Galaxy S26}
  npu.fp16.dense_error: {basis: measured, range: [1, 1.5], source: Fitted with whole families left out}
  compute.kernel_dense_error: {basis: assumed, range: [1, 1.5], source: 'No transformer was timed here on today''s runtimes, so it covers TFLite 2.15''s times'}
  cpu.int8.dense_error: {basis: assumed, range: [1, 1.5], source: 'No transformer was timed here on today''s runtimes, so it covers TFLite 2.15''s times'}
  gpu.fp16.dense_error: {basis: assumed, range: [1, 1.5], source: 'No transformer was timed here on today''s runtimes, so it covers TFLite 2.15''s times'}
  npu.fp16.dense_output: {basis: measured, range: [0.5, 2], source: Fitted to 7 transformers in the latencies in the MobileNetV4 paper}
  compute.kernel_dense_output: {basis: assumed, range: [0.5, 10], source: As `output`; TFLite 2.15 took far longer}
  npu.fp16.streamed: {basis: assumed, range: [0.5, 2], source: 'Reading at 60% of its recalled bandwidth, less `weight`'}
  npu.fp16.head: {basis: assumed, range: [0.5, 2], source: In proportion to the Galaxy S24's}
  cpu.int8.dense: {basis: assumed, range: [0.5, 2], source: 'As `mac`, since convolutions use the same kernel'}
  cpu.int8.dense_output: {basis: assumed, range: [0.5, 10], source: As `output`; TFLite 2.15 took far longer}
  gpu.fp16.dense: {basis: assumed, range: [0.5, 2], source: 'As in a language model''s prefill on this GPU, and no slower than `mac`'}
  gpu.fp16.dense_output: {basis: assumed, range: [0.5, 10], source: As `output`; TFLite 2.15 took far longer}
  heat.time_constant: {basis: assumed, range: [0.4, 8], source: 'Borrowed from the iPhone 17 Pro, the only phone that was timed while hot'}
  heat.sustained: {basis: assumed, range: [0.5, 2], source: 'Borrowed from the iPhone 17 Pro, the only phone that was timed while hot'}
  heat.cpu_exponent: {basis: assumed, range: [0.8, 2], source: 'From its clock steps, on four threads; no CPU was timed while hot'}
  battery.resistance: {basis: assumed, range: [0.5, 2], source: 'Borrowed from Qualcomm''s 3,000 mAh reference cell'}
  language.cpu: {basis: measured, range: [0.59, 1.69], source: Fitted to models of 2 sizes in React Native ExecuTorch}
  language.cpu.error: {basis: measured, range: [1, 1.5], source: 'The p90 with whole models left out, or more if few'}
  language.cpu.mac: {basis: assumed, range: [0.4, 2.5], source: 'No prefill was timed here, so it leans on other phones'' share of a recalled peak'}
  language.cpu.wide_mac: {basis: assumed, range: [0.3, 2], source: As much slower than `mac` as its fp32 convolutions are than its int8 ones}
  language.cpu.attention: {basis: assumed, range: [0.3, 2], source: 'The cache is not quantised, so as `wide_mac`'}
  language.cpu.overlap: {basis: assumed, range: [0.5, 1], source: Timed CPUs read 16-bit weights as fast as 4-bit}
  language.cpu.power: {basis: assumed, range: [0.5, 1.5], source: 'Known only roughly: that of its four cores in convolutions, plus memory as on the iPhone 17 Pro'}
  language.cpu.heat_share: {basis: assumed, range: [0.7, 1.4], source: 'So that it sustains 4.1 W, as the iPhone 17 Pro''s gauge showed'}
  language.gpu: {basis: assumed, range: [0.4, 2.5], source: 'As on the timed phones: 92% of its recalled bandwidth, and 38% of the speed of its recalled peak'}
  language.gpu.error: {basis: assumed, range: [1, 1.5], source: At least the p90 with whole phones left out}
  language.gpu.power: {basis: assumed, range: [0.5, 1.5], source: 'Known only roughly: that of its GPU in convolutions, plus memory as on the iPhone 17 Pro'}
  language.gpu.heat_share: {basis: assumed, range: [0.7, 1.4], source: 'So that it sustains 4.1 W, as the iPhone 17 Pro''s gauge showed'}
  language.npu: {basis: assumed, range: [0.4, 2.5], source: 'As on the timed phones: 61% of its recalled bandwidth, and 33% of the speed of its recalled peak'}
  language.npu.error: {basis: assumed, range: [1, 1.5], source: At least the p90 with whole phones left out}
  language.npu.chunk: {basis: assumed, range: [0.5, 4], source: As in Qualcomm AI Hub's compiled models}
  language.npu.power: {basis: assumed, range: [0.5, 1.5], source: 'Known only roughly: that of its GPU in convolutions, plus memory as on the iPhone 17 Pro'}
  language.npu.heat_share: {basis: assumed, range: [0.7, 1.4], source: 'So that it sustains 4.1 W, as the iPhone 17 Pro''s gauge showed'}
  language.memory_share: {basis: assumed, range: [0.7, 1.35], source: A guess at what the system lets one app keep; it ends an app that takes more}
loading:
  cpu:
    fixed: 131 ms
    byte: 1.25 ns
  gpu: {fixed: 1.42 s}
  npu: {fixed: 109 ms, byte: 326 ps}
heat: {time_constant: 42.3 s, sustained: 2.83 W, cpu_exponent: 0.38}
language:
  cpu:
    memory_rate: 13.6 GB/s
    mac: 5.46 ps
    wide_mac: 24.6 ps
    attention: 19.1 ps
    overlap: 100 %
    pass: 963 us
    power: 6.9 W
    heat_share: 69 %
    error: 1.69
  gpu: {memory_rate: 31.2 GB/s, mac: 2.22 ps, pass: 1.03 ms, power: 4.6 W, heat_share: 69 %, error: 2.5}
  npu: {memory_rate: 20.9 GB/s, mac: 0.381 ps, chunk: 128, pass: 638 us, power: 4.6 W, heat_share: 69 %, error: 2.5}
  memory_share: 60 %
