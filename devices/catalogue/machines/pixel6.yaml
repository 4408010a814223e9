version: 1
description: Google Pixel 6 (2021), on the 2 x Cortex-X1 of its Tensor.
cpu:
  cores: 2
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
  kernel_mac: 4.55 ps
  kernel_dense: 71.2 ps
  kernel_weight: 203 ps
  kernel_output: 1.18 ns
  scaling: 37 %
storage: {rate: 1.2 GB/s, sync: 5 ms}
memory: 8 GB
idle: 38.45 mW
awake: 109.97 mW
wifi: {transmit: 1.739 W, receive: 362.6 mW, tail: 140.6 mW, sleep: 20 mW}
battery:
  capacity: 4614 mAh
  open_circuit: [4.183 V, 4.155 V, 4.127 V, 4.104 V, 4.082 V, 4.063 V, 4.044 V, 4.019 V, 3.994 V, 3.98 V, 3.966 V,
    3.952 V, 3.937 V, 3.922 V, 3.908 V, 3.891 V, 3.874 V, 3.852 V, 3.831 V, 3.821 V, 3.811 V, 3.803 V, 3.795 V,
    3.789 V, 3.783 V, 3.778 V, 3.773 V, 3.77 V, 3.766 V, 3.761 V, 3.756 V, 3.745 V, 3.734 V, 3.716 V, 3.699 V, 3.686 V,
    3.683 V, 3.678 V, 3.636 V, 3.472 V, 3 V]
  resistance: 113 mohm
  cutoff: 3.4 V
sources:
  cpu.cores: {basis: published, source: "Its power profile's cpu.clusters.cores, cluster 2"}
  cpu.active: {basis: measured, source: "The constant a of a + b f + c f^3, fitted to freqbench's power of one core", range: [0.67, 1.5]}
  cpu.steps: {basis: measured, source: 'The rest of that fit: 41.7 f + 50.2 f^3 mW, f in GHz. It is a median 6% off, and 9% under the 1,371 mW measured at the top clock', range: [0.8, 1.4]}
  compute.step: {basis: assumed, source: "The Nexus 6's, times 0.36 by CoreMark: 26,037 in freqbench, against its assumed 9,274", range: [0.25, 4.0]}
  compute.mac: {basis: assumed, source: "The Nexus 6's, times 0.36 by CoreMark: 26,037 in freqbench, against its assumed 9,274", range: [0.33, 3.0]}
  compute.value: {basis: assumed, source: "The Nexus 6's, times 0.36 by CoreMark: 26,037 in freqbench, against its assumed 9,274", range: [0.33, 3.0]}
  compute.sigmoid: {basis: assumed, source: "The Nexus 6's, times 0.36 by CoreMark: 26,037 in freqbench, against its assumed 9,274", range: [0.33, 3.0]}
  compute.convert: {basis: assumed, source: "The Nexus 6's, times 0.36 by CoreMark: 26,037 in freqbench, against its assumed 9,274", range: [0.33, 3.0]}
  compute.print: {basis: assumed, source: "The Nexus 6's, times 0.36 by CoreMark: 26,037 in freqbench, against its assumed 9,274", range: [0.25, 4.0]}
  compute.parse: {basis: assumed, source: "The Nexus 6's, times 0.36 by CoreMark: 26,037 in freqbench, against its assumed 9,274", range: [0.25, 4.0]}
  compute.object: {basis: assumed, source: "The Nexus 6's, times 0.36 by CoreMark: 26,037 in freqbench, against its assumed 9,274", range: [0.1, 1.5]}
  compute.message: {basis: assumed, source: "The Nexus 6's, times 0.36 by CoreMark: 26,037 in freqbench, against its assumed 9,274", range: [0.25, 4.0]}
  compute.message_byte: {basis: assumed, source: "The Nexus 6's, times 0.36 by CoreMark: 26,037 in freqbench, against its assumed 9,274", range: [0.25, 4.0]}
  compute.http: {basis: assumed, source: "The Nexus 6's, times 0.36 by CoreMark: 26,037 in freqbench, against its assumed 9,274", range: [0.25, 4.0]}
  compute.connect: {basis: assumed, source: "The Nexus 6's, times 0.36 by CoreMark: 26,037 in freqbench, against its assumed 9,274", range: [0.25, 4.0]}
  compute.kernel_mac: {basis: assumed, source: "The Pixel 5's, times 0.72 by CoreMark; this chip is not in ncnn's table", range: [0.5, 2.0]}
  compute.kernel_dense: {basis: assumed, source: "The Pixel 5's, times 0.72 by CoreMark", range: [0.3, 1.5]}
  compute.kernel_weight: {basis: assumed, source: "The Pixel 5's, times 0.72 by CoreMark; this chip is not in ncnn's table", range: [0.5, 2.0]}
  compute.kernel_output: {basis: assumed, source: "The Pixel 5's, times 0.72 by CoreMark; this chip is not in ncnn's table", range: [0.5, 2.0]}
  compute.scaling: {basis: assumed, source: "As a Snapdragon 855+ in ncnn's table"}
  storage.rate: {basis: assumed, source: Typical of UFS 3.1, range: [0.33, 2.0]}
  storage.sync: {basis: assumed, range: [0.2, 5], source: An SQLite commit with its journal and folder synced}
  memory: {basis: published, source: "LineageOS's device wiki"}
  idle: {basis: published, source: "Its power profile's cpu.suspend: 10 mA at 3.845 V", range: [0.67, 1.5]}
  awake: {basis: published, source: "Its power profile's cpu.idle: 28.6 mA at 3.845 V", range: [0.67, 1.5]}
  wifi.transmit: {basis: published, source: "Its power profile's wifi.controller.tx: 470 mA at 3.7 V", range: [0.67, 1.5]}
  wifi.receive: {basis: published, source: "Its power profile's wifi.controller.rx: 98 mA at 3.7 V", range: [0.67, 1.5]}
  wifi.tail: {basis: published, source: "Its power profile's wifi.controller.idle: 38 mA at 3.7 V", range: [0.67, 1.5]}
  wifi.sleep: {basis: assumed, source: "Not in the profile; AT&T ARO's Wi-Fi standby power", range: [0.18, 1.9]}
  battery.capacity: {basis: published, source: "Its power profile's battery.capacity: 4614 mAh"}
  battery: {basis: assumed, source: "The curve, resistance and cut-off of Qualcomm's 3,000 mAh reference cell"}
