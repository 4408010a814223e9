version: 1
description: 'Apple iPhone XS (2018), A12.'
aliases: [A12]
cpu:
  cores: 6
  active: 28 mW
  steps:
    - {clock: 444 MHz, power: 42 mW}
    - {clock: 874 MHz, power: 139 mW}
    - {clock: 1135 MHz, power: 246 mW}
    - {clock: 1406 MHz, power: 411 mW}
    - {clock: 1623 MHz, power: 593 mW}
    - {clock: 1944 MHz, power: 961 mW}
    - {clock: 2134 MHz, power: 1237 mW}
    - {clock: 2337 MHz, power: 1592 mW}
    - {clock: 2490 MHz, power: 1900 mW}
  clusters:
    - {name: A12 performance, cores: 2, clock: 2490 MHz}
    - {name: A12 efficiency, cores: 4, clock: 1520 MHz, slowdown: 4.74, power: 150 mW}
  int8:
    mac: 25.8 ps
    depthwise: 55.9 ps
    grouped: 628 ps
    dense: 25.8 ps
    weight: 525 ps
    output: 1.07 ns
    parallel: 95 %
    dense_parallel: 95 %
    grouped_parallel: 0 %
    memory_parallel: 42 %
    power: 2.41 W
    pace: 1.03
    error: 1.26
    dense_error: 3.53
    dense_output: 1.07 ns
compute:
  step: 773 ns
  mac: 1.29 ns
  value: 1.93 ns
  sigmoid: 23.2 ns
  convert: 5.8 ns
  print: 773 ns
  parse: 773 ns
  object: 4.91 us
  message: 96.6 us
  message_byte: 773 ps
  http: 386 us
  connect: 386 us
  scaling: 37 %
  kernel_mac: 36.7 ps
  kernel_depthwise: 79.6 ps
  kernel_grouped: 760 ps
  kernel_dense: 36.7 ps
  kernel_weight: 773 ps
  kernel_output: 747 ps
  kernel_parallel: 69 %
  kernel_dense_parallel: 69 %
  kernel_grouped_parallel: 0 %
  kernel_memory_parallel: 73 %
  kernel_power: 2.41 W
  kernel_pace: 1.05
  kernel_error: 1.24
  kernel_dense_error: 3.53
  kernel_dense_output: 747 ps
gpu:
  name: A12 GPU
  fp16:
    mac: 1.99 ps
    depthwise: 1.99 ps
    grouped: 3.3 ps
    dense: 1.99 ps
    weight: 177 ps
    output: 246 ps
    call: 638 us
    power: 3.67 W
    pace: 0.92
    error: 1.39
    dense_error: 3.53
    dense_output: 246 ps
npu:
  name: Neural Engine
  fp16:
    mac: 0.366 ps
    depthwise: 0.366 ps
    grouped: 0.366 ps
    dense: 0.366 ps
    weight: 103 ps
    output: 123 ps
    call: 1.09 ms
    power: 2 W
    pace: 0.87
    error: 1.82
    dense_error: 6.44
    dense_output: 87.5 ps
    head: 4.35 us
storage: {rate: 900 MB/s, sync: 5 ms}
memory: 4 GB
idle: 38.45 mW
awake: 109.97 mW
wifi: {transmit: 1.739 W, receive: 362.6 mW, tail: 140.6 mW, sleep: 20 mW}
battery:
  capacity: 2658 mAh
  open_circuit: [4.183 V, 4.155 V, 4.127 V, 4.104 V, 4.082 V, 4.063 V, 4.044 V, 4.019 V, 3.994 V, 3.98 V, 3.966
      V, 3.952 V, 3.937 V, 3.922 V, 3.908 V, 3.891 V, 3.874 V, 3.852 V, 3.831 V, 3.821 V, 3.811 V,
    3.803 V, 3.795 V, 3.789 V, 3.783 V, 3.778 V, 3.773 V, 3.77 V, 3.766 V, 3.761 V, 3.756 V, 3.745
      V, 3.734 V, 3.716 V, 3.699 V, 3.686 V, 3.683 V, 3.678 V, 3.636 V, 3.472 V, 3 V]
  resistance: 113 mohm
  cutoff: 3.4 V
sources:
  cpu.cores: {basis: published, source: 'The phones'' description by Li, Paolieri and Golubchik'}
  cpu.active: {basis: assumed, range: [0.5, 2], source: As the Pixel 6}
  cpu.steps: {basis: assumed, range: [0.6, 1.6], source: 'The Pixel 6''s curve, stretched to this top clock and to a top power that is a guess for this core'}
  compute.step: {basis: assumed, range: [0.25, 4.0], source: 'The Nexus 6''s, times 0.39 by CoreMark: an assumed 24,000 against its assumed 9,274'}
  compute.mac: {basis: assumed, range: [0.33, 3.0], source: 'The Nexus 6''s, times 0.39 by CoreMark: an assumed 24,000 against its assumed 9,274'}
  compute.value: {basis: assumed, range: [0.33, 3.0], source: 'The Nexus 6''s, times 0.39 by CoreMark: an assumed 24,000 against its assumed 9,274'}
  compute.sigmoid: {basis: assumed, range: [0.33, 3.0], source: 'The Nexus 6''s, times 0.39 by CoreMark: an assumed 24,000 against its assumed 9,274'}
  compute.convert: {basis: assumed, range: [0.33, 3.0], source: 'The Nexus 6''s, times 0.39 by CoreMark: an assumed 24,000 against its assumed 9,274'}
  compute.print: {basis: assumed, range: [0.25, 4.0], source: 'The Nexus 6''s, times 0.39 by CoreMark: an assumed 24,000 against its assumed 9,274'}
  compute.parse: {basis: assumed, range: [0.25, 4.0], source: 'The Nexus 6''s, times 0.39 by CoreMark: an assumed 24,000 against its assumed 9,274'}
  compute.object: {basis: assumed, range: [0.1, 1.5], source: 'The Nexus 6''s, times 0.39 by CoreMark: an assumed 24,000 against its assumed 9,274'}
  compute.message: {basis: assumed, range: [0.25, 4.0], source: 'The Nexus 6''s, times 0.39 by CoreMark: an assumed 24,000 against its assumed 9,274'}
  compute.message_byte: {basis: assumed, range: [0.25, 4.0], source: 'The Nexus 6''s, times 0.39 by CoreMark: an assumed 24,000 against its assumed 9,274'}
  compute.http: {basis: assumed, range: [0.25, 4.0], source: 'The Nexus 6''s, times 0.39 by CoreMark: an assumed 24,000 against its assumed 9,274'}
  compute.connect: {basis: assumed, range: [0.25, 4.0], source: 'The Nexus 6''s, times 0.39 by CoreMark: an assumed 24,000 against its assumed 9,274'}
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
  cpu.clusters: {basis: published, source: 'The phones'' description by Li, Paolieri and Golubchik'}
  cpu.clusters.1.slowdown: {basis: measured, range: [0.9, 1.25], source: 'The median against a large core, in the TFLite latencies of Li, Paolieri and Golubchik'}
  cpu.clusters.1.power: {basis: assumed, range: [0.5, 2], source: Near freqbench's for such cores in Pixels}
  compute.kernel_mac: {basis: measured, range: [0.81, 1.24], source: 'Fitted to 55 CNNs in the TFLite latencies of Li, Paolieri and Golubchik'}
  compute.kernel_depthwise: {basis: measured, range: [0.81, 1.24], source: 'Fitted to 55 CNNs in the TFLite latencies of Li, Paolieri and Golubchik'}
  compute.kernel_grouped: {basis: measured, range: [0.81, 1.24], source: 'Fitted to 55 CNNs in the TFLite latencies of Li, Paolieri and Golubchik'}
  compute.kernel_dense: {basis: assumed, range: [0.5, 2], source: 'As `mac`, since convolutions use the same kernel'}
  compute.kernel_weight: {basis: measured, range: [0.81, 1.24], source: 'Fitted to 55 CNNs in the TFLite latencies of Li, Paolieri and Golubchik'}
  compute.kernel_output: {basis: measured, range: [0.81, 1.24], source: 'Fitted to 55 CNNs in the TFLite latencies of Li, Paolieri and Golubchik'}
  compute.kernel_parallel: {basis: measured, range: [0.85, 1], source: Fitted to the runs on several cores}
  compute.kernel_dense_parallel: {basis: assumed, range: [0.7, 1], source: As `parallel`}
  compute.kernel_grouped_parallel: {basis: measured, range: [0.85, 1], source: Fitted to the runs on several cores}
  compute.kernel_memory_parallel: {basis: measured, range: [0.85, 1], source: Fitted to the runs on several cores}
  compute.kernel_power: {basis: assumed, range: [0.6, 1.6], source: 'Its top clock step, plus what fp32 kernels add to that on the Pixel 4'}
  compute.kernel_pace: {basis: measured, range: [0.8, 1.25], source: From the models that other phones also ran}
  compute.kernel_error: {basis: measured, range: [1, 1.5], source: Fitted with whole families left out}
  cpu.int8: {basis: measured, range: [0.79, 1.26], source: 'Fitted to 55 CNNs in the TFLite latencies of Li, Paolieri and Golubchik'}
  cpu.int8.dense: {basis: assumed, range: [0.5, 2], source: 'As `mac`, since convolutions use the same kernel'}
  cpu.int8.parallel: {basis: measured, range: [0.85, 1], source: Fitted to the runs on several cores}
  cpu.int8.dense_parallel: {basis: assumed, range: [0.7, 1], source: As `parallel`}
  cpu.int8.grouped_parallel: {basis: measured, range: [0.85, 1], source: Fitted to the runs on several cores}
  cpu.int8.memory_parallel: {basis: measured, range: [0.85, 1], source: Fitted to the runs on several cores}
  cpu.int8.power: {basis: assumed, range: [0.6, 1.6], source: 'Its top clock step, plus what fp32 kernels add to that on the Pixel 4'}
  cpu.int8.pace: {basis: measured, range: [0.8, 1.25], source: From the models that other phones also ran}
  cpu.int8.error: {basis: measured, range: [1, 1.5], source: Fitted with whole families left out}
  gpu.fp16: {basis: measured, range: [0.72, 1.39], source: 'Fitted to 55 CNNs in the TFLite latencies of Li, Paolieri and Golubchik'}
  gpu.fp16.dense: {basis: assumed, range: [0.5, 2], source: 'As in a language model''s prefill on this GPU, and no slower than `mac`'}
  gpu.fp16.power: {basis: assumed, range: [0.5, 2], source: 'The Pixel 4''s, times a guessed 1.3'}
  gpu.fp16.pace: {basis: measured, range: [0.8, 1.25], source: From the models that other phones also ran}
  gpu.fp16.error: {basis: measured, range: [1, 1.5], source: Fitted with whole families left out}
  npu.fp16: {basis: assumed, range: [0.55, 1.82], source: 'That of iphone13 npu fp16, times 3.20: by Apple''s stated operations a second'}
  npu.fp16.power: {basis: assumed, range: [0.3, 2.5], source: No metered energy of a phone's NPU was found}
  npu.fp16.pace: {basis: assumed, range: [0.8, 1.25], source: As iphone13 npu fp16}
  npu.fp16.error: {basis: assumed, range: [1, 1.5], source: 'That of iphone13 npu fp16, widened'}
  loading.cpu: {basis: assumed, range: [0.05, 2.5], source: Fitted to four published loads on three other phones}
  loading.gpu: {basis: assumed, range: [0.4, 2.5], source: 'Fitted to seven loads on a Galaxy S26, and scaled by `compute.mac`'}
  loading.npu: {basis: assumed, range: [0.5, 4], source: Fitted to seven loads of compiled models on a Galaxy S26}
  compute.kernel_dense_error: {basis: assumed, range: [1, 1.5], source: 'No transformer was timed here on today''s runtimes, so it covers TFLite 2.15''s times'}
  cpu.int8.dense_error: {basis: assumed, range: [1, 1.5], source: 'No transformer was timed here on today''s runtimes, so it covers TFLite 2.15''s times'}
  gpu.fp16.dense_error: {basis: assumed, range: [1, 1.5], source: 'No transformer was timed here on today''s runtimes, so it covers TFLite 2.15''s times'}
  npu.fp16.dense_error: {basis: assumed, range: [1, 1.5], source: 'That of iphone13 npu fp16, widened'}
  compute.kernel_dense_output: {basis: assumed, range: [0.5, 10], source: As `output`; TFLite 2.15 took far longer}
  cpu.int8.dense_output: {basis: assumed, range: [0.5, 10], source: As `output`; TFLite 2.15 took far longer}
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
  language.gpu: {basis: assumed, range: [0.4, 2.5], source: 'As on the timed phones: 92% of its recalled bandwidth, and 38% of the speed of its recalled peak'}
  language.gpu.error: {basis: assumed, range: [1, 1.5], source: At least the p90 with whole phones left out}
  language.gpu.power: {basis: assumed, range: [0.5, 1.5], source: 'Known only roughly: that of its GPU in convolutions, plus memory as on the iPhone 17 Pro'}
  language.gpu.heat_share: {basis: assumed, range: [0.7, 1.4], source: 'So that it sustains 4.1 W, as the iPhone 17 Pro''s gauge showed'}
  language.memory_share: {basis: assumed, range: [0.7, 1.35], source: A guess at what the system lets one app keep; it ends an app that takes more}
loading:
  cpu:
    fixed: 131 ms
    byte: 1.25 ns
  gpu: {fixed: 2.14 s}
  npu: {fixed: 109 ms, byte: 326 ps}
heat: {time_constant: 42.3 s, sustained: 2.83 W, cpu_exponent: 0.37}
language:
  cpu:
    memory_rate: 17.1 GB/s
    mac: 26 ps
    wide_mac: 37 ps
    attention: 11 ps
    overlap: 100 %
    pass: 910 us
    power: 6.1 W
    heat_share: 69 %
    error: 2.5
  gpu: {memory_rate: 31.2 GB/s, mac: 4.84 ps, pass: 1.03 ms, power: 4.6 W, heat_share: 69 %, error: 2.5}
  memory_share: 60 %
