version: 1
description: Google Nexus 6 (2014), 4 x Krait 450, running plain Java loops. The phone of the ELM paper.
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
    - {clock: 1574.4 MHz, power: 1.011 W}
    - {clock: 1728 MHz, power: 1.107 W}
    - {clock: 1958.4 MHz, power: 1.246 W}
    - {clock: 2265.6 MHz, power: 1.45 W}
    - {clock: 2457.6 MHz, power: 1.557 W}
    - {clock: 2496 MHz, power: 1.557 W}
    - {clock: 2572.8 MHz, power: 1.588 W}
    - {clock: 2649.6 MHz, power: 1.592 W}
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
  kernel_mac: 145 ps
  kernel_weight: 2.54 ns
  kernel_output: 13.2 ns
  scaling: 23 %
storage: {rate: 27 MB/s, sync: 15 ms}
memory: 3 GB
idle: 23 mW
awake: 31 mW
wifi: {transmit: 1.62 W, receive: 407 mW, tail: 403 mW, sleep: 20 mW}
battery:
  capacity: 3220 mAh
  open_circuit: [4.183 V, 4.155 V, 4.127 V, 4.104 V, 4.082 V, 4.063 V, 4.044 V, 4.019 V, 3.994 V, 3.98 V, 3.966 V,
    3.952 V, 3.937 V, 3.922 V, 3.908 V, 3.891 V, 3.874 V, 3.852 V, 3.831 V, 3.821 V, 3.811 V, 3.803 V, 3.795 V,
    3.789 V, 3.783 V, 3.778 V, 3.773 V, 3.77 V, 3.766 V, 3.761 V, 3.756 V, 3.745 V, 3.734 V, 3.716 V, 3.699 V, 3.686 V,
    3.683 V, 3.678 V, 3.636 V, 3.472 V, 3 V]
  resistance: 113 mohm
  cutoff: 3.4 V
# When you change a constant, change or delete its source. A range is in multiples of the value.
sources:
  cpu.cores: {basis: published, source: 'Hashimoto, Kaneda and Zhao, Table II'}
  cpu.steps: {basis: published, source: "Its Android power profile, at 3.845 V. Profiles are a median 33% off freqbench's measurements.", range: [0.67, 1.5]}
  compute.step: {basis: assumed, source: A few calls and one allocation, range: [0.25, 4.0]}
  compute.mac: {basis: assumed, source: 300 million multiply-adds a second in plain Java loops; no measurement was found, range: [0.33, 3.0]}
  compute.value: {basis: assumed, source: A bounds-checked load and store, range: [0.33, 3.0]}
  compute.sigmoid: {basis: assumed, source: One Math.exp and a division, range: [0.33, 3.0]}
  compute.convert: {basis: assumed, source: A scalar conversion, range: [0.33, 3.0]}
  compute.print: {basis: assumed, source: A JSON library writing a float, range: [0.25, 4.0]}
  compute.parse: {basis: assumed, source: A JSON library reading a float, range: [0.25, 4.0]}
  compute.object: {basis: assumed, source: '12.7 us for an object of 10 fields on a Nexus 5 (afrish/androidserializationtest), taken as a guide for one weight', range: [0.1, 1.5]}
  compute.message: {basis: assumed, source: 'A system call, the network stack and a thread hand-over', range: [0.25, 4.0]}
  compute.message_byte: {basis: assumed, source: A few copies of each byte, range: [0.25, 4.0]}
  compute.http: {basis: assumed, source: An HTTP client building or parsing a message, range: [0.25, 4.0]}
  compute.connect: {basis: assumed, source: Setting up a socket and its handshakes, range: [0.25, 4.0]}
  compute.kernel_mac: {basis: assumed, source: "Twice the Nexus 6P's; this 32-bit chip is not in ncnn's table", range: [0.5, 2.0]}
  compute.kernel_weight: {basis: assumed, source: "Twice the Nexus 6P's; this 32-bit chip is not in ncnn's table", range: [0.5, 2.0]}
  compute.kernel_output: {basis: assumed, source: "Twice the Nexus 6P's; this 32-bit chip is not in ncnn's table", range: [0.5, 2.0]}
  compute.scaling: {basis: assumed, source: As the Nexus 6P}
  storage.rate: {basis: published, source: "Tom's Hardware: 23-31 MB/s, encrypted", range: [0.85, 1.15]}
  storage.sync: {basis: assumed, source: An SQLite commit with its journal and folder synced, range: [0.2, 5.0]}
  memory: {basis: published, source: 'Hashimoto, Kaneda and Zhao, Table II'}
  idle: {basis: published, source: 'Its Android power profile: 6 mA suspended, at 3.845 V', range: [0.67, 1.5]}
  awake: {basis: published, source: 'Its Android power profile: 8 mA (2016; 30 mA in 2015), at 3.845 V', range: [1.0, 3.75]}
  wifi.transmit: {basis: published, source: "LineageOS's power profile: 450 mA at 3.6 V. The stock profile has 50 mA.", range: [0.11, 1.0]}
  wifi.receive: {basis: published, source: "LineageOS's power profile: 113 mA at 3.6 V. The stock profile has 50 mA.", range: [0.44, 1.0]}
  wifi.tail: {basis: published, source: "AT&T ARO's Wi-Fi active power, which matches the receive current. The stock profile's wifi.on is 10 mA.", range: [0.11, 1.0]}
  wifi.sleep: {basis: published, source: "AT&T ARO's Wi-Fi standby power. The profiles have 1 and 10 mA.", range: [0.18, 1.9]}
  battery.capacity: {basis: published, source: Its Android power profile}
  battery: {basis: assumed, source: "The curve, resistance and cut-off of Qualcomm's 3,000 mAh reference cell"}
