version: 1
description: 'Xiaomi Mi 8 SE (2018), Snapdragon 710.'
aliases: [Snapdragon 710, SDM710]
cpu:
  cores: 8
  active: 171 mW
  steps:
    - {clock: 739 MHz, power: 86 mW}
    - {clock: 1003 MHz, power: 135 mW}
    - {clock: 1285 MHz, power: 208 mW}
    - {clock: 1619 MHz, power: 328 mW}
    - {clock: 1830 MHz, power: 426 mW}
    - {clock: 2006 MHz, power: 524 mW}
    - {clock: 2112 MHz, power: 590 mW}
    - {clock: 2200 MHz, power: 650 mW}
  clusters:
    - {name: Cortex-A75, cores: 2, clock: 2200 MHz}
    - {name: Cortex-A55, cores: 6, clock: 1700 MHz, slowdown: 2.64, power: 150 mW}
  int8:
    mac: 71.6 ps
    depthwise: 353 ps
    grouped: 1.6 ns
    dense: 71.6 ps
    weight: 1.37 ns
    output: 3.34 ns
    parallel: 99 %
    dense_parallel: 99 %
    grouped_parallel: 0 %
    memory_parallel: 43 %
    power: 1.14 W
    pace: 1.04
    error: 1.28
    dense_error: 3.53
    dense_output: 3.34 ns
compute:
  step: 1.48 us
  mac: 2.47 ns
  value: 3.71 ns
  sigmoid: 44.5 ns
  convert: 11.1 ns
  print: 1.48 us
  parse: 1.48 us
  object: 9.42 us
  message: 185 us
  message_byte: 1.48 ns
  http: 742 us
  connect: 742 us
  scaling: 37 %
  kernel_mac: 131 ps
  kernel_depthwise: 301 ps
  kernel_grouped: 1.36 ns
  kernel_dense: 131 ps
  kernel_weight: 3.31 ns
  kernel_output: 2.86 ns
  kernel_parallel: 94 %
  kernel_dense_parallel: 94 %
  kernel_grouped_parallel: 0 %
  kernel_memory_parallel: 53 %
  kernel_power: 1.14 W
  kernel_pace: 0.99
  kernel_error: 1.35
  kernel_dense_error: 3.53
  kernel_dense_output: 2.86 ns
gpu:
  name: Adreno 616
  fp16:
    mac: 24.1 ps
    depthwise: 24.1 ps
    grouped: 26.5 ps
    dense: 8.15 ps
    weight: 495 ps
    output: 780 ps
    call: 2.16 ms
    power: 1.41 W
    pace: 1.03
    error: 1.24
    dense_error: 3.53
    dense_output: 780 ps
storage: {rate: 280 MB/s, sync: 5 ms}
memory: 4 GB
idle: 21.532 mW
awake: 20.763 mW
wifi: {transmit: 1.2247 W, receive: 436.6 mW, tail: 292.3 mW, sleep: 20 mW}
battery:
  capacity: 3120 mAh
  open_circuit: [4.183 V, 4.155 V, 4.127 V, 4.104 V, 4.082 V, 4.063 V, 4.044 V, 4.019 V, 3.994 V, 3.98 V, 3.966
      V, 3.952 V, 3.937 V, 3.922 V, 3.908 V, 3.891 V, 3.874 V, 3.852 V, 3.831 V, 3.821 V, 3.811 V,
    3.803 V, 3.795 V, 3.789 V, 3.783 V, 3.778 V, 3.773 V, 3.77 V, 3.766 V, 3.761 V, 3.756 V, 3.745
      V, 3.734 V, 3.716 V, 3.699 V, 3.686 V, 3.683 V, 3.678 V, 3.636 V, 3.472 V, 3 V]
  resistance: 113 mohm
  cutoff: 3.4 V
sources:
  cpu.cores: {basis: published, source: 'The phones'' description by Li, Paolieri and Golubchik'}
  cpu.active: {basis: assumed, range: [0.5, 2], source: As the Pixel 5}
  cpu.steps: {basis: assumed, range: [0.6, 1.6], source: 'The Pixel 5''s curve, stretched to this top clock and to a top power that is a guess for this core'}
  compute.step: {basis: assumed, range: [0.25, 4.0], source: 'The Nexus 6''s, times 0.74 by CoreMark: an assumed 12,500 against its assumed 9,274'}
  compute.mac: {basis: assumed, range: [0.33, 3.0], source: 'The Nexus 6''s, times 0.74 by CoreMark: an assumed 12,500 against its assumed 9,274'}
  compute.value: {basis: assumed, range: [0.33, 3.0], source: 'The Nexus 6''s, times 0.74 by CoreMark: an assumed 12,500 against its assumed 9,274'}
  compute.sigmoid: {basis: assumed, range: [0.33, 3.0], source: 'The Nexus 6''s, times 0.74 by CoreMark: an assumed 12,500 against its assumed 9,274'}
  compute.convert: {basis: assumed, range: [0.33, 3.0], source: 'The Nexus 6''s, times 0.74 by CoreMark: an assumed 12,500 against its assumed 9,274'}
  compute.print: {basis: assumed, range: [0.25, 4.0], source: 'The Nexus 6''s, times 0.74 by CoreMark: an assumed 12,500 against its assumed 9,274'}
  compute.parse: {basis: assumed, range: [0.25, 4.0], source: 'The Nexus 6''s, times 0.74 by CoreMark: an assumed 12,500 against its assumed 9,274'}
  compute.object: {basis: assumed, range: [0.1, 1.5], source: 'The Nexus 6''s, times 0.74 by CoreMark: an assumed 12,500 against its assumed 9,274'}
  compute.message: {basis: assumed, range: [0.25, 4.0], source: 'The Nexus 6''s, times 0.74 by CoreMark: an assumed 12,500 against its assumed 9,274'}
  compute.message_byte: {basis: assumed, range: [0.25, 4.0], source: 'The Nexus 6''s, times 0.74 by CoreMark: an assumed 12,500 against its assumed 9,274'}
  compute.http: {basis: assumed, range: [0.25, 4.0], source: 'The Nexus 6''s, times 0.74 by CoreMark: an assumed 12,500 against its assumed 9,274'}
  compute.connect: {basis: assumed, range: [0.25, 4.0], source: 'The Nexus 6''s, times 0.74 by CoreMark: an assumed 12,500 against its assumed 9,274'}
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
  battery.capacity: {basis: published, source: LineageOS's device wiki}
  battery: {basis: assumed, source: 'The curve, resistance and cut-off of Qualcomm''s 3,000 mAh reference cell'}
  cpu.clusters: {basis: published, source: 'The phones'' description by Li, Paolieri and Golubchik'}
  cpu.clusters.1.slowdown: {basis: measured, range: [0.9, 1.25], source: 'The median against a large core, in the TFLite latencies of Li, Paolieri and Golubchik'}
  cpu.clusters.1.power: {basis: assumed, range: [0.5, 2], source: Near freqbench's for such cores in Pixels}
  compute.kernel_mac: {basis: measured, range: [0.74, 1.35], source: 'Fitted to 55 CNNs in the TFLite latencies of Li, Paolieri and Golubchik'}
  compute.kernel_depthwise: {basis: measured, range: [0.74, 1.35], source: 'Fitted to 55 CNNs in the TFLite latencies of Li, Paolieri and Golubchik'}
  compute.kernel_grouped: {basis: measured, range: [0.74, 1.35], source: 'Fitted to 55 CNNs in the TFLite latencies of Li, Paolieri and Golubchik'}
  compute.kernel_dense: {basis: assumed, range: [0.5, 2], source: 'As `mac`, since convolutions use the same kernel'}
  compute.kernel_weight: {basis: measured, range: [0.74, 1.35], source: 'Fitted to 55 CNNs in the TFLite latencies of Li, Paolieri and Golubchik'}
  compute.kernel_output: {basis: measured, range: [0.74, 1.35], source: 'Fitted to 55 CNNs in the TFLite latencies of Li, Paolieri and Golubchik'}
  compute.kernel_parallel: {basis: measured, range: [0.85, 1], source: Fitted to the runs on several cores}
  compute.kernel_dense_parallel: {basis: assumed, range: [0.7, 1], source: As `parallel`}
  compute.kernel_grouped_parallel: {basis: measured, range: [0.85, 1], source: Fitted to the runs on several cores}
  compute.kernel_memory_parallel: {basis: measured, range: [0.85, 1], source: Fitted to the runs on several cores}
  compute.kernel_power: {basis: assumed, range: [0.6, 1.6], source: 'Its top clock step, plus what fp32 kernels add to that on the Pixel 4'}
  compute.kernel_pace: {basis: measured, range: [0.8, 1.25], source: From the models that other phones also ran}
  compute.kernel_error: {basis: measured, range: [1, 1.5], source: Fitted with whole families left out}
  cpu.int8: {basis: measured, range: [0.78, 1.28], source: 'Fitted to 55 CNNs in the TFLite latencies of Li, Paolieri and Golubchik'}
  cpu.int8.dense: {basis: assumed, range: [0.5, 2], source: 'As `mac`, since convolutions use the same kernel'}
  cpu.int8.parallel: {basis: measured, range: [0.85, 1], source: Fitted to the runs on several cores}
  cpu.int8.dense_parallel: {basis: assumed, range: [0.7, 1], source: As `parallel`}
  cpu.int8.grouped_parallel: {basis: measured, range: [0.85, 1], source: Fitted to the runs on several cores}
  cpu.int8.memory_parallel: {basis: measured, range: [0.85, 1], source: Fitted to the runs on several cores}
  cpu.int8.power: {basis: assumed, range: [0.6, 1.6], source: 'Its top clock step, plus what fp32 kernels add to that on the Pixel 4'}
  cpu.int8.pace: {basis: measured, range: [0.8, 1.25], source: From the models that other phones also ran}
  cpu.int8.error: {basis: measured, range: [1, 1.5], source: Fitted with whole families left out}
  gpu.fp16: {basis: measured, range: [0.81, 1.24], source: 'Fitted to 55 CNNs in the TFLite latencies of Li, Paolieri and Golubchik'}
  gpu.fp16.dense: {basis: assumed, range: [0.5, 2], source: 'As in a language model''s prefill on this GPU, and no slower than `mac`'}
  gpu.fp16.power: {basis: assumed, range: [0.5, 2], source: 'The Pixel 4''s, times a guessed 0.5'}
  gpu.fp16.pace: {basis: measured, range: [0.8, 1.25], source: From the models that other phones also ran}
  gpu.fp16.error: {basis: measured, range: [1, 1.5], source: Fitted with whole families left out}
  loading.cpu: {basis: assumed, range: [0.05, 2.5], source: Fitted to four published loads on three other phones}
  loading.gpu: {basis: assumed, range: [0.4, 2.5], source: 'Fitted to seven loads on a Galaxy S26, and scaled by `compute.mac`'}
  compute.kernel_dense_error: {basis: assumed, range: [1, 1.5], source: 'No transformer was timed here on today''s runtimes, so it covers TFLite 2.15''s times'}
  cpu.int8.dense_error: {basis: assumed, range: [1, 1.5], source: 'No transformer was timed here on today''s runtimes, so it covers TFLite 2.15''s times'}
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
  gpu: {fixed: 4.09 s}
heat: {time_constant: 42.3 s, sustained: 2.83 W, cpu_exponent: 0.54}
language:
  cpu:
    memory_rate: 7.46 GB/s
    mac: 63.4 ps
    wide_mac: 116 ps
    attention: 52.6 ps
    overlap: 100 %
    pass: 910 us
    power: 2.9 W
    heat_share: 69 %
    error: 2.5
  gpu: {memory_rate: 5.95 GB/s, mac: 8.15 ps, pass: 1.75 ms, power: 1.8 W, heat_share: 69 %, error: 2.5}
  memory_share: 55 %
