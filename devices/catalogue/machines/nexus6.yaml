version: 1
description: 'Google Nexus 6 (2014), 4 x Krait 450, running plain Java loops. The phone of the ELM paper.'
aliases: [Snapdragon 805, APQ8084]
cpu:
  cores: 4
  steps:
    - {clock: 300 MHz, power: 273 mW}
    - {clock: 422.4 MHz, power: 319 mW}
    - {clock: 652.8 MHz, power: 373 mW}
    - {clock: 729.6 MHz, power: 408 mW}
    - {clock: 883.2 MHz, power: 442 mW}
    - {clock: 960 MHz, power: 561 mW}
    - {clock: 1036.8 MHz, power: 588 mW}
    - {clock: 1190.4 MHz, power: 642 mW}
    - {clock: 1267.2 MHz, power: 819 mW}
    - {clock: 1497.6 MHz, power: 957 mW}
    - {clock: 1574.4 MHz, power: 1011 mW}
    - {clock: 1728 MHz, power: 1107 mW}
    - {clock: 1958.4 MHz, power: 1246 mW}
    - {clock: 2265.6 MHz, power: 1450 mW}
    - {clock: 2457.6 MHz, power: 1557 mW}
    - {clock: 2496 MHz, power: 1557 mW}
    - {clock: 2572.8 MHz, power: 1588 mW}
    - {clock: 2649.6 MHz, power: 1592 mW}
  clusters:
    - {name: Krait 450, cores: 4, clock: 2649.6 MHz}
  int8:
    mac: 170 ps
    depthwise: 663 ps
    grouped: 2.87 ns
    dense: 170 ps
    weight: 4.54 ns
    output: 6.48 ns
    parallel: 100 %
    dense_parallel: 100 %
    grouped_parallel: 0 %
    memory_parallel: 38 %
    power: 2.07 W
    pace: 1.01
    error: 1.62
    dense_error: 3.53
    dense_output: 6.48 ns
compute:
  step: 2 us
  mac: 3.333 ns
  value: 5 ns
  sigmoid: 60 ns
  convert: 15 ns
  print: 2 us
  parse: 2 us
  object: 12.7 us
  message: 250 us
  message_byte: 2 ns
  http: 1 ms
  connect: 1 ms
  scaling: 23 %
  kernel_mac: 314 ps
  kernel_depthwise: 749 ps
  kernel_grouped: 4.36 ns
  kernel_dense: 314 ps
  kernel_weight: 13.9 ns
  kernel_output: 7.39 ns
  kernel_parallel: 89 %
  kernel_dense_parallel: 89 %
  kernel_grouped_parallel: 0 %
  kernel_memory_parallel: 53 %
  kernel_power: 2.07 W
  kernel_pace: 0.96
  kernel_error: 1.72
  kernel_dense_error: 3.53
  kernel_dense_output: 7.39 ns
gpu:
  name: Adreno 420
  fp16:
    mac: 41 ps
    depthwise: 41 ps
    grouped: 45 ps
    dense: 19 ps
    weight: 842 ps
    output: 1.33 ns
    call: 3.67 ms
    power: 2.82 W
    pace: 1.03
    error: 1.58
    dense_error: 3.53
    dense_output: 1.33 ns
storage: {rate: 27 MB/s, sync: 15 ms}
memory: 3 GB
idle: 23 mW
awake: 31 mW
wifi: {transmit: 1620 mW, receive: 407 mW, tail: 403 mW, sleep: 20 mW}
battery:
  capacity: 3220 mAh
  open_circuit: [4.183 V, 4.155 V, 4.127 V, 4.104 V, 4.082 V, 4.063 V, 4.044 V, 4.019 V, 3.994 V, 3.98 V, 3.966
      V, 3.952 V, 3.937 V, 3.922 V, 3.908 V, 3.891 V, 3.874 V, 3.852 V, 3.831 V, 3.821 V, 3.811 V,
    3.803 V, 3.795 V, 3.789 V, 3.783 V, 3.778 V, 3.773 V, 3.77 V, 3.766 V, 3.761 V, 3.756 V, 3.745
      V, 3.734 V, 3.716 V, 3.699 V, 3.686 V, 3.683 V, 3.678 V, 3.636 V, 3.472 V, 3 V]
  resistance: 113 mohm
  cutoff: 3.4 V
sources:
  cpu.cores: {basis: published, source: 'Hashimoto, Kaneda and Zhao, Table II'}
  cpu.steps: {basis: published, range: [0.67, 1.5], source: 'Its Android power profile, at 3.845 V. Profiles are a median 33% off freqbench''s measurements.'}
  compute.step: {basis: assumed, range: [0.25, 4], source: A few calls and one allocation}
  compute.mac: {basis: assumed, range: [0.33, 3], source: 300 million multiply-adds a second in plain Java loops; no measurement was found}
  compute.value: {basis: assumed, range: [0.33, 3], source: A bounds-checked load and store}
  compute.sigmoid: {basis: assumed, range: [0.33, 3], source: One Math.exp and a division}
  compute.convert: {basis: assumed, range: [0.33, 3], source: A scalar conversion}
  compute.print: {basis: assumed, range: [0.25, 4], source: A JSON library writing a float}
  compute.parse: {basis: assumed, range: [0.25, 4], source: A JSON library reading a float}
  compute.object: {basis: assumed, range: [0.1, 1.5], source: '12.7 us for an object of 10 fields on a Nexus 5 (afrish/androidserializationtest), taken as a guide for one weight'}
  compute.message: {basis: assumed, range: [0.25, 4], source: 'A system call, the network stack and a thread hand-over'}
  compute.message_byte: {basis: assumed, range: [0.25, 4], source: A few copies of each byte}
  compute.http: {basis: assumed, range: [0.25, 4], source: An HTTP client building or parsing a message}
  compute.connect: {basis: assumed, range: [0.25, 4], source: Setting up a socket and its handshakes}
  compute.scaling: {basis: assumed, source: For plain loops; as the kernels of a Snapdragon 810 in ncnn's table, range: [0.5, 2.5]}
  storage.rate: {basis: published, range: [0.85, 1.15], source: 'Tom''s Hardware: 23-31 MB/s, encrypted'}
  storage.sync: {basis: assumed, range: [0.2, 5], source: An SQLite commit with its journal and folder synced}
  memory: {basis: published, source: 'Hashimoto, Kaneda and Zhao, Table II'}
  idle: {basis: published, range: [0.67, 1.5], source: 'Its Android power profile: 6 mA suspended, at 3.845 V'}
  awake: {basis: published, range: [1, 3.75], source: 'Its Android power profile: 8 mA (2016; 30 mA in 2015), at 3.845 V'}
  wifi.transmit: {basis: published, range: [0.11, 1], source: 'LineageOS''s power profile: 450 mA at 3.6 V. The stock profile has 50 mA.'}
  wifi.receive: {basis: published, range: [0.44, 1], source: 'LineageOS''s power profile: 113 mA at 3.6 V. The stock profile has 50 mA.'}
  wifi.tail: {basis: published, range: [0.11, 1], source: 'AT&T ARO''s Wi-Fi active power, which matches the receive current. The stock profile''s wifi.on is 10 mA.'}
  wifi.sleep: {basis: published, range: [0.18, 1.9], source: AT&T ARO's Wi-Fi standby power. The profiles have 1 and 10 mA.}
  battery.capacity: {basis: published, source: Its Android power profile}
  battery: {basis: assumed, source: 'The curve, resistance and cut-off of Qualcomm''s 3,000 mAh reference cell'}
  cpu.clusters: {basis: published, source: 'Hashimoto, Kaneda and Zhao, Table II, with its power profile''s top clock'}
  compute.kernel_mac: {basis: assumed, range: [0.58, 1.72], source: 'That of galaxy-a03s cpu fp32, times 1.00: a guess from the chips'' generations'}
  compute.kernel_depthwise: {basis: assumed, range: [0.58, 1.72], source: 'That of galaxy-a03s cpu fp32, times 1.00: a guess from the chips'' generations'}
  compute.kernel_grouped: {basis: assumed, range: [0.58, 1.72], source: 'That of galaxy-a03s cpu fp32, times 1.00: a guess from the chips'' generations'}
  compute.kernel_dense: {basis: assumed, range: [0.5, 2], source: 'As `mac`, since convolutions use the same kernel'}
  compute.kernel_weight: {basis: assumed, range: [0.58, 1.72], source: 'That of galaxy-a03s cpu fp32, times 1.00: a guess from the chips'' generations'}
  compute.kernel_output: {basis: assumed, range: [0.58, 1.72], source: 'That of galaxy-a03s cpu fp32, times 1.00: a guess from the chips'' generations'}
  compute.kernel_parallel: {basis: assumed, range: [0.7, 1], source: As galaxy-a03s cpu fp32}
  compute.kernel_dense_parallel: {basis: assumed, range: [0.7, 1], source: As `parallel`}
  compute.kernel_grouped_parallel: {basis: assumed, range: [0.7, 1], source: As galaxy-a03s cpu fp32}
  compute.kernel_memory_parallel: {basis: assumed, range: [0.7, 1], source: As galaxy-a03s cpu fp32}
  compute.kernel_power: {basis: assumed, range: [0.6, 1.6], source: 'Its top clock step, plus what fp32 kernels add to that on the Pixel 4'}
  compute.kernel_pace: {basis: assumed, range: [0.8, 1.25], source: As galaxy-a03s cpu fp32}
  compute.kernel_error: {basis: assumed, range: [1, 1.5], source: 'That of galaxy-a03s cpu fp32, widened'}
  cpu.int8: {basis: assumed, range: [0.62, 1.62], source: 'That of galaxy-a03s cpu int8, times 1.10: a guess from the chips'' generations'}
  cpu.int8.parallel: {basis: assumed, range: [0.7, 1], source: As galaxy-a03s cpu int8}
  cpu.int8.dense_parallel: {basis: assumed, range: [0.7, 1], source: As `parallel`}
  cpu.int8.grouped_parallel: {basis: assumed, range: [0.7, 1], source: As galaxy-a03s cpu int8}
  cpu.int8.memory_parallel: {basis: assumed, range: [0.7, 1], source: As galaxy-a03s cpu int8}
  cpu.int8.power: {basis: assumed, range: [0.6, 1.6], source: 'Its top clock step, plus what fp32 kernels add to that on the Pixel 4'}
  cpu.int8.pace: {basis: assumed, range: [0.8, 1.25], source: As galaxy-a03s cpu int8}
  cpu.int8.error: {basis: assumed, range: [1, 1.5], source: 'That of galaxy-a03s cpu int8, widened'}
  gpu.fp16: {basis: assumed, range: [0.63, 1.58], source: 'That of mi8se gpu fp16, times 1.70: a guess from the chips'' generations'}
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
  gpu: {fixed: 5.52 s}
heat: {time_constant: 42.3 s, sustained: 2.83 W, cpu_exponent: 0.9}
language:
  cpu:
    memory_rate: 12.8 GB/s
    mac: 104 ps
    wide_mac: 192 ps
    attention: 88 ps
    overlap: 100 %
    pass: 910 us
    power: 6.7 W
    heat_share: 69 %
    error: 2.5
  gpu: {memory_rate: 10.2 GB/s, mac: 19 ps, pass: 1.75 ms, power: 3.5 W, heat_share: 69 %, error: 2.5}
  memory_share: 55 %
