version: 1
description: 'Google Pixel 6 (2021), Tensor.'
aliases: [Tensor, Tensor G1, GS101]
cpu:
  cores: 8
  active: 28 mW
  steps:
    - {clock: 500 MHz, power: 27 mW}
    - {clock: 851 MHz, power: 66 mW}
    - {clock: 984 MHz, power: 89 mW}
    - {clock: 1106 MHz, power: 114 mW}
    - {clock: 1277 MHz, power: 158 mW}
    - {clock: 1426 MHz, power: 205 mW}
    - {clock: 1582 MHz, power: 264 mW}
    - {clock: 1745 MHz, power: 339 mW}
    - {clock: 1826 MHz, power: 381 mW}
    - {clock: 2048 MHz, power: 516 mW}
    - {clock: 2188 MHz, power: 617 mW}
    - {clock: 2252 MHz, power: 667 mW}
    - {clock: 2401 MHz, power: 794 mW}
    - {clock: 2507 MHz, power: 895 mW}
    - {clock: 2630 MHz, power: 1.022 W}
    - {clock: 2704 MHz, power: 1.104 W}
    - {clock: 2802 MHz, power: 1.22 W}
  clusters:
    - {name: Cortex-X1, cores: 2, clock: 2802 MHz}
    - {name: Cortex-A76, cores: 2, clock: 2253 MHz, slowdown: 2.1, power: 400 mW}
    - {name: Cortex-A55, cores: 4, clock: 1803 MHz, slowdown: 6.8, power: 200 mW}
  int8:
    mac: 7.99 ps
    depthwise: 7.99 ps
    grouped: 314 ps
    dense: 7.99 ps
    weight: 174 ps
    output: 279 ps
    parallel: 100 %
    dense_parallel: 100 %
    grouped_parallel: 0 %
    memory_parallel: 32 %
    power: 1.73 W
    pace: 1.12
    error: 2.56
    dense_error: 3.53
    dense_output: 279 ps
compute:
  step: 712 ns
  mac: 1.19 ns
  value: 1.78 ns
  sigmoid: 21.4 ns
  convert: 5.34 ns
  print: 712 ns
  parse: 712 ns
  object: 4.52 us
  message: 89 us
  message_byte: 712 ps
  http: 356 us
  connect: 356 us
  scaling: 37 %
  kernel_mac: 36 ps
  kernel_depthwise: 36 ps
  kernel_grouped: 466 ps
  kernel_dense: 36 ps
  kernel_weight: 876 ps
  kernel_output: 521 ps
  kernel_parallel: 88 %
  kernel_dense_parallel: 88 %
  kernel_grouped_parallel: 0 %
  kernel_memory_parallel: 66 %
  kernel_power: 1.73 W
  kernel_pace: 0.99
  kernel_error: 1.67
  kernel_dense_error: 3.53
  kernel_dense_output: 521 ps
gpu:
  name: Mali-G78
  fp16:
    mac: 3.51 ps
    depthwise: 3.51 ps
    grouped: 3.51 ps
    dense: 2.04 ps
    weight: 180 ps
    output: 659 ps
    call: 8.09 ms
    power: 2.82 W
    pace: 1.06
    error: 2.48
    dense_error: 3.53
    dense_output: 659 ps
npu:
  name: Edge TPU
  int8:
    mac: 0.152 ps
    depthwise: 0.152 ps
    grouped: 0.152 ps
    dense: 0.152 ps
    weight: 52.4 ps
    output: 25.3 ps
    call: 803 us
    power: 2 W
    pace: 0.98
    error: 1.74
    dense_error: 2.35
    dense_output: 61.8 ps
    head: 7.82 us
storage: {rate: 1.2 GB/s, sync: 5 ms}
memory: 8 GB
idle: 38.45 mW
awake: 109.97 mW
wifi: {transmit: 1.739 W, receive: 362.6 mW, tail: 140.6 mW, sleep: 20 mW}
battery:
  capacity: 4614 mAh
  open_circuit: [4.183 V, 4.155 V, 4.127 V, 4.104 V, 4.082 V, 4.063 V, 4.044 V, 4.019 V, 3.994 V, 3.98 V, 3.966
      V, 3.952 V, 3.937 V, 3.922 V, 3.908 V, 3.891 V, 3.874 V, 3.852 V, 3.831 V, 3.821 V, 3.811 V,
    3.803 V, 3.795 V, 3.789 V, 3.783 V, 3.778 V, 3.773 V, 3.77 V, 3.766 V, 3.761 V, 3.756 V, 3.745
      V, 3.734 V, 3.716 V, 3.699 V, 3.686 V, 3.683 V, 3.678 V, 3.636 V, 3.472 V, 3 V]
  resistance: 113 mohm
  cutoff: 3.4 V
sources:
  cpu.cores: {basis: published, source: Its power profile's cores and clocks}
  cpu.active: {basis: measured, source: 'The constant a of a + b f + c f^3, fitted to freqbench''s power of one core', range: [0.67, 1.5]}
  cpu.steps: {basis: measured, source: 'The rest of that fit: 41.7 f + 50.2 f^3 mW, f in GHz. It is a median 6% off, and 9% under the 1,371 mW measured at the top clock', range: [0.8, 1.4]}
  compute.step: {basis: assumed, source: 'The Nexus 6''s, times 0.36 by CoreMark: 26,037 in freqbench, against its assumed 9,274', range: [0.25, 4.0]}
  compute.mac: {basis: assumed, source: 'The Nexus 6''s, times 0.36 by CoreMark: 26,037 in freqbench, against its assumed 9,274', range: [0.33, 3.0]}
  compute.value: {basis: assumed, source: 'The Nexus 6''s, times 0.36 by CoreMark: 26,037 in freqbench, against its assumed 9,274', range: [0.33, 3.0]}
  compute.sigmoid: {basis: assumed, source: 'The Nexus 6''s, times 0.36 by CoreMark: 26,037 in freqbench, against its assumed 9,274', range: [0.33, 3.0]}
  compute.convert: {basis: assumed, source: 'The Nexus 6''s, times 0.36 by CoreMark: 26,037 in freqbench, against its assumed 9,274', range: [0.33, 3.0]}
  compute.print: {basis: assumed, source: 'The Nexus 6''s, times 0.36 by CoreMark: 26,037 in freqbench, against its assumed 9,274', range: [0.25, 4.0]}
  compute.parse: {basis: assumed, source: 'The Nexus 6''s, times 0.36 by CoreMark: 26,037 in freqbench, against its assumed 9,274', range: [0.25, 4.0]}
  compute.object: {basis: assumed, source: 'The Nexus 6''s, times 0.36 by CoreMark: 26,037 in freqbench, against its assumed 9,274', range: [0.1, 1.5]}
  compute.message: {basis: assumed, source: 'The Nexus 6''s, times 0.36 by CoreMark: 26,037 in freqbench, against its assumed 9,274', range: [0.25, 4.0]}
  compute.message_byte: {basis: assumed, source: 'The Nexus 6''s, times 0.36 by CoreMark: 26,037 in freqbench, against its assumed 9,274', range: [0.25, 4.0]}
  compute.http: {basis: assumed, source: 'The Nexus 6''s, times 0.36 by CoreMark: 26,037 in freqbench, against its assumed 9,274', range: [0.25, 4.0]}
  compute.connect: {basis: assumed, source: 'The Nexus 6''s, times 0.36 by CoreMark: 26,037 in freqbench, against its assumed 9,274', range: [0.25, 4.0]}
  compute.scaling: {basis: assumed, source: For plain loops; as the kernels of a Snapdragon 855+ in ncnn's table, range: [0.5, 2.5]}
  storage.rate: {basis: assumed, source: Typical of UFS 3.1, range: [0.33, 2.0]}
  storage.sync: {basis: assumed, range: [0.2, 5], source: An SQLite commit with its journal and folder synced}
  memory: {basis: published, source: LineageOS's device wiki}
  idle: {basis: published, source: 'Its power profile''s cpu.suspend: 10 mA at 3.845 V', range: [0.67, 1.5]}
  awake: {basis: published, source: 'Its power profile''s cpu.idle: 28.6 mA at 3.845 V', range: [0.67, 1.5]}
  wifi.transmit: {basis: published, source: 'Its power profile''s wifi.controller.tx: 470 mA at 3.7 V', range: [0.67, 1.5]}
  wifi.receive: {basis: published, source: 'Its power profile''s wifi.controller.rx: 98 mA at 3.7 V. The range reaches the Pixel 8''s metered power', range: [0.67, 3.9]}
  wifi.tail: {basis: published, source: 'Its power profile''s wifi.controller.idle: 38 mA at 3.7 V', range: [0.67, 1.5]}
  wifi.sleep: {basis: assumed, source: Not in the profile; AT&T ARO's Wi-Fi standby power, range: [0.18, 1.9]}
  battery.capacity: {basis: published, source: 'Its power profile''s battery.capacity: 4614 mAh'}
  battery: {basis: assumed, source: 'The curve, resistance and cut-off of Qualcomm''s 3,000 mAh reference cell'}
  cpu.clusters: {basis: published, source: Its power profile's cores and clocks}
  cpu.clusters.1.slowdown: {basis: assumed, range: [0.7, 1.4], source: 'By vector width and clock, and by the Pixel 4''s small cores'}
  cpu.clusters.1.power: {basis: assumed, range: [0.5, 2], source: Near freqbench's for such cores in Pixels}
  cpu.clusters.2.slowdown: {basis: assumed, range: [0.7, 1.4], source: 'By vector width and clock, and by the Pixel 4''s small cores'}
  cpu.clusters.2.power: {basis: assumed, range: [0.5, 2], source: Near freqbench's for such cores in Pixels}
  cpu.int8: {basis: measured, range: [0.39, 2.56], source: 'Fitted to 12 CNNs in the latencies in the MobileNetV4 paper, leaning towards pixel4 cpu int8'}
  cpu.int8.grouped: {basis: assumed, range: [0.39, 2.56], source: In proportion to pixel4 cpu int8}
  cpu.int8.dense: {basis: assumed, range: [0.5, 2], source: 'As `mac`, since convolutions use the same kernel'}
  cpu.int8.parallel: {basis: assumed, range: [0.85, 1], source: As pixel4 cpu int8}
  cpu.int8.dense_parallel: {basis: assumed, range: [0.7, 1], source: As `parallel`}
  cpu.int8.grouped_parallel: {basis: assumed, range: [0.85, 1], source: As pixel4 cpu int8}
  cpu.int8.memory_parallel: {basis: assumed, range: [0.85, 1], source: As pixel4 cpu int8}
  cpu.int8.power: {basis: assumed, range: [0.6, 1.6], source: 'Its top clock step, plus what fp32 kernels add to that on the Pixel 4'}
  cpu.int8.pace: {basis: measured, range: [0.8, 1.25], source: From the models that other phones also ran}
  cpu.int8.error: {basis: measured, range: [1, 1.5], source: Fitted with whole families left out}
  compute.kernel_mac: {basis: assumed, range: [0.6, 1.67], source: 'That of pixel4 cpu fp32, times 0.61: as their int8 multiply-adds are'}
  compute.kernel_depthwise: {basis: assumed, range: [0.6, 1.67], source: 'That of pixel4 cpu fp32, times 0.61: as their int8 multiply-adds are'}
  compute.kernel_grouped: {basis: assumed, range: [0.6, 1.67], source: 'That of pixel4 cpu fp32, times 0.61: as their int8 multiply-adds are'}
  compute.kernel_dense: {basis: assumed, range: [0.5, 2], source: 'As `mac`, since convolutions use the same kernel'}
  compute.kernel_weight: {basis: assumed, range: [0.6, 1.67], source: 'That of pixel4 cpu fp32, times 0.61: as their int8 multiply-adds are'}
  compute.kernel_output: {basis: assumed, range: [0.6, 1.67], source: 'That of pixel4 cpu fp32, times 0.61: as their int8 multiply-adds are'}
  compute.kernel_parallel: {basis: assumed, range: [0.7, 1], source: As pixel4 cpu fp32}
  compute.kernel_dense_parallel: {basis: assumed, range: [0.7, 1], source: As `parallel`}
  compute.kernel_grouped_parallel: {basis: assumed, range: [0.7, 1], source: As pixel4 cpu fp32}
  compute.kernel_memory_parallel: {basis: assumed, range: [0.7, 1], source: As pixel4 cpu fp32}
  compute.kernel_power: {basis: assumed, range: [0.6, 1.6], source: 'Its top clock step, plus what fp32 kernels add to that on the Pixel 4'}
  compute.kernel_pace: {basis: assumed, range: [0.8, 1.25], source: As pixel4 cpu fp32}
  compute.kernel_error: {basis: assumed, range: [1, 1.5], source: 'That of pixel4 cpu fp32, widened'}
  gpu.fp16: {basis: assumed, range: [0.4, 2.48], source: 'That of pixel7 gpu fp16, times 1.10: a guess from the chips'' generations'}
  gpu.fp16.power: {basis: assumed, range: [0.5, 2], source: 'The Pixel 4''s, times a guessed 1'}
  gpu.fp16.pace: {basis: assumed, range: [0.8, 1.25], source: As pixel7 gpu fp16}
  gpu.fp16.error: {basis: assumed, range: [1, 1.5], source: 'That of pixel7 gpu fp16, widened'}
  npu.int8: {basis: assumed, range: [0.57, 1.74], source: 'That of pixel8 npu int8, times 1.50: a guess from the chips'' generations'}
  npu.int8.power: {basis: assumed, range: [0.3, 2.5], source: No metered energy of a phone's NPU was found}
  npu.int8.pace: {basis: assumed, range: [0.8, 1.25], source: As pixel8 npu int8}
  npu.int8.error: {basis: assumed, range: [1, 1.5], source: 'That of pixel8 npu int8, widened'}
  loading.cpu: {basis: assumed, range: [0.05, 2.5], source: Fitted to four published loads on three other phones}
  loading.gpu: {basis: assumed, range: [0.4, 2.5], source: 'Fitted to seven loads on a Galaxy S26, and scaled by `compute.mac`'}
  loading.npu: {basis: assumed, range: [0.5, 4], source: Fitted to seven loads of compiled models on a Galaxy S26}
  cpu.int8.dense_error: {basis: assumed, range: [1, 1.5], source: 'No transformer was timed here on today''s runtimes, so it covers TFLite 2.15''s times'}
  compute.kernel_dense_error: {basis: assumed, range: [1, 1.5], source: 'No transformer was timed here on today''s runtimes, so it covers TFLite 2.15''s times'}
  gpu.fp16.dense_error: {basis: assumed, range: [1, 1.5], source: 'No transformer was timed here on today''s runtimes, so it covers TFLite 2.15''s times'}
  npu.int8.dense_error: {basis: assumed, range: [1, 1.5], source: 'That of pixel8 npu int8, widened'}
  cpu.int8.dense_output: {basis: assumed, range: [0.5, 10], source: As `output`; TFLite 2.15 took far longer}
  compute.kernel_dense_output: {basis: assumed, range: [0.5, 10], source: As `output`; TFLite 2.15 took far longer}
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
  gpu: {fixed: 1.97 s}
  npu: {fixed: 109 ms, byte: 326 ps}
heat: {time_constant: 42.3 s, sustained: 2.83 W, cpu_exponent: 0.37}
language:
  cpu:
    memory_rate: 25.6 GB/s
    mac: 6.61 ps
    wide_mac: 29.8 ps
    attention: 23.2 ps
    overlap: 100 %
    pass: 910 us
    power: 5.9 W
    heat_share: 69 %
    error: 2.5
  gpu: {memory_rate: 20.5 GB/s, mac: 2.04 ps, pass: 1.75 ms, power: 4.2 W, heat_share: 69 %, error: 2.5}
  memory_share: 55 %
