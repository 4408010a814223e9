version: 1
description: 'Google Pixel 5 (2020), Snapdragon 765G.'
aliases: [Snapdragon 765G, SM7250]
cpu:
  cores: 8
  active: 171 mW
  steps:
    - {clock: 806.4 MHz, power: 93 mW}
    - {clock: 1094.4 MHz, power: 147 mW}
    - {clock: 1401.6 MHz, power: 226 mW}
    - {clock: 1766.4 MHz, power: 356 mW}
    - {clock: 1996.8 MHz, power: 463 mW}
    - {clock: 2188.8 MHz, power: 569 mW}
    - {clock: 2304 MHz, power: 641 mW}
    - {clock: 2400 MHz, power: 706 mW}
  clusters:
    - {name: Cortex-A76, cores: 1, clock: 2400 MHz}
    - {name: Cortex-A76, cores: 1, clock: 2208 MHz, slowdown: 1.09, power: 560 mW}
    - {name: Cortex-A55, cores: 6, clock: 1804.8 MHz, slowdown: 3.4, power: 150 mW}
  int8:
    mac: 15.5 ps
    depthwise: 172 ps
    grouped: 876 ps
    dense: 15.5 ps
    weight: 852 ps
    output: 1.47 ns
    parallel: 100 %
    dense_parallel: 100 %
    grouped_parallel: 0 %
    memory_parallel: 32 %
    power: 1.22 W
    pace: 1.03
    error: 1.66
    dense_error: 3.53
    dense_output: 1.47 ns
compute:
  step: 993 ns
  mac: 1.65 ns
  value: 2.48 ns
  sigmoid: 29.8 ns
  convert: 7.44 ns
  print: 993 ns
  parse: 993 ns
  object: 6.3 us
  message: 124 us
  message_byte: 993 ps
  http: 496 us
  connect: 496 us
  scaling: 37 %
  kernel_mac: 69.7 ps
  kernel_depthwise: 69.7 ps
  kernel_grouped: 902 ps
  kernel_dense: 69.7 ps
  kernel_weight: 1.69 ns
  kernel_output: 1.01 ns
  kernel_parallel: 88 %
  kernel_dense_parallel: 88 %
  kernel_grouped_parallel: 0 %
  kernel_memory_parallel: 66 %
  kernel_power: 1.22 W
  kernel_pace: 0.99
  kernel_error: 1.67
  kernel_dense_error: 3.53
  kernel_dense_output: 1.01 ns
gpu:
  name: Adreno 620
  fp16:
    mac: 13 ps
    depthwise: 13 ps
    grouped: 8.89 ps
    dense: 5.19 ps
    weight: 685 ps
    output: 373 ps
    call: 1.63 ms
    power: 1.69 W
    pace: 0.98
    error: 1.8
    dense_error: 3.53
    dense_output: 373 ps
npu:
  name: Hexagon 696
  int8:
    mac: 1.42 ps
    depthwise: 1.42 ps
    grouped: 1.42 ps
    dense: 1.77 ps
    weight: 302 ps
    output: 192 ps
    call: 1.51 ms
    power: 2 W
    pace: 1.0
    error: 2.08
    dense_error: 2.92
    dense_output: 2.05 ns
    head: 65.1 us
storage: {rate: 600 MB/s, sync: 5 ms}
memory: 8 GB
idle: 21.532 mW
awake: 20.763 mW
wifi: {transmit: 1.2247 W, receive: 436.6 mW, tail: 292.3 mW, sleep: 20 mW}
battery:
  capacity: 4000 mAh
  open_circuit: [4.183 V, 4.155 V, 4.127 V, 4.104 V, 4.082 V, 4.063 V, 4.044 V, 4.019 V, 3.994 V, 3.98 V, 3.966
      V, 3.952 V, 3.937 V, 3.922 V, 3.908 V, 3.891 V, 3.874 V, 3.852 V, 3.831 V, 3.821 V, 3.811 V,
    3.803 V, 3.795 V, 3.789 V, 3.783 V, 3.778 V, 3.773 V, 3.77 V, 3.766 V, 3.761 V, 3.756 V, 3.745
      V, 3.734 V, 3.716 V, 3.699 V, 3.686 V, 3.683 V, 3.678 V, 3.636 V, 3.472 V, 3 V]
  resistance: 113 mohm
  cutoff: 3.4 V
sources:
  cpu.cores: {basis: published, source: Its power profile's cores and clocks}
  cpu.active: {basis: measured, source: 'The constant a of a + b f + c f^3, fitted to freqbench''s power of one core', range: [0.67, 1.5]}
  cpu.steps: {basis: measured, source: 'The rest of that fit: 91.9 f + 35.1 f^3 mW, f in GHz. It is a median 2% off, and 2% under the 895 mW measured at the top clock', range: [0.8, 1.4]}
  compute.step: {basis: assumed, source: 'The Nexus 6''s, times 0.50 by CoreMark: 18,686 in freqbench, against its assumed 9,274', range: [0.25, 4.0]}
  compute.mac: {basis: assumed, source: 'The Nexus 6''s, times 0.50 by CoreMark: 18,686 in freqbench, against its assumed 9,274', range: [0.33, 3.0]}
  compute.value: {basis: assumed, source: 'The Nexus 6''s, times 0.50 by CoreMark: 18,686 in freqbench, against its assumed 9,274', range: [0.33, 3.0]}
  compute.sigmoid: {basis: assumed, source: 'The Nexus 6''s, times 0.50 by CoreMark: 18,686 in freqbench, against its assumed 9,274', range: [0.33, 3.0]}
  compute.convert: {basis: assumed, source: 'The Nexus 6''s, times 0.50 by CoreMark: 18,686 in freqbench, against its assumed 9,274', range: [0.33, 3.0]}
  compute.print: {basis: assumed, source: 'The Nexus 6''s, times 0.50 by CoreMark: 18,686 in freqbench, against its assumed 9,274', range: [0.25, 4.0]}
  compute.parse: {basis: assumed, source: 'The Nexus 6''s, times 0.50 by CoreMark: 18,686 in freqbench, against its assumed 9,274', range: [0.25, 4.0]}
  compute.object: {basis: assumed, source: 'The Nexus 6''s, times 0.50 by CoreMark: 18,686 in freqbench, against its assumed 9,274', range: [0.1, 1.5]}
  compute.message: {basis: assumed, source: 'The Nexus 6''s, times 0.50 by CoreMark: 18,686 in freqbench, against its assumed 9,274', range: [0.25, 4.0]}
  compute.message_byte: {basis: assumed, source: 'The Nexus 6''s, times 0.50 by CoreMark: 18,686 in freqbench, against its assumed 9,274', range: [0.25, 4.0]}
  compute.http: {basis: assumed, source: 'The Nexus 6''s, times 0.50 by CoreMark: 18,686 in freqbench, against its assumed 9,274', range: [0.25, 4.0]}
  compute.connect: {basis: assumed, source: 'The Nexus 6''s, times 0.50 by CoreMark: 18,686 in freqbench, against its assumed 9,274', range: [0.25, 4.0]}
  compute.scaling: {basis: assumed, source: For plain loops; as the kernels of a Snapdragon 855+ in ncnn's table, range: [0.5, 2.5]}
  storage.rate: {basis: assumed, source: Typical of UFS 2.1, range: [0.33, 2.0]}
  storage.sync: {basis: assumed, range: [0.2, 5], source: An SQLite commit with its journal and folder synced}
  memory: {basis: published, source: LineageOS's device wiki}
  idle: {basis: published, source: 'Its power profile''s cpu.suspend: 5.6 mA at 3.845 V', range: [0.67, 1.5]}
  awake: {basis: published, source: 'Its power profile''s cpu.idle: 5.4 mA at 3.845 V', range: [0.67, 1.5]}
  wifi.transmit: {basis: published, source: 'Its power profile''s wifi.controller.tx: 331 mA at 3.7 V', range: [0.67, 1.5]}
  wifi.receive: {basis: published, source: 'Its power profile''s wifi.controller.rx: 118 mA at 3.7 V. The range reaches the Pixel 8''s metered power', range: [0.67, 3.3]}
  wifi.tail: {basis: published, source: 'Its power profile''s wifi.controller.idle: 79 mA at 3.7 V', range: [0.67, 1.5]}
  wifi.sleep: {basis: assumed, source: Not in the profile; AT&T ARO's Wi-Fi standby power, range: [0.18, 1.9]}
  battery.capacity: {basis: published, source: 'Its power profile''s battery.capacity: 4000 mAh'}
  battery: {basis: assumed, source: 'The curve, resistance and cut-off of Qualcomm''s 3,000 mAh reference cell'}
  cpu.clusters: {basis: published, source: Its power profile's cores and clocks}
  cpu.clusters.1.slowdown: {basis: assumed, range: [0.92, 1.4], source: 'By vector width and clock, and by the Pixel 4''s small cores'}
  cpu.clusters.1.power: {basis: assumed, range: [0.5, 2], source: Near freqbench's for such cores in Pixels}
  cpu.clusters.2.slowdown: {basis: assumed, range: [0.7, 1.4], source: 'By vector width and clock, and by the Pixel 4''s small cores'}
  cpu.clusters.2.power: {basis: assumed, range: [0.5, 2], source: Near freqbench's for such cores in Pixels}
  compute.kernel_mac: {basis: assumed, range: [0.6, 1.67], source: 'That of pixel4 cpu fp32, times 1.18: by the clocks of the same core'}
  compute.kernel_depthwise: {basis: assumed, range: [0.6, 1.67], source: 'That of pixel4 cpu fp32, times 1.18: by the clocks of the same core'}
  compute.kernel_grouped: {basis: assumed, range: [0.6, 1.67], source: 'That of pixel4 cpu fp32, times 1.18: by the clocks of the same core'}
  compute.kernel_dense: {basis: assumed, range: [0.5, 2], source: 'As `mac`, since convolutions use the same kernel'}
  compute.kernel_weight: {basis: assumed, range: [0.6, 1.67], source: 'That of pixel4 cpu fp32, times 1.18: by the clocks of the same core'}
  compute.kernel_output: {basis: assumed, range: [0.6, 1.67], source: 'That of pixel4 cpu fp32, times 1.18: by the clocks of the same core'}
  compute.kernel_parallel: {basis: assumed, range: [0.7, 1], source: As pixel4 cpu fp32}
  compute.kernel_dense_parallel: {basis: assumed, range: [0.7, 1], source: As `parallel`}
  compute.kernel_grouped_parallel: {basis: assumed, range: [0.7, 1], source: As pixel4 cpu fp32}
  compute.kernel_memory_parallel: {basis: assumed, range: [0.7, 1], source: As pixel4 cpu fp32}
  compute.kernel_power: {basis: assumed, range: [0.6, 1.6], source: 'Its top clock step, plus what fp32 kernels add to that on the Pixel 4'}
  compute.kernel_pace: {basis: assumed, range: [0.8, 1.25], source: As pixel4 cpu fp32}
  compute.kernel_error: {basis: assumed, range: [1, 1.5], source: 'That of pixel4 cpu fp32, widened'}
  cpu.int8: {basis: assumed, range: [0.6, 1.66], source: 'That of pixel4 cpu int8, times 1.18: by the clocks of the same core'}
  cpu.int8.parallel: {basis: assumed, range: [0.7, 1], source: As pixel4 cpu int8}
  cpu.int8.dense_parallel: {basis: assumed, range: [0.7, 1], source: As `parallel`}
  cpu.int8.grouped_parallel: {basis: assumed, range: [0.7, 1], source: As pixel4 cpu int8}
  cpu.int8.memory_parallel: {basis: assumed, range: [0.7, 1], source: As pixel4 cpu int8}
  cpu.int8.power: {basis: assumed, range: [0.6, 1.6], source: 'Its top clock step, plus what fp32 kernels add to that on the Pixel 4'}
  cpu.int8.pace: {basis: assumed, range: [0.8, 1.25], source: As pixel4 cpu int8}
  cpu.int8.error: {basis: assumed, range: [1, 1.5], source: 'That of pixel4 cpu int8, widened'}
  gpu.fp16: {basis: assumed, range: [0.55, 1.8], source: 'That of pixel4 gpu fp16, times 1.70: a guess from the chips'' generations'}
  gpu.fp16.power: {basis: assumed, range: [0.5, 2], source: 'The Pixel 4''s, times a guessed 0.6'}
  gpu.fp16.pace: {basis: assumed, range: [0.8, 1.25], source: As pixel4 gpu fp16}
  gpu.fp16.error: {basis: assumed, range: [1, 1.5], source: 'That of pixel4 gpu fp16, widened'}
  npu.int8: {basis: assumed, range: [0.48, 2.08], source: 'That of pixel4 dsp int8, times 1.20: a guess from the chips'' generations'}
  npu.int8.power: {basis: assumed, range: [0.3, 2.5], source: No metered energy of a phone's NPU was found}
  npu.int8.pace: {basis: assumed, range: [0.8, 1.25], source: As pixel4 dsp int8}
  npu.int8.error: {basis: assumed, range: [1, 1.5], source: 'That of pixel4 dsp int8, widened'}
  loading.cpu: {basis: assumed, range: [0.05, 2.5], source: Fitted to four published loads on three other phones}
  loading.gpu: {basis: assumed, range: [0.4, 2.5], source: 'Fitted to seven loads on a Galaxy S26, and scaled by `compute.mac`'}
  loading.npu: {basis: assumed, range: [0.5, 4], source: Fitted to seven loads of compiled models on a Galaxy S26}
  compute.kernel_dense_error: {basis: assumed, range: [1, 1.5], source: 'No transformer was timed here on today''s runtimes, so it covers TFLite 2.15''s times'}
  cpu.int8.dense_error: {basis: assumed, range: [1, 1.5], source: 'No transformer was timed here on today''s runtimes, so it covers TFLite 2.15''s times'}
  gpu.fp16.dense_error: {basis: assumed, range: [1, 1.5], source: 'No transformer was timed here on today''s runtimes, so it covers TFLite 2.15''s times'}
  npu.int8.dense_error: {basis: assumed, range: [1, 1.5], source: 'That of pixel4 dsp int8, widened'}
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
  gpu: {fixed: 2.73 s}
  npu: {fixed: 109 ms, byte: 326 ps}
heat: {time_constant: 42.3 s, sustained: 2.83 W, cpu_exponent: 0.54}
language:
  cpu:
    memory_rate: 8.56 GB/s
    mac: 15.1 ps
    wide_mac: 68 ps
    attention: 52.9 ps
    overlap: 100 %
    pass: 910 us
    power: 2.9 W
    heat_share: 69 %
    error: 2.5
  gpu: {memory_rate: 6.83 GB/s, mac: 5.19 ps, pass: 1.75 ms, power: 2.1 W, heat_share: 69 %, error: 2.5}
  memory_share: 55 %
