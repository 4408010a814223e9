version: 1
seed: 1
device:
  version: 1
  name: pixel8
  description: Google Pixel 8 (2023), Tensor G3.
  sources:
    cpu.cores: {basis: published, source: "LineageOS's device wiki", range: null}
    cpu.active: {basis: assumed, source: 'Moved 1.01 times by a fit to meas.csv, which does not determine it', range: [0.495, 2.0]}
    cpu.steps: {basis: assumed, source: 'Moved 1.17 times by a fit to meas.csv, which does not determine it', range: [0.511, 1.6]}
    compute.step: {basis: assumed, source: 'Moved 1 times by a fit to meas.csv, which does not determine it', range: [0.25, 4.0]}
    compute.mac: {basis: assumed, source: "The Nexus 6's, times 0.30 by CoreMark: an assumed 31,273 against its assumed 9,274", range: [0.33, 3.0]}
    compute.value: {basis: assumed, source: 'Moved 1 times by a fit to meas.csv, which does not determine it', range: [0.329, 3.0]}
    compute.sigmoid: {basis: assumed, source: "The Nexus 6's, times 0.30 by CoreMark: an assumed 31,273 against its assumed 9,274", range: [0.33, 3.0]}
    compute.convert: {basis: assumed, source: "The Nexus 6's, times 0.30 by CoreMark: an assumed 31,273 against its assumed 9,274", range: [0.33, 3.0]}
    compute.print: {basis: assumed, source: "The Nexus 6's, times 0.30 by CoreMark: an assumed 31,273 against its assumed 9,274", range: [0.25, 4.0]}
    compute.parse: {basis: assumed, source: "The Nexus 6's, times 0.30 by CoreMark: an assumed 31,273 against its assumed 9,274", range: [0.25, 4.0]}
    compute.object: {basis: assumed, source: "The Nexus 6's, times 0.30 by CoreMark: an assumed 31,273 against its assumed 9,274", range: [0.1, 1.5]}
    compute.message: {basis: measured, source: Fitted to meas.csv, range: [0.784, 1.276]}
    compute.message_byte: {basis: assumed, source: 'Moved 1 times by a fit to meas.csv, which does not determine it', range: [0.249, 4.0]}
    compute.http: {basis: assumed, source: "The Nexus 6's, times 0.30 by CoreMark: an assumed 31,273 against its assumed 9,274", range: [0.25, 4.0]}
    compute.connect: {basis: assumed, source: 'Moved 1 times by a fit to meas.csv, which does not determine it', range: [0.249, 4.0]}
    compute.scaling: {basis: assumed, source: "For plain loops; as the kernels of a Snapdragon 855+ in ncnn's table", range: null}
    storage.rate: {basis: assumed, source: Typical of its kind of flash, range: [0.33, 2.0]}
    storage.sync: {basis: assumed, source: An SQLite commit with its journal and folder synced, range: [0.2, 5.0]}
    memory: {basis: published, source: "LineageOS's device wiki", range: null}
    idle: {basis: assumed, source: As the Pixel 9 Pro, range: [0.4, 2.5]}
    awake: {basis: assumed, source: 'Moved 1.02 times by a fit to meas.csv, which does not determine it', range: [0.393, 2.5]}
    wifi.transmit: {basis: assumed, source: 'Moved 1.03 times by a fit to meas.csv, which does not determine it', range: [0.389, 2.5]}
    wifi.receive: {basis: assumed, source: 'Moved 1 times by a fit to meas.csv, which does not determine it', range: [0.4, 2.5]}
    wifi.tail: {basis: assumed, source: 'Moved 3.46 times by a fit to meas.csv, which does not determine it', range: [0.116, 2.5]}
    wifi.sleep: {basis: assumed, source: 'Moved 0.927 times by a fit to meas.csv, which does not determine it', range: [0.18, 2.05]}
    battery.capacity: {basis: published, source: "LineageOS's device wiki", range: null}
    battery: {basis: assumed, source: "The curve, resistance and cut-off of Qualcomm's 3,000 mAh reference cell", range: null}
    cpu.clusters: {basis: published, source: "The cores are from LineageOS's device wiki, and the clocks from freqbench's Tensor G3", range: null}
    cpu.clusters.1.slowdown: {basis: assumed, source: "By vector width and clock, and by the Pixel 4's small cores", range: [0.7, 1.4]}
    cpu.clusters.1.power: {basis: assumed, source: "Near freqbench's for such cores in Pixels", range: [0.5, 2.0]}
    cpu.clusters.2.slowdown: {basis: assumed, source: "By vector width and clock, and by the Pixel 4's small cores", range: [0.7, 1.4]}
    cpu.clusters.2.power: {basis: assumed, source: "Near freqbench's for such cores in Pixels", range: [0.5, 2.0]}
    npu.int8: {basis: measured, source: 'Fitted to 9 CNNs in the latencies in the MobileNetV4 paper, leaning towards galaxy-s24 npu int8', range: [0.67, 1.5]}
    npu.int8.grouped: {basis: assumed, source: As `mac`, range: [0.5, 2.0]}
    npu.int8.dense: {basis: measured, source: Fitted to 7 transformers in the latencies in the MobileNetV4 paper, range: [0.5, 2.0]}
    npu.int8.power: {basis: assumed, source: "No metered energy of a phone's NPU was found", range: [0.3, 2.5]}
    npu.int8.pace: {basis: measured, source: From the models that other phones also ran, range: [0.8, 1.25]}
    npu.int8.error: {basis: measured, source: The p90 with whole families left out, range: [1.0, 1.5]}
    compute.kernel_mac: {basis: assumed, source: 'That of pixel6 cpu fp32, times 0.83: by CoreMark and clock', range: [0.55, 1.8]}
    compute.kernel_depthwise: {basis: assumed, source: 'That of pixel6 cpu fp32, times 0.83: by CoreMark and clock', range: [0.55, 1.8]}
    compute.kernel_grouped: {basis: assumed, source: 'That of pixel6 cpu fp32, times 0.83: by CoreMark and clock', range: [0.55, 1.8]}
    compute.kernel_dense: {basis: assumed, source: 'That of pixel6 cpu fp32, times 0.83: by CoreMark and clock', range: [0.55, 1.8]}
    compute.kernel_weight: {basis: assumed, source: 'That of pixel6 cpu fp32, times 0.83: by CoreMark and clock', range: [0.55, 1.8]}
    compute.kernel_output: {basis: assumed, source: 'That of pixel6 cpu fp32, times 0.83: by CoreMark and clock', range: [0.55, 1.8]}
    compute.kernel_parallel: {basis: assumed, source: As pixel6 cpu fp32, range: [0.7, 1.0]}
    compute.kernel_dense_parallel: {basis: assumed, source: As pixel6 cpu fp32, range: [0.7, 1.0]}
    compute.kernel_grouped_parallel: {basis: assumed, source: As pixel6 cpu fp32, range: [0.7, 1.0]}
    compute.kernel_memory_parallel: {basis: assumed, source: As pixel6 cpu fp32, range: [0.7, 1.0]}
    compute.kernel_power: {basis: measured, source: Fitted to meas.csv, range: [0.903, 1.108]}
    compute.kernel_pace: {basis: assumed, source: As pixel6 cpu fp32, range: [0.8, 1.25]}
    compute.kernel_error: {basis: assumed, source: 'That of pixel6 cpu fp32, widened', range: [1.0, 1.5]}
    cpu.int8: {basis: assumed, source: 'That of pixel6 cpu int8, times 0.83: by CoreMark and clock', range: [0.48, 2.1]}
    cpu.int8.parallel: {basis: assumed, source: As pixel6 cpu int8, range: [0.7, 1.0]}
    cpu.int8.dense_parallel: {basis: assumed, source: As pixel6 cpu int8, range: [0.7, 1.0]}
    cpu.int8.grouped_parallel: {basis: assumed, source: As pixel6 cpu int8, range: [0.7, 1.0]}
    cpu.int8.memory_parallel: {basis: assumed, source: As pixel6 cpu int8, range: [0.7, 1.0]}
    cpu.int8.power: {basis: assumed, source: 'Its top clock step, plus what fp32 kernels add to that on the Pixel 4', range: [0.6, 1.6]}
    cpu.int8.pace: {basis: assumed, source: As pixel6 cpu int8, range: [0.8, 1.25]}
    cpu.int8.error: {basis: assumed, source: 'That of pixel6 cpu int8, widened', range: [1.0, 1.5]}
    gpu.fp16: {basis: assumed, source: "That of pixel7 gpu fp16, times 0.85: a guess from the chips' generations", range: [0.43, 2.33]}
    gpu.fp16.power: {basis: assumed, source: "The Pixel 4's, times a guessed 1", range: [0.5, 2.0]}
    gpu.fp16.pace: {basis: assumed, source: As pixel7 gpu fp16, range: [0.8, 1.25]}
    gpu.fp16.error: {basis: assumed, source: 'That of pixel7 gpu fp16, widened', range: [1.0, 1.5]}
    loading.cpu: {basis: assumed, source: Fitted to four published loads on three other phones, range: [0.05, 2.5]}
    loading.gpu: {basis: assumed, source: 'Fitted to seven loads on a Galaxy S26, and scaled by `compute.mac`', range: [0.4, 2.5]}
    loading.npu: {basis: assumed, source: Fitted to seven loads of compiled models on a Galaxy S26, range: [0.5, 4.0]}
    heat.time_constant: {basis: assumed, source: As the iPhone 17 Pro, range: [0.4, 8.0]}
    heat.sustained: {basis: assumed, source: "As the iPhone 17 Pro's GPU", range: [0.5, 2.0]}
    npu.int8.dense_error: {basis: measured, source: The p90 with whole families left out, range: [1.0, 1.5]}
    compute.kernel_dense_error: {basis: assumed, source: 'That of pixel6 cpu fp32, widened', range: [1.0, 1.5]}
    cpu.int8.dense_error: {basis: assumed, source: 'That of pixel6 cpu int8, widened', range: [1.0, 1.5]}
    gpu.fp16.dense_error: {basis: assumed, source: 'That of pixel7 gpu fp16, widened', range: [1.0, 1.5]}
    npu.int8.dense_output: {basis: measured, source: Fitted to 7 transformers in the latencies in the MobileNetV4 paper, range: [0.5, 2.0]}
    compute.kernel_dense_output: {basis: assumed, source: 'That of pixel6 cpu fp32, times 0.83: by CoreMark and clock', range: [0.55, 1.8]}
    language.cpu: {basis: assumed, source: 'As on the timed phones: 68% of its recalled bandwidth, and 80% of the speed of its int8 convolutions on four cores', range: [0.4, 2.5]}
    language.cpu.error: {basis: assumed, source: At least the p90 with whole phones left out, range: [1.0, 1.5]}
    language.cpu.wide_mac: {basis: assumed, source: As much slower than `mac` as its fp32 convolutions are than its int8 ones, range: [0.3, 2.0]}
    language.cpu.power: {basis: assumed, source: 'Known only roughly: that of its four cores in convolutions, plus memory as on the iPhone 17 Pro', range: [0.5, 1.5]}
    language.cpu.heat_share: {basis: assumed, source: "So that it sustains 4.1 W, as the iPhone 17 Pro's gauge showed", range: [0.7, 1.4]}
    language.gpu: {basis: assumed, source: 'As on the timed phones: 40% of its recalled bandwidth, and 50% of the speed of its recalled peak', range: [0.4, 2.5]}
    language.gpu.error: {basis: assumed, source: At least the p90 with whole phones left out, range: [1.0, 1.5]}
    language.gpu.power: {basis: assumed, source: 'Known only roughly: that of its GPU in convolutions, plus memory as on the iPhone 17 Pro', range: [0.5, 1.5]}
    language.gpu.heat_share: {basis: assumed, source: "So that it sustains 4.1 W, as the iPhone 17 Pro's gauge showed", range: [0.7, 1.4]}
    language.memory_share: {basis: assumed, source: A guess at what the system lets one app keep; it ends an app that takes more, range: [0.7, 1.35]}
  cpu:
    cores: 9
    active: 134.24 mW
    steps:
      - {clock: 1092 MHz, power: 123.33610010629388 mW}
      - {clock: 1461 MHz, power: 297.1812697799272 mW}
      - {clock: 1769 MHz, power: 525.0593975953655 mW}
      - {clock: 2015 MHz, power: 776.4301159072406 mW}
      - {clock: 2218 MHz, power: 1.0360232408928687 W}
      - {clock: 2522 MHz, power: 1.5223198641691131 W}
      - {clock: 2735 MHz, power: 1.9416626045305123 W}
      - {clock: 2787 MHz, power: 2.056776297963053 W}
      - {clock: 2914 MHz, power: 2.349259049643693 W}
    clusters:
      - name: Cortex-X3
        cores: 1
        clock: 2914 MHz
        slowdown: 1.0
        power: null
      - name: Cortex-A715
        cores: 4
        clock: 2367 MHz
        slowdown: 1.8
        power: 700 mW
      - name: Cortex-A510
        cores: 4
        clock: 1704 MHz
        slowdown: 6.5
        power: 150 mW
    fp16: null
    int8:
      mac: 6.63 ps
      depthwise: 6.63 ps
      grouped: 260 ps
      dense: 6.63 ps
      weight: 145 ps
      output: 231 ps
      dense_output: 3.11 ns
      call: 0 ms
      parallel: 100 %
      dense_parallel: 94 %
      grouped_parallel: 0 %
      memory_parallel: 33 %
      power: 2.61 W
      mac_draw: 1.0
      weight_draw: 1.0
      output_draw: 1.0
      call_draw: 1.0
      pace: 1.12
      error: 2.1
      dense_error: 4.05
  clock: null
  threads: 1
  unit: cpu
  gpu:
    name: Mali-G715
    fp32: null
    fp16:
      mac: 2.71 ps
      depthwise: 2.71 ps
      grouped: 2.71 ps
      dense: 3.88 ps
      weight: 139 ps
      output: 509 ps
      dense_output: 0 ms
      call: 6.25 ms
      parallel: null
      dense_parallel: null
      grouped_parallel: null
      memory_parallel: null
      power: 2.82 W
      mac_draw: 1.0
      weight_draw: 1.0
      output_draw: 1.0
      call_draw: 1.0
      pace: 1.06
      error: 2.33
      dense_error: 3.87
    int8: null
  npu:
    name: Edge TPU
    fp32: null
    fp16: null
    int8:
      mac: 0.114 ps
      depthwise: 0.114 ps
      grouped: 0.114 ps
      dense: 0.114 ps
      weight: 25.5 ps
      output: 30.2 ps
      dense_output: 37 ps
      call: 519 us
      parallel: null
      dense_parallel: null
      grouped_parallel: null
      memory_parallel: null
      power: 2 W
      mac_draw: 1.0
      weight_draw: 1.0
      output_draw: 1.0
      call_draw: 1.0
      pace: 0.98
      error: 1.5
      dense_error: 1.5
  compute:
    step: 593.44 ns
    mac: 988 ps
    value: 1.4845 ns
    sigmoid: 17.8 ns
    convert: 4.45 ns
    print: 593 ns
    parse: 593 ns
    object: 3.77 us
    message: 7.4463 ms
    message_byte: 595.3 ps
    http: 297 us
    connect: 297.91 us
    cache: 0 kB
    memory_rate: null
    kernel_mac: 29.9 ps
    kernel_dense: 29.9 ps
    kernel_weight: 727 ps
    kernel_output: 433 ps
    kernel_depthwise: 29.9 ps
    kernel_grouped: 387 ps
    kernel_dense_output: 4.2 ns
    kernel_call: 0 ms
    kernel_parallel: 88 %
    kernel_dense_parallel: 79 %
    kernel_grouped_parallel: 0 %
    kernel_memory_parallel: 66 %
    kernel_power: 68.096 W
    kernel_pace: 0.99
    kernel_error: 1.8
    kernel_dense_error: 2.12
    stall: 0 %
    scaling: 37 %
  storage:
    rate: 1.2 GB/s
    latency: 0 ms
    overflow_rate: null
    power: 0 mW
    sync: 5 ms
  language:
    cpu:
      memory_rate: 46.2 GB/s
      mac: 3.12 ps
      wide_mac: 14.1 ps
      chunk: null
      attention: 0 ms
      pass: 546 us
      sequence: 0 ms
      shard: 0 ms
      mixture_byte: 0 ms
      power: 7 W
      heat_share: 69 %
      error: 2.5
    gpu:
      memory_rate: 27.5 GB/s
      mac: 1.25 ps
      wide_mac: null
      chunk: null
      attention: 0 ms
      pass: 1.69 ms
      sequence: 0 ms
      shard: 0 ms
      mixture_byte: 0 ms
      power: 4.6 W
      heat_share: 69 %
      error: 2.5
    npu: null
    memory_share: 55 %
  cold: null
  loading:
    cpu: {fixed: 131 ms, byte: 1.25 ns}
    gpu: {fixed: 1.64 s, byte: 0 ms}
    npu: {fixed: 109 ms, byte: 326 ps}
  heat: {time_constant: 42.3 s, sustained: 2.83 W, gpu_sustained: null, npu_sustained: null}
  memory: 8 GB
  idle: 35.682 mW
  awake: 88.775 mW
  wifi: {transmit: 2.139 W, receive: 150.2 mW, tail: 413.3 mW, sleep: 18.531 mW}
  battery:
    capacity: 4575 mAh
    open_circuit: [4.183 V, 4.155 V, 4.127 V, 4.104 V, 4.082 V, 4.063 V, 4.044 V, 4.019 V, 3.994 V, 3.98 V, 3.966 V, 3.952 V, 3.937 V, 3.922 V, 3.908 V, 3.891 V, 3.874 V, 3.852 V, 3.831 V, 3.821 V, 3.811 V, 3.803 V, 3.795 V, 3.789 V, 3.783 V, 3.778 V, 3.773 V, 3.77 V, 3.766 V, 3.761 V, 3.756 V, 3.745 V, 3.734 V, 3.716 V, 3.699 V, 3.686 V, 3.683 V, 3.678 V, 3.636 V, 3.472 V, 3 V]
    resistance: 113 mohm
    cutoff: 3.4 V
    charge: 100 %
  workers: 1
  queue: null
  spread: []
  price: null
  gpus: 1
  max_batch: 1
  api: null
  layer_times: {}
  calibration: null
link:
  version: 1
  name: wifi
  description: An 802.11n cell at 65 Mbit/s, with the server on the wired network behind it.
  sources:
    mcs: {basis: assumed, source: 'The top rate of one 20 MHz stream, near the access point', range: null}
    sleep_after: {basis: assumed, source: 'Moved 3.16 times by a fit to meas.csv, which does not determine it', range: [0.317, 1.25]}
    beacon: {basis: published, source: "hostapd's default", range: null}
    rtt: {basis: assumed, source: A server on the local network or near it, range: [0.25, 2.5]}
    up: {basis: assumed, source: 'Moved 0.997 times by a fit to meas.csv, which does not determine it', range: [1.0, 1.0]}
    down: {basis: assumed, source: 'Moved 0.999 times by a fit to meas.csv, which does not determine it', range: [1.0, 1.0]}
  rtt: 4 ms
  up: 996.6 Mbit/s
  down: 998.61 Mbit/s
  jitter: 0 ms
  delays: []
  loss: 0 %
  queue: 1000
  vary: false
  spread: null
  trace: null
  outages: []
  mcs: 7
  standard: 802.11n
  width: 20 MHz
  streams: 1
  power_factor: null
  phones_per_cell: null
  power_save: true
  sleep_after: 631.91 ms
  beacon: 102.4 ms
  radio: null
  background: idle
server:
  version: 1
  name: desktop
  description: A desktop PC as a server, with four workers running vectorised code.
  sources:
    cpu: {basis: assumed, source: A typical desktop processor, range: null}
    compute.step: {basis: assumed, source: 'Moved 1 times by a fit to meas.csv, which does not determine it', range: [0.249, 4.0]}
    compute.mac: {basis: assumed, source: A BLAS matrix-vector product on one core, range: [0.33, 3.0]}
    compute.object: {basis: measured, source: 'JDK 17 on a server: 5-9 us a value for boxed lists', range: [0.7, 1.3]}
    compute.message: {basis: assumed, source: 'Moved 1.03 times by a fit to meas.csv, which does not determine it', range: [0.242, 4.0]}
    compute.kernel_mac: {basis: assumed, source: A tuned kernel on one AVX2 core, range: [0.33, 3.0]}
    compute: {basis: assumed, source: Typical of Python and NumPy on one core, range: null}
    storage: {basis: assumed, source: Files in the page cache, range: [0.25, 4.0]}
    memory: {basis: assumed, source: A typical desktop, range: null}
    idle: {basis: assumed, source: A typical desktop, range: null}
    wifi: {basis: assumed, source: It is wired, range: null}
    workers: {basis: assumed, source: One for each core, range: null}
    max_batch: {basis: assumed, source: One for each core, range: [0.25, 4.0]}
    language.cpu: {basis: assumed, source: '70% of two channels of DDR4-3200, and about half of the int8 peak of four AVX2 cores', range: [0.4, 2.5]}
    language.cpu.power: {basis: assumed, source: Its four cores, range: [0.5, 1.5]}
    language.cpu.error: {basis: assumed, source: As on a phone that was not timed, range: [1.0, 1.5]}
    language.memory_share: {basis: assumed, source: A guess at what the system leaves, range: [0.7, 1.15]}
    compute.value: {basis: assumed, source: 'Moved 1 times by a fit to meas.csv, which does not determine it', range: [0.999, 1.0]}
    compute.message_byte: {basis: assumed, source: 'Moved 1 times by a fit to meas.csv, which does not determine it', range: [0.998, 1.0]}
    compute.connect: {basis: assumed, source: 'Moved 1 times by a fit to meas.csv, which does not determine it', range: [0.998, 1.0]}
  cpu:
    cores: 4
    active: 0 mW
    steps:
      - {clock: 3000 MHz, power: 15 W}
    clusters: []
    fp16: null
    int8: null
  clock: null
  threads: 1
  unit: cpu
  gpu: null
  npu: null
  compute:
    step: 2.0058 us
    mac: 100 ps
    value: 500.4 ps
    sigmoid: 3 ns
    convert: 2 ns
    print: 300 ns
    parse: 200 ns
    object: 7 us
    message: 51.698 us
    message_byte: 500.8 ps
    http: 100 us
    connect: 300.45 us
    cache: 8 MB
    memory_rate: 20 GB/s
    kernel_mac: 30 ps
    kernel_dense: null
    kernel_weight: 0 ms
    kernel_output: 0 ms
    kernel_depthwise: null
    kernel_grouped: null
    kernel_dense_output: 0 ms
    kernel_call: 0 ms
    kernel_parallel: null
    kernel_dense_parallel: null
    kernel_grouped_parallel: null
    kernel_memory_parallel: null
    kernel_power: null
    kernel_pace: 1.0
    kernel_error: 2.0
    kernel_dense_error: null
    stall: 0 %
    scaling: 100 %
  storage:
    rate: 1 GB/s
    latency: 0 ms
    overflow_rate: null
    power: 0 mW
    sync: 1 ms
  language:
    cpu:
      memory_rate: 35.8 GB/s
      mac: 5 ps
      wide_mac: null
      chunk: null
      attention: 0 ms
      pass: 1 ms
      sequence: 0 ms
      shard: 0 ms
      mixture_byte: 0 ms
      power: 60 W
      heat_share: 100 %
      error: 2.5
    gpu: null
    npu: null
    memory_share: 80 %
  cold: null
  loading: null
  heat: null
  memory: 16 GB
  idle: 30 W
  awake: 0 mW
  wifi: {transmit: 0 mW, receive: 0 mW, tail: 0 mW, sleep: 0 mW}
  battery: null
  workers: 4
  queue: null
  spread: []
  price: null
  gpus: 1
  max_batch: 4
  api: null
  layer_times: {}
  calibration: null
datasets: []
dataset: {features: null, classes: null}
model:
  name: null
  cut: best
  objective: latency
  measured:
    - device: desktop
      unit: cpu
      precision: null
      threads: 1
      latency: 5 ms
      spread: []
      layers: []
    - device: pixel8
      unit: cpu
      precision: fp32
      threads: 1
      latency: 13.1994 ms
      spread: []
      layers: []
  compressed: null
  weights: resident
  kind: blackbox
  precision: null
  input: 20 kB
  output: 1 kB
  memory: 0 kB
server_model: null
strategies: [device, server]
options:
  cascade: {threshold: null, share: null}
  adaptive: {probe_every: 5 s}
transport:
  kind: websocket
  encoding: float32
  connection: keep
  tls: false
  idle_restart: true
  ping: null
  timeout: 30 s
  tokens_per_message: 1
  retries: 0
  backoff: 0 ms
  fallback: none
workload:
  inferences: 20
  warmup: 1
  interval: 2 s
  arrivals: periodic
  loop: open
  phones: 1
  replications: 1
  when_busy: queue
  session: {length: 60 s, inferences: null, per_day: 70.0, cold: false}
energy: added
population:
  devices: {pixel8: 70 %, galaxy-a03s: 30 %}
  links: {wifi: 70 %, lte: 30 %}
  file: null
  users: 10000
  peak: 1.0
require:
  latency_p95: 150 ms
  first_token_p95: null
  battery_per_day: 5 %
  energy: null
  memory: null
  dropped: null
  accuracy: null
  failed: 1 %
  users: 60 %
  cost_per_month: null
sweep: []
