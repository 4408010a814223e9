version: 1
description: 'Google Nexus 6P (2015), Snapdragon 810.'
aliases: [Snapdragon 810, MSM8994]
cpu:
  cores: 8
  steps:
    - {clock: 384 MHz, power: 669.57 mW}
    - {clock: 480 MHz, power: 734.16 mW}
    - {clock: 633.6 MHz, power: 842.98 mW}
    - {clock: 768 MHz, power: 930.72 mW}
    - {clock: 864 MHz, power: 1.0438 W}
    - {clock: 960 MHz, power: 1.1511 W}
    - {clock: 1248 MHz, power: 1.4358 W}
    - {clock: 1344 MHz, power: 1.573 W}
    - {clock: 1440 MHz, power: 1.678 W}
    - {clock: 1536 MHz, power: 1.7955 W}
    - {clock: 1632 MHz, power: 1.981 W}
    - {clock: 1728 MHz, power: 2.1676 W}
    - {clock: 1824 MHz, power: 2.3667 W}
    - {clock: 1958.4 MHz, power: 2.698 W}
  clusters:
    - {name: Cortex-A57, cores: 4, clock: 1958.4 MHz}
    - {name: Cortex-A53, cores: 4, clock: 1555.2 MHz, slowdown: 2.2, power: 450 mW}
  int8:
    mac: 139 ps
    depthwise: 542 ps
    grouped: 2.35 ns
    dense: 139 ps
    weight: 3.72 ns
    output: 5.3 ns
    parallel: 100 %
    dense_parallel: 100 %
    grouped_parallel: 0 %
    memory_parallel: 38 %
    power: 3.18 W
    pace: 1.01
    error: 1.62
    dense_error: 3.53
    dense_output: 5.3 ns
compute:
  step: 1.89 us
  mac: 3.16 ns
  value: 4.74 ns
  sigmoid: 56.8 ns
  convert: 14.2 ns
  print: 1.89 us
  parse: 1.89 us
  object: 12 us
  message: 237 us
  message_byte: 1.89 ns
  http: 947 us
  connect: 947 us
  scaling: 23 %
  kernel_mac: 196 ps
  kernel_depthwise: 451 ps
  kernel_grouped: 2.03 ns
  kernel_dense: 196 ps
  kernel_weight: 4.97 ns
  kernel_output: 4.28 ns
  kernel_parallel: 94 %
  kernel_dense_parallel: 94 %
  kernel_grouped_parallel: 0 %
  kernel_memory_parallel: 53 %
  kernel_power: 3.18 W
  kernel_pace: 0.99
  kernel_error: 1.66
  kernel_dense_error: 3.53
  kernel_dense_output: 4.28 ns
gpu:
  name: Adreno 430
  fp16:
    mac: 31.3 ps
    depthwise: 31.3 ps
    grouped: 34.4 ps
    dense: 14.3 ps
    weight: 644 ps
    output: 1.01 ns
    call: 2.8 ms
    power: 2.82 W
    pace: 1.03
    error: 1.58
    dense_error: 3.53
    dense_output: 1.01 ns
storage: {rate: 100 MB/s, sync: 15 ms}
memory: 3 GB
idle: 21.405 mW
awake: 0.096125 mW
wifi: {transmit: 377 mW, receive: 377 mW, tail: 377 mW, sleep: 81.581 mW}
battery:
  capacity: 3450 mAh
  open_circuit: [4.183 V, 4.155 V, 4.127 V, 4.104 V, 4.082 V, 4.063 V, 4.044 V, 4.019 V, 3.994 V, 3.98 V, 3.966
      V, 3.952 V, 3.937 V, 3.922 V, 3.908 V, 3.891 V, 3.874 V, 3.852 V, 3.831 V, 3.821 V, 3.811 V,
    3.803 V, 3.795 V, 3.789 V, 3.783 V, 3.778 V, 3.773 V, 3.77 V, 3.766 V, 3.761 V, 3.756 V, 3.745
      V, 3.734 V, 3.716 V, 3.699 V, 3.686 V, 3.683 V, 3.678 V, 3.636 V, 3.472 V, 3 V]
  resistance: 113 mohm
  cutoff: 3.4 V
sources:
  cpu.cores: {basis: published, source: Its power profile's cores and clocks}
  cpu.steps: {basis: published, source: 'Its power profile''s cpu.active.cluster1: 174.141 to 701.696 mA at 3.845 V', range: [0.67, 1.5]}
  compute.step: {basis: assumed, source: 'The Nexus 6''s, times 0.95 by CoreMark: an assumed 9,792 (5 for each MHz), against its assumed 9,274', range: [0.25, 4.0]}
  compute.mac: {basis: assumed, source: 'The Nexus 6''s, times 0.95 by CoreMark: an assumed 9,792 (5 for each MHz), against its assumed 9,274', range: [0.33, 3.0]}
  compute.value: {basis: assumed, source: 'The Nexus 6''s, times 0.95 by CoreMark: an assumed 9,792 (5 for each MHz), against its assumed 9,274', range: [0.33, 3.0]}
  compute.sigmoid: {basis: assumed, source: 'The Nexus 6''s, times 0.95 by CoreMark: an assumed 9,792 (5 for each MHz), against its assumed 9,274', range: [0.33, 3.0]}
  compute.convert: {basis: assumed, source: 'The Nexus 6''s, times 0.95 by CoreMark: an assumed 9,792 (5 for each MHz), against its assumed 9,274', range: [0.33, 3.0]}
  compute.print: {basis: assumed, source: 'The Nexus 6''s, times 0.95 by CoreMark: an assumed 9,792 (5 for each MHz), against its assumed 9,274', range: [0.25, 4.0]}
  compute.parse: {basis: assumed, source: 'The Nexus 6''s, times 0.95 by CoreMark: an assumed 9,792 (5 for each MHz), against its assumed 9,274', range: [0.25, 4.0]}
  compute.object: {basis: assumed, source: 'The Nexus 6''s, times 0.95 by CoreMark: an assumed 9,792 (5 for each MHz), against its assumed 9,274', range: [0.1, 1.5]}
  compute.message: {basis: assumed, source: 'The Nexus 6''s, times 0.95 by CoreMark: an assumed 9,792 (5 for each MHz), against its assumed 9,274', range: [0.25, 4.0]}
  compute.message_byte: {basis: assumed, source: 'The Nexus 6''s, times 0.95 by CoreMark: an assumed 9,792 (5 for each MHz), against its assumed 9,274', range: [0.25, 4.0]}
  compute.http: {basis: assumed, source: 'The Nexus 6''s, times 0.95 by CoreMark: an assumed 9,792 (5 for each MHz), against its assumed 9,274', range: [0.25, 4.0]}
  compute.connect: {basis: assumed, source: 'The Nexus 6''s, times 0.95 by CoreMark: an assumed 9,792 (5 for each MHz), against its assumed 9,274', range: [0.25, 4.0]}
  compute.scaling: {basis: assumed, source: For plain loops; as the kernels of a Snapdragon 810 in ncnn's table, range: [0.5, 2.5]}
  storage.rate: {basis: assumed, source: Typical of encrypted eMMC 5.0, range: [0.33, 2.0]}
  storage.sync: {basis: assumed, range: [0.2, 5], source: An SQLite commit with its journal and folder synced}
  memory: {basis: published, source: LineageOS's device wiki}
  idle: {basis: published, source: 'Its power profile''s cpu.idle: 5.567 mA at 3.845 V', range: [0.67, 1.5]}
  awake: {basis: published, source: 'Its power profile''s cpu.awake: 0.025 mA at 3.845 V. Other phones have 1 to 30 mA', range: [1.0, 300.0]}
  wifi.transmit: {basis: published, source: 'Its power profile''s wifi.active: 98.0499 mA at 3.845 V. Profiles that give transmitting apart have about 450 mA', range: [0.67, 4.5]}
  wifi.receive: {basis: published, source: 'Its power profile''s wifi.active: 98.0499 mA at 3.845 V', range: [0.67, 2.3]}
  wifi.tail: {basis: assumed, source: 'The profile has no listening current; as wifi.active: 98.0499 mA at 3.845 V', range: [0.1, 1.0]}
  wifi.sleep: {basis: published, source: 'Its power profile''s wifi.on: 21.2173 mA at 3.845 V. That is high for a sleeping radio', range: [0.05, 1.0]}
  battery.capacity: {basis: published, source: 'Its power profile''s battery.capacity: 3450 mAh'}
  battery: {basis: assumed, source: 'The curve, resistance and cut-off of Qualcomm''s 3,000 mAh reference cell'}
  cpu.clusters: {basis: published, source: Its power profile's cores and clocks}
  cpu.clusters.1.slowdown: {basis: assumed, range: [0.7, 1.4], source: 'By vector width and clock, and by the Pixel 4''s small cores'}
  cpu.clusters.1.power: {basis: assumed, range: [0.5, 2], source: Near freqbench's for such cores in Pixels}
  compute.kernel_mac: {basis: assumed, range: [0.6, 1.66], source: 'That of mi8se cpu fp32, times 1.50: a guess from the chips'' generations'}
  compute.kernel_depthwise: {basis: assumed, range: [0.6, 1.66], source: 'That of mi8se cpu fp32, times 1.50: a guess from the chips'' generations'}
  compute.kernel_grouped: {basis: assumed, range: [0.6, 1.66], source: 'That of mi8se cpu fp32, times 1.50: a guess from the chips'' generations'}
  compute.kernel_dense: {basis: assumed, range: [0.5, 2], source: 'As `mac`, since convolutions use the same kernel'}
  compute.kernel_weight: {basis: assumed, range: [0.6, 1.66], source: 'That of mi8se cpu fp32, times 1.50: a guess from the chips'' generations'}
  compute.kernel_output: {basis: assumed, range: [0.6, 1.66], source: 'That of mi8se cpu fp32, times 1.50: a guess from the chips'' generations'}
  compute.kernel_parallel: {basis: assumed, range: [0.7, 1], source: As mi8se cpu fp32}
  compute.kernel_dense_parallel: {basis: assumed, range: [0.7, 1], source: As `parallel`}
  compute.kernel_grouped_parallel: {basis: assumed, range: [0.7, 1], source: As mi8se cpu fp32}
  compute.kernel_memory_parallel: {basis: assumed, range: [0.7, 1], source: As mi8se cpu fp32}
  compute.kernel_power: {basis: assumed, range: [0.6, 1.6], source: 'Its top clock step, plus what fp32 kernels add to that on the Pixel 4'}
  compute.kernel_pace: {basis: assumed, range: [0.8, 1.25], source: As mi8se cpu fp32}
  compute.kernel_error: {basis: assumed, range: [1, 1.5], source: 'That of mi8se cpu fp32, widened'}
  cpu.int8: {basis: assumed, range: [0.62, 1.62], source: 'That of galaxy-a03s cpu int8, times 0.90: a guess from the chips'' generations'}
  cpu.int8.parallel: {basis: assumed, range: [0.7, 1], source: As galaxy-a03s cpu int8}
  cpu.int8.dense_parallel: {basis: assumed, range: [0.7, 1], source: As `parallel`}
  cpu.int8.grouped_parallel: {basis: assumed, range: [0.7, 1], source: As galaxy-a03s cpu int8}
  cpu.int8.memory_parallel: {basis: assumed, range: [0.7, 1], source: As galaxy-a03s cpu int8}
  cpu.int8.power: {basis: assumed, range: [0.6, 1.6], source: 'Its top clock step, plus what fp32 kernels add to that on the Pixel 4'}
  cpu.int8.pace: {basis: assumed, range: [0.8, 1.25], source: As galaxy-a03s cpu int8}
  cpu.int8.error: {basis: assumed, range: [1, 1.5], source: 'That of galaxy-a03s cpu int8, widened'}
  gpu.fp16: {basis: assumed, range: [0.63, 1.58], source: 'That of mi8se gpu fp16, times 1.30: a guess from the chips'' generations'}
  gpu.fp16.power: {basis: assumed, range: [0.5, 2], source: 'The Pixel 4''s, times a guessed 1'}
  gpu.fp16.pace: {basis: assumed, range: [0.8, 1.25], source: As mi8se gpu fp16}
  gpu.fp16.error: {basis: assumed, range: [1, 1.5], source: 'That of mi8se gpu fp16, widened'}
  loading.cpu: {basis: assumed, range: [0.05, 2.5], source: Fitted to four published loads on three other phones}
  loading.gpu: {basis: assumed, range: [0.4, 2.5], source: 'Fitted to seven loads on a Galaxy S26, and scaled by `compute.mac`'}
  compute.kernel_dense_error: {basis: assumed, range: [1, 1.5], source: 'No transformer was timed here on today''s runtimes, so it covers TFLite 2.15''s times'}
  cpu.int8.dense_error: {basis: assumed, range: [1, 1.5], source: 'No transformer was timed here on today''s runtimes, so it covers TFLite 2.15''s times'}
  gpu.fp16.dense_error: {basis: assumed, range: [1, 1.5], source: 'No transformer was timed here on today''s runtimes, so it covers TFLite 2.15''s times'}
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
  gpu: {fixed: 5.23 s}
heat: {time_constant: 42.3 s, sustained: 2.83 W, cpu_exponent: 0.88}
language:
  cpu:
    memory_rate: 12.8 GB/s
    mac: 84.9 ps
    wide_mac: 120 ps
    attention: 34.8 ps
    overlap: 100 %
    pass: 910 us
    power: 6.7 W
    heat_share: 69 %
    error: 2.5
  gpu: {memory_rate: 10.2 GB/s, mac: 14.3 ps, pass: 1.75 ms, power: 3.5 W, heat_share: 69 %, error: 2.5}
  memory_share: 55 %
