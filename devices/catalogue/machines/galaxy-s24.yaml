version: 1
description: 'Samsung Galaxy S24 (2024), Snapdragon 8 Gen 3.'
aliases: [Snapdragon 8 Gen 3, SM8650, pineapple, SM-S921U, SM-S921U1, SM-S921W, SM-S9210]
cpu:
  cores: 8
  active: 133 mW
  steps:
    - {clock: 1271 MHz, power: 147 mW}
    - {clock: 1700 MHz, power: 354 mW}
    - {clock: 2058 MHz, power: 626 mW}
    - {clock: 2344 MHz, power: 926 mW}
    - {clock: 2580 MHz, power: 1235 mW}
    - {clock: 2934 MHz, power: 1815 mW}
    - {clock: 3181 MHz, power: 2314 mW}
    - {clock: 3243 MHz, power: 2451 mW}
    - {clock: 3390 MHz, power: 2800 mW}
  clusters:
    - {name: Cortex-X4, cores: 1, clock: 3390 MHz}
    - {name: Cortex-A720, cores: 3, clock: 3100 MHz, slowdown: 1.55, power: 1200 mW}
    - {name: Cortex-A720, cores: 2, clock: 2900 MHz, slowdown: 1.65, power: 1000 mW}
    - {name: Cortex-A520, cores: 2, clock: 2200 MHz, slowdown: 5.8, power: 200 mW}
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
    power: 3.41 W
    pace: 1.12
    error: 2.78
    dense_error: 3.53
    dense_output: 201 ps
compute:
  step: 514 ns
  mac: 856 ps
  value: 1.28 ns
  sigmoid: 15.4 ns
  convert: 3.85 ns
  print: 514 ns
  parse: 514 ns
  object: 3.26 us
  message: 64.2 us
  message_byte: 514 ps
  http: 257 us
  connect: 257 us
  scaling: 37 %
  kernel_mac: 25.9 ps
  kernel_depthwise: 25.9 ps
  kernel_grouped: 336 ps
  kernel_dense: 28.2 ps
  kernel_weight: 631 ps
  kernel_output: 375 ps
  kernel_parallel: 88 %
  kernel_dense_parallel: 88 %
  kernel_grouped_parallel: 0 %
  kernel_memory_parallel: 66 %
  kernel_power: 3.41 W
  kernel_pace: 0.99
  kernel_error: 1.92
  kernel_dense_error: 3.65
  kernel_dense_output: 375 ps
gpu:
  name: Adreno 750
  fp16:
    mac: 2.3 ps
    depthwise: 2.3 ps
    grouped: 1.57 ps
    dense: 0.712 ps
    weight: 121 ps
    output: 65.8 ps
    call: 287 us
    power: 4.23 W
    pace: 0.98
    error: 1.8
    dense_error: 3.53
    dense_output: 65.8 ps
npu:
  name: Hexagon
  fp16:
    mac: 0.109 ps
    depthwise: 0.109 ps
    grouped: 0.109 ps
    dense: 0.109 ps
    weight: 17.5 ps
    output: 32.7 ps
    call: 404 us
    power: 2 W
    pace: 1.0
    error: 1.53
    dense_error: 2.32
    dense_output: 92 ps
    streamed: 32.1 ps
    head: 1.2 us
  int8:
    mac: 0.0417 ps
    depthwise: 0.0417 ps
    grouped: 0.0417 ps
    dense: 0.0519 ps
    weight: 9.04 ps
    output: 6.79 ps
    call: 212 us
    power: 2 W
    pace: 0.97
    error: 2.33
    dense_error: 3.55
    dense_output: 60.1 ps
    streamed: 12.7 ps
    head: 1.91 us
storage: {rate: 2.5 GB/s, sync: 5 ms}
memory: 8 GB
idle: 35.682 mW
awake: 87.32 mW
wifi: {transmit: 2.079 W, receive: 1.3 W, tail: 190 mW, sleep: 20 mW}
battery:
  capacity: 4000 mAh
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
  compute.step: {basis: assumed, range: [0.25, 4.0], source: 'The Nexus 6''s, times 0.26 by CoreMark: an assumed 36,100 against its assumed 9,274'}
  compute.mac: {basis: assumed, range: [0.33, 3.0], source: 'The Nexus 6''s, times 0.26 by CoreMark: an assumed 36,100 against its assumed 9,274'}
  compute.value: {basis: assumed, range: [0.33, 3.0], source: 'The Nexus 6''s, times 0.26 by CoreMark: an assumed 36,100 against its assumed 9,274'}
  compute.sigmoid: {basis: assumed, range: [0.33, 3.0], source: 'The Nexus 6''s, times 0.26 by CoreMark: an assumed 36,100 against its assumed 9,274'}
  compute.convert: {basis: assumed, range: [0.33, 3.0], source: 'The Nexus 6''s, times 0.26 by CoreMark: an assumed 36,100 against its assumed 9,274'}
  compute.print: {basis: assumed, range: [0.25, 4.0], source: 'The Nexus 6''s, times 0.26 by CoreMark: an assumed 36,100 against its assumed 9,274'}
  compute.parse: {basis: assumed, range: [0.25, 4.0], source: 'The Nexus 6''s, times 0.26 by CoreMark: an assumed 36,100 against its assumed 9,274'}
  compute.object: {basis: assumed, range: [0.1, 1.5], source: 'The Nexus 6''s, times 0.26 by CoreMark: an assumed 36,100 against its assumed 9,274'}
  compute.message: {basis: assumed, range: [0.25, 4.0], source: 'The Nexus 6''s, times 0.26 by CoreMark: an assumed 36,100 against its assumed 9,274'}
  compute.message_byte: {basis: assumed, range: [0.25, 4.0], source: 'The Nexus 6''s, times 0.26 by CoreMark: an assumed 36,100 against its assumed 9,274'}
  compute.http: {basis: assumed, range: [0.25, 4.0], source: 'The Nexus 6''s, times 0.26 by CoreMark: an assumed 36,100 against its assumed 9,274'}
  compute.connect: {basis: assumed, range: [0.25, 4.0], source: 'The Nexus 6''s, times 0.26 by CoreMark: an assumed 36,100 against its assumed 9,274'}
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
  cpu.clusters.2.slowdown: {basis: assumed, range: [0.7, 1.4], source: 'By vector width and clock, and by the Pixel 4''s small cores'}
  cpu.clusters.2.power: {basis: assumed, range: [0.5, 2], source: Near freqbench's for such cores in Pixels}
  cpu.clusters.3.slowdown: {basis: assumed, range: [0.7, 1.4], source: 'By vector width and clock, and by the Pixel 4''s small cores'}
  cpu.clusters.3.power: {basis: assumed, range: [0.5, 2], source: Near freqbench's for such cores in Pixels}
  npu.fp16: {basis: measured, range: [0.65, 1.53], source: Fitted to 13 CNNs in the latencies of Qualcomm AI Hub 0.65}
  npu.fp16.grouped: {basis: assumed, range: [0.5, 2], source: As `mac`}
  npu.fp16.dense: {basis: measured, range: [0.5, 2], source: Fitted to 21 transformers in the latencies of Qualcomm AI Hub 0.65}
  npu.fp16.power: {basis: assumed, range: [0.3, 2.5], source: No metered energy of a phone's NPU was found}
  npu.fp16.pace: {basis: measured, range: [0.8, 1.25], source: From the models that other phones also ran}
  npu.fp16.error: {basis: measured, range: [1, 1.5], source: Fitted with whole families left out}
  npu.int8: {basis: measured, range: [0.43, 2.33], source: 'Fitted to 11 CNNs in the latencies of Qualcomm AI Hub 0.65, leaning towards galaxy-s24 npu fp16'}
  npu.int8.grouped: {basis: assumed, range: [0.43, 2.33], source: As `mac`}
  npu.int8.dense: {basis: measured, range: [0.5, 2], source: Fitted to 3 transformers in the latencies of Qualcomm AI Hub 0.65}
  npu.int8.power: {basis: assumed, range: [0.3, 2.5], source: No metered energy of a phone's NPU was found}
  npu.int8.pace: {basis: measured, range: [0.8, 1.25], source: From the models that other phones also ran}
  npu.int8.error: {basis: measured, range: [1, 1.5], source: Fitted with whole families left out}
  compute.kernel_mac: {basis: assumed, range: [0.52, 1.92], source: 'That of pixel6 cpu fp32, times 0.72: by CoreMark and clock'}
  compute.kernel_depthwise: {basis: assumed, range: [0.52, 1.92], source: 'That of pixel6 cpu fp32, times 0.72: by CoreMark and clock'}
  compute.kernel_grouped: {basis: assumed, range: [0.52, 1.92], source: 'That of pixel6 cpu fp32, times 0.72: by CoreMark and clock'}
  compute.kernel_dense: {basis: measured, range: [0.5, 2], source: Fitted to 3 transformers in React Native ExecuTorch's latencies}
  compute.kernel_weight: {basis: assumed, range: [0.52, 1.92], source: 'That of pixel6 cpu fp32, times 0.72: by CoreMark and clock'}
  compute.kernel_output: {basis: assumed, range: [0.52, 1.92], source: 'That of pixel6 cpu fp32, times 0.72: by CoreMark and clock'}
  compute.kernel_parallel: {basis: assumed, range: [0.7, 1], source: As pixel6 cpu fp32}
  compute.kernel_dense_parallel: {basis: assumed, range: [0.7, 1], source: As `parallel`}
  compute.kernel_grouped_parallel: {basis: assumed, range: [0.7, 1], source: As pixel6 cpu fp32}
  compute.kernel_memory_parallel: {basis: assumed, range: [0.7, 1], source: As pixel6 cpu fp32}
  compute.kernel_power: {basis: assumed, range: [0.6, 1.6], source: 'Its top clock step, plus what fp32 kernels add to that on the Pixel 4'}
  compute.kernel_pace: {basis: assumed, range: [0.8, 1.25], source: As pixel6 cpu fp32}
  compute.kernel_error: {basis: assumed, range: [1, 1.5], source: 'That of pixel6 cpu fp32, widened'}
  cpu.int8: {basis: assumed, range: [0.36, 2.78], source: 'That of pixel6 cpu int8, times 0.72: by CoreMark and clock'}
  cpu.int8.parallel: {basis: assumed, range: [0.7, 1], source: As pixel6 cpu int8}
  cpu.int8.dense_parallel: {basis: assumed, range: [0.7, 1], source: As `parallel`}
  cpu.int8.grouped_parallel: {basis: assumed, range: [0.7, 1], source: As pixel6 cpu int8}
  cpu.int8.memory_parallel: {basis: assumed, range: [0.7, 1], source: As pixel6 cpu int8}
  cpu.int8.power: {basis: assumed, range: [0.6, 1.6], source: 'Its top clock step, plus what fp32 kernels add to that on the Pixel 4'}
  cpu.int8.pace: {basis: assumed, range: [0.8, 1.25], source: As pixel6 cpu int8}
  cpu.int8.error: {basis: assumed, range: [1, 1.5], source: 'That of pixel6 cpu int8, widened'}
  gpu.fp16: {basis: assumed, range: [0.55, 1.8], source: 'That of pixel4 gpu fp16, times 0.30: a guess from the chips'' generations'}
  gpu.fp16.power: {basis: assumed, range: [0.5, 2], source: 'The Pixel 4''s, times a guessed 1.5'}
  gpu.fp16.pace: {basis: assumed, range: [0.8, 1.25], source: As pixel4 gpu fp16}
  gpu.fp16.error: {basis: assumed, range: [1, 1.5], source: 'That of pixel4 gpu fp16, widened'}
  loading.cpu: {basis: assumed, range: [0.05, 2.5], source: Fitted to four published loads on three other phones}
  loading.gpu: {basis: assumed, range: [0.4, 2.5], source: 'Fitted to seven loads on a Galaxy S26, and scaled by `compute.mac`'}
  loading.npu: {basis: assumed, range: [0.5, 4], source: Fitted to seven loads of compiled models on a Galaxy S26}
  npu.fp16.dense_error: {basis: measured, range: [1, 1.5], source: Fitted with whole families left out}
  npu.int8.dense_error: {basis: measured, range: [1, 1.5], source: Fitted with whole families left out}
  compute.kernel_dense_error: {basis: measured, range: [1, 1.5], source: Fitted with whole families left out}
  cpu.int8.dense_error: {basis: assumed, range: [1, 1.5], source: 'No transformer was timed here on today''s runtimes, so it covers TFLite 2.15''s times'}
  gpu.fp16.dense_error: {basis: assumed, range: [1, 1.5], source: 'No transformer was timed here on today''s runtimes, so it covers TFLite 2.15''s times'}
  npu.fp16.dense_output: {basis: measured, range: [0.5, 2], source: Fitted to 21 transformers in the latencies of Qualcomm AI Hub 0.65}
  npu.int8.dense_output: {basis: measured, range: [0.5, 2], source: Fitted to 3 transformers in the latencies of Qualcomm AI Hub 0.65}
  compute.kernel_dense_output: {basis: assumed, range: [0.5, 10], source: As `output`; TFLite 2.15 took far longer}
  npu.fp16.streamed: {basis: measured, range: [0.5, 2], source: Fitted to Whisper's decoders in the latencies of Qualcomm AI Hub 0.65}
  npu.fp16.head: {basis: measured, range: [0.5, 2], source: Fitted to 21 transformers in the latencies of Qualcomm AI Hub 0.65}
  npu.int8.streamed: {basis: assumed, range: [0.5, 2], source: 'Reading at 60% of its recalled bandwidth, less `weight`'}
  npu.int8.head: {basis: measured, range: [0.5, 2], source: Fitted to 3 transformers in the latencies of Qualcomm AI Hub 0.65}
  cpu.int8.dense: {basis: assumed, range: [0.5, 2], source: 'As `mac`, since convolutions use the same kernel'}
  cpu.int8.dense_output: {basis: assumed, range: [0.5, 10], source: As `output`; TFLite 2.15 took far longer}
  gpu.fp16.dense: {basis: assumed, range: [0.5, 2], source: 'As in a language model''s prefill on this GPU, and no slower than `mac`'}
  gpu.fp16.dense_output: {basis: assumed, range: [0.5, 10], source: As `output`; TFLite 2.15 took far longer}
  heat.time_constant: {basis: assumed, range: [0.4, 8], source: 'Borrowed from the iPhone 17 Pro, the only phone that was timed while hot'}
  heat.sustained: {basis: assumed, range: [0.5, 2], source: 'Borrowed from the iPhone 17 Pro, the only phone that was timed while hot'}
  heat.cpu_exponent: {basis: assumed, range: [0.8, 2], source: 'From its clock steps, on four threads; no CPU was timed while hot'}
  battery.resistance: {basis: assumed, range: [0.5, 2], source: 'Borrowed from Qualcomm''s 3,000 mAh reference cell'}
  language.cpu: {basis: measured, range: [0.67, 1.5], source: 'Fitted to models of 4 sizes in ExecuTorch, LiteRT-LM, React Native ExecuTorch'}
  language.cpu.error: {basis: measured, range: [1, 1.5], source: 'The p90 with whole models left out, or more if few'}
  language.cpu.wide_mac: {basis: assumed, range: [0.3, 2], source: As much slower than `mac` as its fp32 convolutions are than its int8 ones}
  language.cpu.attention: {basis: assumed, range: [0.3, 2], source: 'The cache is not quantised, so as `wide_mac`'}
  language.cpu.overlap: {basis: assumed, range: [0.5, 1], source: Timed CPUs read 16-bit weights as fast as 4-bit}
  language.cpu.power: {basis: assumed, range: [0.5, 1.5], source: 'Known only roughly: that of its four cores in convolutions, plus memory as on the iPhone 17 Pro'}
  language.cpu.heat_share: {basis: assumed, range: [0.7, 1.4], source: 'So that it sustains 4.1 W, as the iPhone 17 Pro''s gauge showed'}
  language.gpu: {basis: measured, range: [0.48, 2.07], source: Fitted to models of 1 size in LiteRT-LM}
  language.gpu.error: {basis: measured, range: [1, 1.5], source: 'The p90 with whole models left out, or more if few'}
  language.gpu.power: {basis: assumed, range: [0.5, 1.5], source: 'Known only roughly: that of its GPU in convolutions, plus memory as on the iPhone 17 Pro'}
  language.gpu.heat_share: {basis: assumed, range: [0.7, 1.4], source: 'So that it sustains 4.1 W, as the iPhone 17 Pro''s gauge showed'}
  language.npu: {basis: measured, range: [0.58, 1.73], source: Fitted to models of 2 sizes in Qualcomm AI Hub}
  language.npu.error: {basis: measured, range: [1, 1.5], source: 'The p90 with whole models left out, or more if few'}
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
heat: {time_constant: 42.3 s, sustained: 2.83 W, cpu_exponent: 0.35}
language:
  cpu:
    memory_rate: 46.4 GB/s
    mac: 3.95 ps
    wide_mac: 17.8 ps
    attention: 13.8 ps
    overlap: 100 %
    pass: 4.04 ms
    power: 8.1 W
    heat_share: 69 %
    error: 1.5
  gpu: {memory_rate: 30.1 GB/s, mac: 0.712 ps, pass: 1.75 ms, power: 6.3 W, heat_share: 69 %, error: 2.07}
  npu: {memory_rate: 38 GB/s, mac: 0.148 ps, chunk: 128, pass: 672 us, power: 6.3 W, heat_share: 69 %, error: 1.73}
  memory_share: 55 %
