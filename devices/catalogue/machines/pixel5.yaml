version: 1
description: Google Pixel 5 (2020), on the prime Cortex-A76 core of its Snapdragon 765G.
cpu:
  cores: 1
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
  kernel_mac: 6.34 ps
  kernel_dense: 99.2 ps
  kernel_weight: 283 ps
  kernel_output: 1.64 ns
  scaling: 37 %
storage: {rate: 600 MB/s, sync: 5 ms}
memory: 8 GB
idle: 21.532 mW
awake: 20.763 mW
wifi: {transmit: 1.2247 W, receive: 436.6 mW, tail: 292.3 mW, sleep: 20 mW}
battery:
  capacity: 4000 mAh
  open_circuit: [4.183 V, 4.155 V, 4.127 V, 4.104 V, 4.082 V, 4.063 V, 4.044 V, 4.019 V, 3.994 V, 3.98 V, 3.966 V,
    3.952 V, 3.937 V, 3.922 V, 3.908 V, 3.891 V, 3.874 V, 3.852 V, 3.831 V, 3.821 V, 3.811 V, 3.803 V, 3.795 V,
    3.789 V, 3.783 V, 3.778 V, 3.773 V, 3.77 V, 3.766 V, 3.761 V, 3.756 V, 3.745 V, 3.734 V, 3.716 V, 3.699 V, 3.686 V,
    3.683 V, 3.678 V, 3.636 V, 3.472 V, 3 V]
  resistance: 113 mohm
  cutoff: 3.4 V
sources:
  cpu.cores: {basis: published, source: "Its power profile's cpu.clusters.cores, cluster 2"}
  cpu.active: {basis: measured, source: "The constant a of a + b f + c f^3, fitted to freqbench's power of one core", range: [0.67, 1.5]}
  cpu.steps: {basis: measured, source: 'The rest of that fit: 91.9 f + 35.1 f^3 mW, f in GHz. It is a median 2% off, and 2% under the 895 mW measured at the top clock', range: [0.8, 1.4]}
  compute.step: {basis: assumed, source: "The Nexus 6's, times 0.50 by CoreMark: 18,686 in freqbench, against its assumed 9,274", range: [0.25, 4.0]}
  compute.mac: {basis: assumed, source: "The Nexus 6's, times 0.50 by CoreMark: 18,686 in freqbench, against its assumed 9,274", range: [0.33, 3.0]}
  compute.value: {basis: assumed, source: "The Nexus 6's, times 0.50 by CoreMark: 18,686 in freqbench, against its assumed 9,274", range: [0.33, 3.0]}
  compute.sigmoid: {basis: assumed, source: "The Nexus 6's, times 0.50 by CoreMark: 18,686 in freqbench, against its assumed 9,274", range: [0.33, 3.0]}
  compute.convert: {basis: assumed, source: "The Nexus 6's, times 0.50 by CoreMark: 18,686 in freqbench, against its assumed 9,274", range: [0.33, 3.0]}
  compute.print: {basis: assumed, source: "The Nexus 6's, times 0.50 by CoreMark: 18,686 in freqbench, against its assumed 9,274", range: [0.25, 4.0]}
  compute.parse: {basis: assumed, source: "The Nexus 6's, times 0.50 by CoreMark: 18,686 in freqbench, against its assumed 9,274", range: [0.25, 4.0]}
  compute.object: {basis: assumed, source: "The Nexus 6's, times 0.50 by CoreMark: 18,686 in freqbench, against its assumed 9,274", range: [0.1, 1.5]}
  compute.message: {basis: assumed, source: "The Nexus 6's, times 0.50 by CoreMark: 18,686 in freqbench, against its assumed 9,274", range: [0.25, 4.0]}
  compute.message_byte: {basis: assumed, source: "The Nexus 6's, times 0.50 by CoreMark: 18,686 in freqbench, against its assumed 9,274", range: [0.25, 4.0]}
  compute.http: {basis: assumed, source: "The Nexus 6's, times 0.50 by CoreMark: 18,686 in freqbench, against its assumed 9,274", range: [0.25, 4.0]}
  compute.connect: {basis: assumed, source: "The Nexus 6's, times 0.50 by CoreMark: 18,686 in freqbench, against its assumed 9,274", range: [0.25, 4.0]}
  compute.kernel_mac: {basis: assumed, source: "Fitted to ncnn's only Snapdragon 765G run, of four threads on two big cores, and taken as one core's: one A76 at 2.4 GHz in a Raspberry Pi 5 is on average within 3% of it", range: [0.67, 2.0]}
  compute.kernel_dense: {basis: assumed, source: "Fitted to ncnn's published latency of one vision transformer, which other runtimes may beat; of two big cores, taken as one's", range: [0.3, 1.5]}
  compute.kernel_weight: {basis: assumed, source: "Fitted to ncnn's only Snapdragon 765G run, of four threads on two big cores, and taken as one core's: one A76 at 2.4 GHz in a Raspberry Pi 5 is on average within 3% of it", range: [0.67, 2.0]}
  compute.kernel_output: {basis: assumed, source: "Fitted to ncnn's only Snapdragon 765G run, of four threads on two big cores, and taken as one core's: one A76 at 2.4 GHz in a Raspberry Pi 5 is on average within 3% of it", range: [0.67, 2.0]}
  compute.scaling: {basis: assumed, source: "As a Snapdragon 855+ in ncnn's table"}
  storage.rate: {basis: assumed, source: Typical of UFS 2.1, range: [0.33, 2.0]}
  storage.sync: {basis: assumed, range: [0.2, 5], source: An SQLite commit with its journal and folder synced}
  memory: {basis: published, source: "LineageOS's device wiki"}
  idle: {basis: published, source: "Its power profile's cpu.suspend: 5.6 mA at 3.845 V", range: [0.67, 1.5]}
  awake: {basis: published, source: "Its power profile's cpu.idle: 5.4 mA at 3.845 V", range: [0.67, 1.5]}
  wifi.transmit: {basis: published, source: "Its power profile's wifi.controller.tx: 331 mA at 3.7 V", range: [0.67, 1.5]}
  wifi.receive: {basis: published, source: "Its power profile's wifi.controller.rx: 118 mA at 3.7 V", range: [0.67, 1.5]}
  wifi.tail: {basis: published, source: "Its power profile's wifi.controller.idle: 79 mA at 3.7 V", range: [0.67, 1.5]}
  wifi.sleep: {basis: assumed, source: "Not in the profile; AT&T ARO's Wi-Fi standby power", range: [0.18, 1.9]}
  battery.capacity: {basis: published, source: "Its power profile's battery.capacity: 4000 mAh"}
  battery: {basis: assumed, source: "The curve, resistance and cut-off of Qualcomm's 3,000 mAh reference cell"}
