version: 1
description: 'Google Pixel 4 (2019), Snapdragon 855.'
aliases: [Snapdragon 855, SM8150, msmnile]
cpu:
  cores: 8
  active: 171 mW
  steps:
    - {clock: 954 MHz, power: 140 mW}
    - {clock: 1295 MHz, power: 222 mW}
    - {clock: 1659 MHz, power: 341 mW}
    - {clock: 2090 MHz, power: 537 mW}
    - {clock: 2363 MHz, power: 698 mW}
    - {clock: 2590 MHz, power: 858 mW}
    - {clock: 2726 MHz, power: 967 mW}
    - {clock: 2840 MHz, power: 1065 mW}
  clusters:
    - {name: Cortex-A76, cores: 1, clock: 2840 MHz}
    - {name: Cortex-A76, cores: 3, clock: 2420 MHz, slowdown: 1.18, power: 720 mW}
    - {name: Cortex-A55, cores: 4, clock: 1780 MHz, slowdown: 4.12, power: 150 mW}
  int8:
    mac: 13.1 ps
    depthwise: 145 ps
    grouped: 742 ps
    dense: 13.1 ps
    weight: 722 ps
    output: 1.25 ns
    parallel: 100 %
    dense_parallel: 100 %
    grouped_parallel: 0 %
    memory_parallel: 32 %
    power: 1.72 W
    pace: 1.03
    error: 1.36
    dense_error: 3.53
    dense_output: 1.25 ns
compute:
  step: 839 ns
  mac: 1.4 ns
  value: 2.1 ns
  sigmoid: 25.2 ns
  convert: 6.29 ns
  print: 839 ns
  parse: 839 ns
  object: 5.33 us
  message: 105 us
  message_byte: 839 ps
  http: 420 us
  connect: 420 us
  scaling: 37 %
  kernel_mac: 59 ps
  kernel_depthwise: 59 ps
  kernel_grouped: 764 ps
  kernel_dense: 59 ps
  kernel_weight: 1.44 ns
  kernel_output: 855 ps
  kernel_parallel: 88 %
  kernel_dense_parallel: 88 %
  kernel_grouped_parallel: 0 %
  kernel_memory_parallel: 66 %
  kernel_power: 1.72 W
  kernel_pace: 0.99
  kernel_error: 1.36
  kernel_dense_error: 3.53
  kernel_dense_output: 855 ps
gpu:
  name: Adreno 640
  fp16:
    mac: 7.66 ps
    depthwise: 7.66 ps
    grouped: 5.23 ps
    dense: 3.17 ps
    weight: 403 ps
    output: 219 ps
    call: 958 us
    power: 2.82 W
    pace: 0.98
    error: 1.53
    mac_draw: 1.68
    weight_draw: 0.36
    output_draw: 0.11
    call_draw: 0.0
    dense_error: 3.53
    dense_output: 219 ps
storage: {rate: 600 MB/s, sync: 5 ms}
memory: 6 GB
idle: 21.532 mW
awake: 20.763 mW
wifi: {transmit: 1.2247 W, receive: 436.6 mW, tail: 292.3 mW, sleep: 20 mW}
battery:
  capacity: 2800 mAh
  open_circuit: [4.183 V, 4.155 V, 4.127 V, 4.104 V, 4.082 V, 4.063 V, 4.044 V, 4.019 V, 3.994 V, 3.98 V, 3.966
      V, 3.952 V, 3.937 V, 3.922 V, 3.908 V, 3.891 V, 3.874 V, 3.852 V, 3.831 V, 3.821 V, 3.811 V,
    3.803 V, 3.795 V, 3.789 V, 3.783 V, 3.778 V, 3.773 V, 3.77 V, 3.766 V, 3.761 V, 3.756 V, 3.745
      V, 3.734 V, 3.716 V, 3.699 V, 3.686 V, 3.683 V, 3.678 V, 3.636 V, 3.472 V, 3 V]
  resistance: 113 mohm
  cutoff: 3.4 V
sources:
  cpu.cores: {basis: published, source: LineageOS's device wiki}
  cpu.active: {basis: assumed, range: [0.5, 2], source: As the Pixel 5}
  cpu.steps: {basis: assumed, range: [0.6, 1.6], source: 'The Pixel 5''s curve, stretched to this top clock and to a top power that is the Pixel 5''s curve at this clock'}
  compute.step: {basis: assumed, range: [0.25, 4.0], source: 'The Nexus 6''s, times 0.42 by CoreMark: an assumed 22,100 against its assumed 9,274'}
  compute.mac: {basis: assumed, range: [0.33, 3.0], source: 'The Nexus 6''s, times 0.42 by CoreMark: an assumed 22,100 against its assumed 9,274'}
  compute.value: {basis: assumed, range: [0.33, 3.0], source: 'The Nexus 6''s, times 0.42 by CoreMark: an assumed 22,100 against its assumed 9,274'}
  compute.sigmoid: {basis: assumed, range: [0.33, 3.0], source: 'The Nexus 6''s, times 0.42 by CoreMark: an assumed 22,100 against its assumed 9,274'}
  compute.convert: {basis: assumed, range: [0.33, 3.0], source: 'The Nexus 6''s, times 0.42 by CoreMark: an assumed 22,100 against its assumed 9,274'}
  compute.print: {basis: assumed, range: [0.25, 4.0], source: 'The Nexus 6''s, times 0.42 by CoreMark: an assumed 22,100 against its assumed 9,274'}
  compute.parse: {basis: assumed, range: [0.25, 4.0], source: 'The Nexus 6''s, times 0.42 by CoreMark: an assumed 22,100 against its assumed 9,274'}
  compute.object: {basis: assumed, range: [0.1, 1.5], source: 'The Nexus 6''s, times 0.42 by CoreMark: an assumed 22,100 against its assumed 9,274'}
  compute.message: {basis: assumed, range: [0.25, 4.0], source: 'The Nexus 6''s, times 0.42 by CoreMark: an assumed 22,100 against its assumed 9,274'}
  compute.message_byte: {basis: assumed, range: [0.25, 4.0], source: 'The Nexus 6''s, times 0.42 by CoreMark: an assumed 22,100 against its assumed 9,274'}
  compute.http: {basis: assumed, range: [0.25, 4.0], source: 'The Nexus 6''s, times 0.42 by CoreMark: an assumed 22,100 against its assumed 9,274'}
  compute.connect: {basis: assumed, range: [0.25, 4.0], source: 'The Nexus 6''s, times 0.42 by CoreMark: an assumed 22,100 against its assumed 9,274'}
  compute.scaling: {basis: assumed, source: For plain loops; as the kernels of a Snapdragon 855+ in ncnn's table, range: [0.5, 2.5]}
  storage.rate: {basis: assumed, range: [0.33, 2], source: Typical of its kind of flash}
  storage.sync: {basis: assumed, range: [0.2, 5], source: An SQLite commit with its journal and folder synced}
  memory: {basis: published, source: LineageOS's device wiki}
  idle: {basis: assumed, range: [0.4, 2.5], source: As the Pixel 5}
  awake: {basis: assumed, range: [0.4, 2.5], source: As the Pixel 5}
  wifi.transmit: {basis: assumed, range: [0.4, 2.5], source: As the Pixel 5}
  wifi.receive: {basis: assumed, range: [0.4, 3.3], source: As the Pixel 5. The range reaches the Pixel 8's metered power}
  wifi.tail: {basis: assumed, range: [0.4, 2.5], source: As the Pixel 5}
  wifi.sleep: {basis: assumed, range: [0.18, 1.9], source: AT&T ARO's Wi-Fi standby power}
  battery.capacity: {basis: assumed, range: [0.9, 1.25], source: 'Recalled from the maker''s specifications, and not checked. LineageOS''s device wiki says 3,430 mAh'}
  battery: {basis: assumed, source: 'The curve, resistance and cut-off of Qualcomm''s 3,000 mAh reference cell'}
  cpu.clusters: {basis: published, source: LineageOS's device wiki}
  cpu.clusters.1.slowdown: {basis: measured, range: [0.9, 1.25], source: 'The median against a large core, in the TFLite latencies of Li, Paolieri and Golubchik'}
  cpu.clusters.1.power: {basis: assumed, range: [0.5, 2], source: Near freqbench's for such cores in Pixels}
  cpu.clusters.2.slowdown: {basis: measured, range: [0.9, 1.25], source: 'The median against a large core, in the TFLite latencies of Li, Paolieri and Golubchik'}
  cpu.clusters.2.power: {basis: assumed, range: [0.5, 2], source: Near freqbench's for such cores in Pixels}
  compute.kernel_mac: {basis: measured, range: [0.73, 1.36], source: 'Fitted to 55 CNNs in the TFLite latencies of Li, Paolieri and Golubchik'}
  compute.kernel_depthwise: {basis: measured, range: [0.73, 1.36], source: 'Fitted to 55 CNNs in the TFLite latencies of Li, Paolieri and Golubchik'}
  compute.kernel_grouped: {basis: measured, range: [0.73, 1.36], source: 'Fitted to 55 CNNs in the TFLite latencies of Li, Paolieri and Golubchik'}
  compute.kernel_dense: {basis: assumed, range: [0.5, 2], source: 'As `mac`, since convolutions use the same kernel'}
  compute.kernel_weight: {basis: measured, range: [0.73, 1.36], source: 'Fitted to 55 CNNs in the TFLite latencies of Li, Paolieri and Golubchik'}
  compute.kernel_output: {basis: measured, range: [0.73, 1.36], source: 'Fitted to 55 CNNs in the TFLite latencies of Li, Paolieri and Golubchik'}
  compute.kernel_parallel: {basis: measured, range: [0.85, 1], source: Fitted to the runs on several cores}
  compute.kernel_dense_parallel: {basis: assumed, range: [0.7, 1], source: As `parallel`}
  compute.kernel_grouped_parallel: {basis: measured, range: [0.85, 1], source: Fitted to the runs on several cores}
  compute.kernel_memory_parallel: {basis: measured, range: [0.85, 1], source: Fitted to the runs on several cores}
  compute.kernel_power: {basis: measured, range: [0.67, 1.5], source: 'Fitted to DeepEn2023''s metered convolutions, on a phone of the Pixel 4''s class'}
  compute.kernel_pace: {basis: measured, range: [0.8, 1.25], source: From the models that other phones also ran}
  compute.kernel_error: {basis: measured, range: [1, 1.5], source: Fitted with whole families left out}
  cpu.int8: {basis: measured, range: [0.74, 1.36], source: 'Fitted to 55 CNNs in the TFLite latencies of Li, Paolieri and Golubchik'}
  cpu.int8.dense: {basis: assumed, range: [0.5, 2], source: 'As `mac`, since convolutions use the same kernel'}
  cpu.int8.parallel: {basis: measured, range: [0.85, 1], source: Fitted to the runs on several cores}
  cpu.int8.dense_parallel: {basis: assumed, range: [0.7, 1], source: As `parallel`}
  cpu.int8.grouped_parallel: {basis: measured, range: [0.85, 1], source: Fitted to the runs on several cores}
  cpu.int8.memory_parallel: {basis: measured, range: [0.85, 1], source: Fitted to the runs on several cores}
  cpu.int8.power: {basis: assumed, range: [0.6, 1.6], source: 'Its top clock step, plus what fp32 kernels add to that on the Pixel 4'}
  cpu.int8.pace: {basis: measured, range: [0.8, 1.25], source: From the models that other phones also ran}
  cpu.int8.error: {basis: measured, range: [1, 1.5], source: Fitted with whole families left out}
  gpu.fp16: {basis: measured, range: [0.65, 1.53], source: 'Fitted to 55 CNNs in the TFLite latencies of Li, Paolieri and Golubchik'}
  gpu.fp16.dense: {basis: assumed, range: [0.5, 2], source: 'As in a language model''s prefill on this GPU, and no slower than `mac`'}
  gpu.fp16.power: {basis: measured, range: [0.67, 1.5], source: 'Fitted to DeepEn2023''s metered convolutions, on a phone of the Pixel 4''s class'}
  gpu.fp16.pace: {basis: measured, range: [0.8, 1.25], source: From the models that other phones also ran}
  gpu.fp16.error: {basis: measured, range: [1, 1.5], source: Fitted with whole families left out}
  loading.cpu: {basis: assumed, range: [0.05, 2.5], source: Fitted to four published loads on three other phones}
  loading.gpu: {basis: assumed, range: [0.4, 2.5], source: 'Fitted to seven loads on a Galaxy S26, and scaled by `compute.mac`'}
  compute.kernel_dense_error: {basis: assumed, range: [1, 1.5], source: 'No transformer was timed here on today''s runtimes, so it covers TFLite 2.15''s times'}
  cpu.int8.dense_error: {basis: assumed, range: [1, 1.5], source: 'No transformer was timed here on today''s runtimes, so it covers TFLite 2.15''s times'}
  gpu.fp16.mac_draw: {basis: measured, range: [0.67, 1.5], source: 'Fitted to DeepEn2023''s metered convolutions, on a phone of the Pixel 4''s class'}
  gpu.fp16.weight_draw: {basis: measured, range: [0.67, 1.5], source: 'Fitted to DeepEn2023''s metered convolutions, on a phone of the Pixel 4''s class'}
  gpu.fp16.output_draw: {basis: measured, range: [0.67, 1.5], source: 'Fitted to DeepEn2023''s metered convolutions, on a phone of the Pixel 4''s class'}
  gpu.fp16.call_draw: {basis: measured, range: [0.67, 1.5], source: 'Fitted to DeepEn2023''s metered convolutions, on a phone of the Pixel 4''s class'}
  gpu.fp16.dense_error: {basis: assumed, range: [1, 1.5], source: 'No transformer was timed here on today''s runtimes, so it covers TFLite 2.15''s times'}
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
  language.gpu: {basis: assumed, range: [0.4, 2.5], source: 'As on the timed phones: 40% of its recalled bandwidth, and 35% of the speed of its recalled peak'}
  language.gpu.error: {basis: assumed, range: [1, 1.5], source: At least the p90 with whole phones left out}
  language.gpu.power: {basis: assumed, range: [0.5, 1.5], source: 'Known only roughly: that of its GPU in convolutions, plus memory as on the iPhone 17 Pro'}
  language.gpu.heat_share: {basis: assumed, range: [0.7, 1.4], source: 'So that it sustains 4.1 W, as the iPhone 17 Pro''s gauge showed'}
  language.memory_share: {basis: assumed, range: [0.7, 1.35], source: A guess at what the system lets one app keep; it ends an app that takes more}
loading:
  cpu:
    fixed: 131 ms
    byte: 1.25 ns
  gpu: {fixed: 2.32 s}
heat: {time_constant: 42.3 s, sustained: 2.83 W, cpu_exponent: 0.49}
language:
  cpu:
    memory_rate: 17.1 GB/s
    mac: 9.04 ps
    wide_mac: 40.7 ps
    attention: 31.7 ps
    overlap: 100 %
    pass: 910 us
    power: 5.6 W
    heat_share: 69 %
    error: 2.5
  gpu: {memory_rate: 13.6 GB/s, mac: 3.17 ps, pass: 1.75 ms, power: 3.7 W, heat_share: 69 %, error: 2.5}
  memory_share: 55 %
