version: 1
description: 'Apple iPhone 17 Pro (2025), A19 Pro.'
aliases: [A19 Pro]
cpu:
  cores: 6
  active: 133 mW
  steps:
    - {clock: 1597 MHz, power: 200 mW}
    - {clock: 2136 MHz, power: 480 mW}
    - {clock: 2586 MHz, power: 850 mW}
    - {clock: 2946 MHz, power: 1256 mW}
    - {clock: 3242 MHz, power: 1676 mW}
    - {clock: 3687 MHz, power: 2463 mW}
    - {clock: 3998 MHz, power: 3141 mW}
    - {clock: 4075 MHz, power: 3326 mW}
    - {clock: 4260 MHz, power: 3800 mW}
  clusters:
    - {name: A19 performance, cores: 2, clock: 4260 MHz}
    - {name: A19 efficiency, cores: 4, clock: 2600 MHz, slowdown: 3, power: 400 mW}
  int8:
    mac: 3.84 ps
    depthwise: 3.84 ps
    grouped: 151 ps
    dense: 1.31 ps
    weight: 83.6 ps
    output: 134 ps
    parallel: 100 %
    dense_parallel: 0 %
    grouped_parallel: 0 %
    memory_parallel: 32 %
    power: 4.41 W
    pace: 1.12
    error: 2.78
    dense_error: 3.53
    dense_output: 134 ps
compute:
  step: 343 ns
  mac: 572 ps
  value: 859 ps
  sigmoid: 10.3 ns
  convert: 2.58 ns
  print: 343 ns
  parse: 343 ns
  object: 2.18 us
  message: 42.9 us
  message_byte: 343 ps
  http: 172 us
  connect: 172 us
  scaling: 37 %
  kernel_mac: 17.3 ps
  kernel_depthwise: 17.3 ps
  kernel_grouped: 224 ps
  kernel_dense: 2.59 ps
  kernel_weight: 420 ps
  kernel_output: 250 ps
  kernel_parallel: 88 %
  kernel_dense_parallel: 0 %
  kernel_grouped_parallel: 0 %
  kernel_memory_parallel: 66 %
  kernel_power: 4.41 W
  kernel_pace: 0.99
  kernel_error: 1.92
  kernel_dense_error: 2.28
  kernel_dense_output: 250 ps
gpu:
  name: A19 Pro GPU
  fp16:
    mac: 0.597 ps
    depthwise: 0.597 ps
    grouped: 0.989 ps
    dense: 0.597 ps
    weight: 53.2 ps
    output: 73.8 ps
    call: 191 us
    power: 4.52 W
    pace: 0.92
    error: 1.69
    dense_error: 3.53
    dense_output: 73.8 ps
npu:
  name: Neural Engine
  fp16:
    mac: 0.0686 ps
    depthwise: 0.0686 ps
    grouped: 0.0686 ps
    dense: 0.0686 ps
    weight: 19.4 ps
    output: 23 ps
    call: 204 us
    power: 2 W
    pace: 0.87
    error: 1.82
    dense_error: 6.44
    dense_output: 16.4 ps
    streamed: 24 ps
    head: 816 ns
  int8:
    mac: 0.0515 ps
    depthwise: 0.0515 ps
    grouped: 0.0515 ps
    dense: 0.0515 ps
    weight: 14.5 ps
    output: 17.3 ps
    call: 153 us
    power: 2 W
    pace: 0.87
    error: 1.82
    dense_error: 6.44
    dense_output: 12.3 ps
    streamed: 7.16 ps
    head: 612 ns
storage: {rate: 1.6 GB/s, sync: 5 ms}
memory: 12 GB
idle: 35.682 mW
awake: 87.32 mW
wifi: {transmit: 2.079 W, receive: 1.3 W, tail: 190 mW, sleep: 20 mW}
battery:
  capacity: 3998 mAh
  open_circuit: [4.183 V, 4.155 V, 4.127 V, 4.104 V, 4.082 V, 4.063 V, 4.044 V, 4.019 V, 3.994 V, 3.98 V, 3.966
      V, 3.952 V, 3.937 V, 3.922 V, 3.908 V, 3.891 V, 3.874 V, 3.852 V, 3.831 V, 3.821 V, 3.811 V,
    3.803 V, 3.795 V, 3.789 V, 3.783 V, 3.778 V, 3.773 V, 3.77 V, 3.766 V, 3.761 V, 3.756 V, 3.745
      V, 3.734 V, 3.716 V, 3.699 V, 3.686 V, 3.683 V, 3.678 V, 3.636 V, 3.472 V, 3 V]
  resistance: 113 mohm
  cutoff: 3.4 V
sources:
  cpu.cores: {basis: assumed, source: 'Recalled from the maker''s specifications, and not checked'}
  cpu.active: {basis: assumed, range: [0.5, 2], source: As the Pixel 9 Pro}
  cpu.steps: {basis: assumed, range: [0.6, 1.6], source: 'The Pixel 9 Pro''s curve, stretched to this top clock and to a top power that is a guess for this core'}
  compute.step: {basis: assumed, range: [0.25, 4.0], source: 'The Nexus 6''s, times 0.17 by CoreMark: an assumed 54,000 against its assumed 9,274'}
  compute.mac: {basis: assumed, range: [0.33, 3.0], source: 'The Nexus 6''s, times 0.17 by CoreMark: an assumed 54,000 against its assumed 9,274'}
  compute.value: {basis: assumed, range: [0.33, 3.0], source: 'The Nexus 6''s, times 0.17 by CoreMark: an assumed 54,000 against its assumed 9,274'}
  compute.sigmoid: {basis: assumed, range: [0.33, 3.0], source: 'The Nexus 6''s, times 0.17 by CoreMark: an assumed 54,000 against its assumed 9,274'}
  compute.convert: {basis: assumed, range: [0.33, 3.0], source: 'The Nexus 6''s, times 0.17 by CoreMark: an assumed 54,000 against its assumed 9,274'}
  compute.print: {basis: assumed, range: [0.25, 4.0], source: 'The Nexus 6''s, times 0.17 by CoreMark: an assumed 54,000 against its assumed 9,274'}
  compute.parse: {basis: assumed, range: [0.25, 4.0], source: 'The Nexus 6''s, times 0.17 by CoreMark: an assumed 54,000 against its assumed 9,274'}
  compute.object: {basis: assumed, range: [0.1, 1.5], source: 'The Nexus 6''s, times 0.17 by CoreMark: an assumed 54,000 against its assumed 9,274'}
  compute.message: {basis: assumed, range: [0.25, 4.0], source: 'The Nexus 6''s, times 0.17 by CoreMark: an assumed 54,000 against its assumed 9,274'}
  compute.message_byte: {basis: assumed, range: [0.25, 4.0], source: 'The Nexus 6''s, times 0.17 by CoreMark: an assumed 54,000 against its assumed 9,274'}
  compute.http: {basis: assumed, range: [0.25, 4.0], source: 'The Nexus 6''s, times 0.17 by CoreMark: an assumed 54,000 against its assumed 9,274'}
  compute.connect: {basis: assumed, range: [0.25, 4.0], source: 'The Nexus 6''s, times 0.17 by CoreMark: an assumed 54,000 against its assumed 9,274'}
  compute.scaling: {basis: assumed, source: For plain loops; as the kernels of a Snapdragon 855+ in ncnn's table, range: [0.5, 2.5]}
  storage.rate: {basis: assumed, range: [0.33, 2], source: Typical of its kind of flash}
  storage.sync: {basis: assumed, range: [0.2, 5], source: An SQLite commit with its journal and folder synced}
  memory: {basis: assumed, range: [0.67, 1.5], source: 'Recalled from the maker''s specifications, and not checked'}
  idle: {basis: assumed, range: [0.4, 2.5], source: As the Pixel 9 Pro}
  awake: {basis: assumed, range: [0.4, 2.5], source: As the Pixel 9 Pro}
  wifi.transmit: {basis: assumed, range: [0.4, 2.5], source: As the Pixel 9 Pro}
  wifi.receive: {basis: assumed, range: [0.15, 2], source: As the Pixel 8}
  wifi.tail: {basis: assumed, range: [0.4, 2], source: As the Pixel 8}
  wifi.sleep: {basis: assumed, range: [0.18, 1.9], source: AT&T ARO's Wi-Fi standby power}
  battery.capacity: {basis: assumed, range: [0.9, 1.1], source: 'Recalled from the maker''s specifications, and not checked'}
  battery: {basis: assumed, source: 'The curve, resistance and cut-off of Qualcomm''s 3,000 mAh reference cell'}
  cpu.clusters: {basis: assumed, range: [0.9, 1.1], source: 'Recalled from the maker''s specifications, and not checked'}
  cpu.clusters.1.slowdown: {basis: assumed, range: [0.7, 1.4], source: 'By vector width and clock, and by the Pixel 4''s small cores'}
  cpu.clusters.1.power: {basis: assumed, range: [0.5, 2], source: Near freqbench's for such cores in Pixels}
  compute.kernel_mac: {basis: assumed, range: [0.52, 1.92], source: 'That of pixel6 cpu fp32, times 0.48: a guess from the chips'' generations'}
  compute.kernel_depthwise: {basis: assumed, range: [0.52, 1.92], source: 'That of pixel6 cpu fp32, times 0.48: a guess from the chips'' generations'}
  compute.kernel_grouped: {basis: assumed, range: [0.52, 1.92], source: 'That of pixel6 cpu fp32, times 0.48: a guess from the chips'' generations'}
  compute.kernel_dense: {basis: measured, range: [0.5, 2], source: Fitted to 3 transformers in React Native ExecuTorch's latencies}
  compute.kernel_weight: {basis: assumed, range: [0.52, 1.92], source: 'That of pixel6 cpu fp32, times 0.48: a guess from the chips'' generations'}
  compute.kernel_output: {basis: assumed, range: [0.52, 1.92], source: 'That of pixel6 cpu fp32, times 0.48: a guess from the chips'' generations'}
  compute.kernel_parallel: {basis: assumed, range: [0.7, 1], source: As pixel6 cpu fp32}
  compute.kernel_dense_parallel: {basis: assumed, range: [1, 1], source: Its cores share one SME unit}
  compute.kernel_grouped_parallel: {basis: assumed, range: [0.7, 1], source: As pixel6 cpu fp32}
  compute.kernel_memory_parallel: {basis: assumed, range: [0.7, 1], source: As pixel6 cpu fp32}
  compute.kernel_power: {basis: assumed, range: [0.6, 1.6], source: 'Its top clock step, plus what fp32 kernels add to that on the Pixel 4'}
  compute.kernel_pace: {basis: assumed, range: [0.8, 1.25], source: As pixel6 cpu fp32}
  compute.kernel_error: {basis: assumed, range: [1, 1.5], source: 'That of pixel6 cpu fp32, widened'}
  cpu.int8: {basis: assumed, range: [0.36, 2.78], source: 'That of pixel6 cpu int8, times 0.48: a guess from the chips'' generations'}
  cpu.int8.parallel: {basis: assumed, range: [0.7, 1], source: As pixel6 cpu int8}
  cpu.int8.dense_parallel: {basis: assumed, range: [1, 1], source: Its cores share one SME unit}
  cpu.int8.grouped_parallel: {basis: assumed, range: [0.7, 1], source: As pixel6 cpu int8}
  cpu.int8.memory_parallel: {basis: assumed, range: [0.7, 1], source: As pixel6 cpu int8}
  cpu.int8.power: {basis: assumed, range: [0.6, 1.6], source: 'Its top clock step, plus what fp32 kernels add to that on the Pixel 4'}
  cpu.int8.pace: {basis: assumed, range: [0.8, 1.25], source: As pixel6 cpu int8}
  cpu.int8.error: {basis: assumed, range: [1, 1.5], source: 'That of pixel6 cpu int8, widened'}
  gpu.fp16: {basis: assumed, range: [0.59, 1.69], source: 'That of iphone-xs gpu fp16, times 0.30: a guess from the chips'' generations'}
  gpu.fp16.power: {basis: assumed, range: [0.5, 2], source: 'The Pixel 4''s, times a guessed 1.6'}
  gpu.fp16.pace: {basis: assumed, range: [0.8, 1.25], source: As iphone-xs gpu fp16}
  gpu.fp16.error: {basis: assumed, range: [1, 1.5], source: 'That of iphone-xs gpu fp16, widened'}
  npu.fp16: {basis: assumed, range: [0.55, 1.82], source: 'That of iphone13 npu fp16, times 0.60: a guess from the chips'' generations'}
  npu.fp16.power: {basis: assumed, range: [0.3, 2.5], source: No metered energy of a phone's NPU was found}
  npu.fp16.pace: {basis: assumed, range: [0.8, 1.25], source: As iphone13 npu fp16}
  npu.fp16.error: {basis: assumed, range: [1, 1.5], source: 'That of iphone13 npu fp16, widened'}
  npu.int8: {basis: assumed, range: [0.55, 1.82], source: 'That of iphone13 npu fp16, times 0.45: a guess from the chips'' generations'}
  npu.int8.power: {basis: assumed, range: [0.3, 2.5], source: No metered energy of a phone's NPU was found}
  npu.int8.pace: {basis: assumed, range: [0.8, 1.25], source: As iphone13 npu fp16}
  npu.int8.error: {basis: assumed, range: [1, 1.5], source: 'That of iphone13 npu fp16, widened'}
  loading.cpu: {basis: assumed, range: [0.05, 2.5], source: Fitted to four published loads on three other phones}
  loading.gpu: {basis: assumed, range: [0.4, 2.5], source: 'Fitted to seven loads on a Galaxy S26, and scaled by `compute.mac`'}
  loading.npu: {basis: assumed, range: [0.5, 4], source: Fitted to seven loads of compiled models on a Galaxy S26}
  compute.kernel_dense_error: {basis: measured, range: [1, 1.5], source: Fitted with whole families left out}
  cpu.int8.dense_error: {basis: assumed, range: [1, 1.5], source: 'No transformer was timed here on today''s runtimes, so it covers TFLite 2.15''s times'}
  gpu.fp16.dense_error: {basis: assumed, range: [1, 1.5], source: 'No transformer was timed here on today''s runtimes, so it covers TFLite 2.15''s times'}
  npu.fp16.dense_error: {basis: assumed, range: [1, 1.5], source: 'That of iphone13 npu fp16, widened'}
  npu.int8.dense_error: {basis: assumed, range: [1, 1.5], source: 'That of iphone13 npu fp16, widened'}
  compute.kernel_dense_output: {basis: assumed, range: [0.5, 10], source: As `output`; TFLite 2.15 took far longer}
  cpu.int8.dense: {basis: assumed, range: [0.5, 2], source: 35% of the recalled peak of its SME unit}
  cpu.int8.dense_output: {basis: assumed, range: [0.5, 10], source: As `output`; TFLite 2.15 took far longer}
  gpu.fp16.dense: {basis: assumed, range: [0.5, 2], source: 'As in a language model''s prefill on this GPU, and no slower than `mac`'}
  gpu.fp16.dense_output: {basis: assumed, range: [0.5, 10], source: As `output`; TFLite 2.15 took far longer}
  npu.fp16.streamed: {basis: assumed, range: [0.5, 2], source: 'Reading at 60% of its recalled bandwidth, less `weight`'}
  npu.int8.streamed: {basis: assumed, range: [0.5, 2], source: 'Reading at 60% of its recalled bandwidth, less `weight`'}
  heat.time_constant: {basis: measured, range: [0.4, 1.5], source: 'From when two runs of language models, begun cool, slowed down'}
  heat.sustained: {basis: assumed, range: [0.7, 1.6], source: Four runs kept 63% of their speed; that share of its GPU's assumed power}
  heat.cpu_exponent: {basis: assumed, range: [0.8, 2], source: 'From its clock steps, on four threads; no CPU was timed while hot'}
  battery.resistance: {basis: assumed, range: [0.5, 2], source: 'Borrowed from Qualcomm''s 3,000 mAh reference cell'}
  language.cpu: {basis: assumed, range: [0.4, 2.5], source: 'As on the timed phones: 50% of its recalled bandwidth, and 41% of the speed of its int8 convolutions on four cores'}
  language.cpu.error: {basis: assumed, range: [1, 1.5], source: At least the p90 with whole phones left out}
  language.cpu.wide_mac: {basis: assumed, range: [0.3, 2], source: As much slower than `mac` as its fp32 convolutions are than its int8 ones}
  language.cpu.attention: {basis: assumed, range: [0.3, 2], source: 'The cache is not quantised, so as `wide_mac`'}
  language.cpu.overlap: {basis: assumed, range: [0.5, 1], source: Timed CPUs read 16-bit weights as fast as 4-bit}
  language.cpu.power: {basis: assumed, range: [0.5, 1.5], source: 'Known only roughly: that of its four cores in convolutions, plus memory as on the iPhone 17 Pro'}
  language.cpu.heat_share: {basis: assumed, range: [0.7, 1.4], source: 'So that it sustains 4.1 W, as the iPhone 17 Pro''s gauge showed'}
  language.gpu: {basis: measured, range: [0.67, 1.5], source: Fitted to models of 3 sizes in apple-silicon-llm-bench}
  language.gpu.error: {basis: measured, range: [1, 1.5], source: 'The p90 with whole models left out, or more if few'}
  language.gpu.mac: {basis: assumed, range: [0.4, 2.5], source: 'No prefill was timed here, so it leans on other phones'' share of a recalled peak'}
  language.gpu.power: {basis: assumed, range: [0.65, 1.4], source: 'Known only roughly: one 5% step of its battery''s gauge when throttled, over the speed that it kept'}
  language.gpu.heat_share: {basis: assumed, range: [0.7, 1.4], source: 'So that it sustains 4.1 W, as the iPhone 17 Pro''s gauge showed'}
  language.npu: {basis: measured, range: [0.44, 2.29], source: Fitted to models of 1 size in apple-silicon-llm-bench}
  language.npu.error: {basis: measured, range: [1, 1.5], source: 'The p90 with whole models left out, or more if few'}
  language.npu.mac: {basis: assumed, range: [0.4, 2.5], source: 'No prefill was timed here, so it leans on other phones'' share of a recalled peak'}
  language.npu.chunk: {basis: assumed, range: [0.5, 4], source: As in Qualcomm AI Hub's compiled models}
  language.npu.power: {basis: assumed, range: [0.65, 1.4], source: 'Known only roughly: one 5% step of its battery''s gauge when throttled, over the speed that it kept'}
  language.npu.heat_share: {basis: assumed, range: [0.7, 1.4], source: 'So that it sustains 4.1 W, as the iPhone 17 Pro''s gauge showed'}
  language.memory_share: {basis: assumed, range: [0.7, 1.35], source: A guess at what the system lets one app keep; it ends an app that takes more}
loading:
  cpu:
    fixed: 131 ms
    byte: 1.25 ns
  gpu: {fixed: 947 ms}
  npu: {fixed: 109 ms, byte: 326 ps}
heat: {time_constant: 42.3 s, sustained: 2.83 W, cpu_exponent: 0.35}
language:
  cpu:
    memory_rate: 38.4 GB/s
    mac: 3.52 ps
    wide_mac: 15.9 ps
    attention: 12.3 ps
    overlap: 100 %
    pass: 910 us
    power: 8.1 W
    heat_share: 69 %
    error: 2.5
  gpu: {memory_rate: 68.7 GB/s, mac: 0.617 ps, pass: 816 us, power: 6.6 W, heat_share: 69 %, error: 1.5}
  npu: {memory_rate: 63.3 GB/s, mac: 0.158 ps, chunk: 128, pass: 620 us, power: 6.6 W, heat_share: 69 %, error: 2.29}
  memory_share: 60 %
