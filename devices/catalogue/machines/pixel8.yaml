version: 1
description: 'Google Pixel 8 (2023), Tensor G3.'
aliases: [Tensor G3, zuma]
cpu:
  cores: 9
  active: 133 mW
  steps:
    - {clock: 1092 MHz, power: 105 mW}
    - {clock: 1461 MHz, power: 253 mW}
    - {clock: 1769 MHz, power: 447 mW}
    - {clock: 2015 MHz, power: 661 mW}
    - {clock: 2218 MHz, power: 882 mW}
    - {clock: 2522 MHz, power: 1296 mW}
    - {clock: 2735 MHz, power: 1653 mW}
    - {clock: 2787 MHz, power: 1751 mW}
    - {clock: 2914 MHz, power: 2000 mW}
  clusters:
    - {name: Cortex-X3, cores: 1, clock: 2914 MHz}
    - {name: Cortex-A715, cores: 4, clock: 2367 MHz, slowdown: 1.8, power: 700 mW}
    - {name: Cortex-A510, cores: 4, clock: 1704 MHz, slowdown: 6.5, power: 150 mW}
  int8:
    mac: 6.63 ps
    depthwise: 6.63 ps
    grouped: 260 ps
    dense: 6.63 ps
    weight: 145 ps
    output: 231 ps
    parallel: 100 %
    dense_parallel: 100 %
    grouped_parallel: 0 %
    memory_parallel: 32 %
    power: 2.61 W
    pace: 1.12
    error: 2.78
    dense_error: 3.53
    dense_output: 231 ps
compute:
  step: 593 ns
  mac: 988 ps
  value: 1.48 ns
  sigmoid: 17.8 ns
  convert: 4.45 ns
  print: 593 ns
  parse: 593 ns
  object: 3.77 us
  message: 74.1 us
  message_byte: 593 ps
  http: 297 us
  connect: 297 us
  scaling: 37 %
  kernel_mac: 29.9 ps
  kernel_depthwise: 29.9 ps
  kernel_grouped: 387 ps
  kernel_dense: 29.9 ps
  kernel_weight: 727 ps
  kernel_output: 433 ps
  kernel_parallel: 88 %
  kernel_dense_parallel: 88 %
  kernel_grouped_parallel: 0 %
  kernel_memory_parallel: 66 %
  kernel_power: 2.61 W
  kernel_pace: 0.99
  kernel_error: 1.92
  kernel_dense_error: 3.53
  kernel_dense_output: 433 ps
gpu:
  name: Mali-G715
  fp16:
    mac: 2.71 ps
    depthwise: 2.71 ps
    grouped: 2.71 ps
    dense: 1.78 ps
    weight: 139 ps
    output: 509 ps
    call: 6.25 ms
    power: 2.82 W
    pace: 1.06
    error: 2.48
    dense_error: 3.53
    dense_output: 509 ps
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
    error: 1.46
    dense_error: 2.13
    dense_output: 41.2 ps
    head: 5.22 us
storage: {rate: 1.2 GB/s, sync: 5 ms}
memory: 8 GB
idle: 35.682 mW
awake: 87.32 mW
wifi: {transmit: 2.079 W, receive: 1.3 W, tail: 190 mW, sleep: 20 mW}
battery:
  capacity: 4575 mAh
  open_circuit: [4.183 V, 4.155 V, 4.127 V, 4.104 V, 4.082 V, 4.063 V, 4.044 V, 4.019 V, 3.994 V, 3.98 V, 3.966
      V, 3.952 V, 3.937 V, 3.922 V, 3.908 V, 3.891 V, 3.874 V, 3.852 V, 3.831 V, 3.821 V, 3.811 V,
    3.803 V, 3.795 V, 3.789 V, 3.783 V, 3.778 V, 3.773 V, 3.77 V, 3.766 V, 3.761 V, 3.756 V, 3.745
      V, 3.734 V, 3.716 V, 3.699 V, 3.686 V, 3.683 V, 3.678 V, 3.636 V, 3.472 V, 3 V]
  resistance: 113 mohm
  cutoff: 3.4 V
sources:
  cpu.cores: {basis: published, source: LineageOS's device wiki}
  cpu.active: {basis: assumed, range: [0.5, 2], source: As the Pixel 9 Pro}
  cpu.steps: {basis: assumed, range: [0.6, 1.6], source: 'The Pixel 9 Pro''s curve, stretched to this top clock and to a top power that is freqbench''s for the Pixel 8 Pro'}
  compute.step: {basis: assumed, range: [0.25, 4.0], source: 'The Nexus 6''s, times 0.30 by CoreMark: an assumed 31,273 against its assumed 9,274'}
  compute.mac: {basis: assumed, range: [0.33, 3.0], source: 'The Nexus 6''s, times 0.30 by CoreMark: an assumed 31,273 against its assumed 9,274'}
  compute.value: {basis: assumed, range: [0.33, 3.0], source: 'The Nexus 6''s, times 0.30 by CoreMark: an assumed 31,273 against its assumed 9,274'}
  compute.sigmoid: {basis: assumed, range: [0.33, 3.0], source: 'The Nexus 6''s, times 0.30 by CoreMark: an assumed 31,273 against its assumed 9,274'}
  compute.convert: {basis: assumed, range: [0.33, 3.0], source: 'The Nexus 6''s, times 0.30 by CoreMark: an assumed 31,273 against its assumed 9,274'}
  compute.print: {basis: assumed, range: [0.25, 4.0], source: 'The Nexus 6''s, times 0.30 by CoreMark: an assumed 31,273 against its assumed 9,274'}
  compute.parse: {basis: assumed, range: [0.25, 4.0], source: 'The Nexus 6''s, times 0.30 by CoreMark: an assumed 31,273 against its assumed 9,274'}
  compute.object: {basis: assumed, range: [0.1, 1.5], source: 'The Nexus 6''s, times 0.30 by CoreMark: an assumed 31,273 against its assumed 9,274'}
  compute.message: {basis: assumed, range: [0.25, 4.0], source: 'The Nexus 6''s, times 0.30 by CoreMark: an assumed 31,273 against its assumed 9,274'}
  compute.message_byte: {basis: assumed, range: [0.25, 4.0], source: 'The Nexus 6''s, times 0.30 by CoreMark: an assumed 31,273 against its assumed 9,274'}
  compute.http: {basis: assumed, range: [0.25, 4.0], source: 'The Nexus 6''s, times 0.30 by CoreMark: an assumed 31,273 against its assumed 9,274'}
  compute.connect: {basis: assumed, range: [0.25, 4.0], source: 'The Nexus 6''s, times 0.30 by CoreMark: an assumed 31,273 against its assumed 9,274'}
  compute.scaling: {basis: assumed, source: For plain loops; as the kernels of a Snapdragon 855+ in ncnn's table, range: [0.5, 2.5]}
  storage.rate: {basis: assumed, range: [0.33, 2], source: Typical of its kind of flash}
  storage.sync: {basis: assumed, range: [0.2, 5], source: An SQLite commit with its journal and folder synced}
  memory: {basis: published, source: LineageOS's device wiki}
  idle: {basis: assumed, range: [0.4, 2.5], source: As the Pixel 9 Pro}
  awake: {basis: assumed, range: [0.4, 2.5], source: As the Pixel 9 Pro}
  wifi.transmit: {basis: assumed, range: [0.4, 2.5], source: As the Pixel 9 Pro}
  wifi.receive: {basis: measured, range: [0.15, 1.5], source: 'Fitted to its Wi-Fi rail in AndroWatts, second-hand'}
  wifi.tail: {basis: measured, range: [0.6, 1.3], source: 'Fitted to its Wi-Fi rail in AndroWatts, second-hand'}
  wifi.sleep: {basis: assumed, range: [0.18, 1.9], source: AT&T ARO's Wi-Fi standby power}
  battery.capacity: {basis: published, source: LineageOS's device wiki}
  battery: {basis: assumed, source: 'The curve, resistance and cut-off of Qualcomm''s 3,000 mAh reference cell'}
  cpu.clusters: {basis: published, source: 'The cores are from LineageOS''s device wiki, and the clocks from freqbench''s Tensor G3'}
  cpu.clusters.1.slowdown: {basis: assumed, range: [0.7, 1.4], source: 'By vector width and clock, and by the Pixel 4''s small cores'}
  cpu.clusters.1.power: {basis: assumed, range: [0.5, 2], source: Near freqbench's for such cores in Pixels}
  cpu.clusters.2.slowdown: {basis: assumed, range: [0.7, 1.4], source: 'By vector width and clock, and by the Pixel 4''s small cores'}
  cpu.clusters.2.power: {basis: assumed, range: [0.5, 2], source: Near freqbench's for such cores in Pixels}
  npu.int8: {basis: measured, range: [0.69, 1.46], source: 'Fitted to 9 CNNs in the latencies in the MobileNetV4 paper, leaning towards galaxy-s24 npu int8'}
  npu.int8.grouped: {basis: assumed, range: [0.5, 2], source: As `mac`}
  npu.int8.dense: {basis: measured, range: [0.5, 2], source: Fitted to 7 transformers in the latencies in the MobileNetV4 paper}
  npu.int8.power: {basis: assumed, range: [0.3, 2.5], source: No metered energy of a phone's NPU was found}
  npu.int8.pace: {basis: measured, range: [0.8, 1.25], source: From the models that other phones also ran}
  npu.int8.error: {basis: measured, range: [1, 1.5], source: Fitted with whole families left out}
  compute.kernel_mac: {basis: assumed, range: [0.52, 1.92], source: 'That of pixel6 cpu fp32, times 0.83: by CoreMark and clock'}
  compute.kernel_depthwise: {basis: assumed, range: [0.52, 1.92], source: 'That of pixel6 cpu fp32, times 0.83: by CoreMark and clock'}
  compute.kernel_grouped: {basis: assumed, range: [0.52, 1.92], source: 'That of pixel6 cpu fp32, times 0.83: by CoreMark and clock'}
  compute.kernel_dense: {basis: assumed, range: [0.5, 2], source: 'As `mac`, since convolutions use the same kernel'}
  compute.kernel_weight: {basis: assumed, range: [0.52, 1.92], source: 'That of pixel6 cpu fp32, times 0.83: by CoreMark and clock'}
  compute.kernel_output: {basis: assumed, range: [0.52, 1.92], source: 'That of pixel6 cpu fp32, times 0.83: by CoreMark and clock'}
  compute.kernel_parallel: {basis: assumed, range: [0.7, 1], source: As pixel6 cpu fp32}
  compute.kernel_dense_parallel: {basis: assumed, range: [0.7, 1], source: As `parallel`}
  compute.kernel_grouped_parallel: {basis: assumed, range: [0.7, 1], source: As pixel6 cpu fp32}
  compute.kernel_memory_parallel: {basis: assumed, range: [0.7, 1], source: As pixel6 cpu fp32}
  compute.kernel_power: {basis: assumed, range: [0.6, 1.6], source: 'Its top clock step, plus what fp32 kernels add to that on the Pixel 4'}
  compute.kernel_pace: {basis: assumed, range: [0.8, 1.25], source: As pixel6 cpu fp32}
  compute.kernel_error: {basis: assumed, range: [1, 1.5], source: 'That of pixel6 cpu fp32, widened'}
  cpu.int8: {basis: assumed, range: [0.36, 2.78], source: 'That of pixel6 cpu int8, times 0.83: by CoreMark and clock'}
  cpu.int8.parallel: {basis: assumed, range: [0.7, 1], source: As pixel6 cpu int8}
  cpu.int8.dense_parallel: {basis: assumed, range: [0.7, 1], source: As `parallel`}
  cpu.int8.grouped_parallel: {basis: assumed, range: [0.7, 1], source: As pixel6 cpu int8}
  cpu.int8.memory_parallel: {basis: assumed, range: [0.7, 1], source: As pixel6 cpu int8}
  cpu.int8.power: {basis: assumed, range: [0.6, 1.6], source: 'Its top clock step, plus what fp32 kernels add to that on the Pixel 4'}
  cpu.int8.pace: {basis: assumed, range: [0.8, 1.25], source: As pixel6 cpu int8}
  cpu.int8.error: {basis: assumed, range: [1, 1.5], source: 'That of pixel6 cpu int8, widened'}
  gpu.fp16: {basis: assumed, range: [0.4, 2.48], source: 'That of pixel7 gpu fp16, times 0.85: a guess from the chips'' generations'}
  gpu.fp16.power: {basis: assumed, range: [0.5, 2], source: 'The Pixel 4''s, times a guessed 1'}
  gpu.fp16.pace: {basis: assumed, range: [0.8, 1.25], source: As pixel7 gpu fp16}
  gpu.fp16.error: {basis: assumed, range: [1, 1.5], source: 'That of pixel7 gpu fp16, widened'}
  loading.cpu: {basis: assumed, range: [0.05, 2.5], source: Fitted to four published loads on three other phones}
  loading.gpu: {basis: assumed, range: [0.4, 2.5], source: 'Fitted to seven loads on a Galaxy S26, and scaled by `compute.mac`'}
  loading.npu: {basis: assumed, range: [0.5, 4], source: Fitted to seven loads of compiled models on a Galaxy S26}
  npu.int8.dense_error: {basis: measured, range: [1, 1.5], source: Fitted with whole families left out}
  compute.kernel_dense_error: {basis: assumed, range: [1, 1.5], source: 'No transformer was timed here on today''s runtimes, so it covers TFLite 2.15''s times'}
  cpu.int8.dense_error: {basis: assumed, range: [1, 1.5], source: 'No transformer was timed here on today''s runtimes, so it covers TFLite 2.15''s times'}
  gpu.fp16.dense_error: {basis: assumed, range: [1, 1.5], source: 'No transformer was timed here on today''s runtimes, so it covers TFLite 2.15''s times'}
  npu.int8.dense_output: {basis: measured, range: [0.5, 2], source: Fitted to 7 transformers in the latencies in the MobileNetV4 paper}
  compute.kernel_dense_output: {basis: assumed, range: [0.5, 10], source: As `output`; TFLite 2.15 took far longer}
  npu.int8.head: {basis: assumed, range: [0.5, 2], source: In proportion to the Galaxy S24's}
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
  gpu: {fixed: 1.64 s}
  npu: {fixed: 109 ms, byte: 326 ps}
heat: {time_constant: 42.3 s, sustained: 2.83 W, cpu_exponent: 0.36}
language:
  cpu:
    memory_rate: 34.2 GB/s
    mac: 6.08 ps
    wide_mac: 27.4 ps
    attention: 21.3 ps
    overlap: 100 %
    pass: 910 us
    power: 7 W
    heat_share: 69 %
    error: 2.5
  gpu: {memory_rate: 27.3 GB/s, mac: 1.78 ps, pass: 1.75 ms, power: 4.6 W, heat_share: 69 %, error: 2.5}
  memory_share: 55 %
