version: 1
description: 'A desktop PC as a server, with four workers running vectorised code.'
cpu:
  cores: 4
  steps:
    - {clock: 3000 MHz, power: 15 W}
  int8: {mac: 9.6 ps, weight: 59 ps, output: 694 ps, dense_output: 1.72 ns, error: 3.12}
compute:
  step: 2 us
  mac: 0.1 ns
  value: 0.5 ns
  sigmoid: 3 ns
  convert: 2 ns
  print: 300 ns
  parse: 200 ns
  object: 7 us
  message: 50 us
  message_byte: 0.5 ns
  http: 100 us
  connect: 300 us
  cache: 8 MB
  memory_rate: 20 GB/s
  kernel_mac: 20.7 ps
  kernel_weight: 194 ps
  kernel_output: 250 ps
  kernel_dense_output: 1.35 ns
  kernel_error: 2.15
storage: {rate: 1 GB/s, sync: 1 ms}
memory: 16 GB
idle: 30 W
wifi: {transmit: 0 W, receive: 0 W, tail: 0 W, sleep: 0 W}
workers: 4
sources:
  cpu: {basis: assumed, source: A typical desktop processor}
  cpu.steps: {basis: assumed, range: [0.4, 2], source: A typical desktop processor}
  compute.step: {basis: assumed, range: [0.25, 4], source: The overhead of a NumPy call}
  compute.mac: {basis: assumed, range: [0.33, 3], source: A BLAS matrix-vector product on one core}
  compute.object: {basis: measured, range: [0.7, 1.3], source: 'JDK 17 on a server: 5-9 us a value for boxed lists'}
  compute.message: {basis: assumed, range: [0.25, 4], source: A Python websocket server}
  compute.kernel_mac: {basis: measured, range: [0.47, 2.15], source: Fitted to 15 CPU times of CNNs and transformers in onnxruntime 1.32 on one core of an AMD EPYC with AVX2 and no VNNI}
  compute: {basis: assumed, range: [0.25, 4], source: Typical of Python and NumPy on one core}
  compute.cache: {basis: assumed, range: [0.25, 4], source: One core's share of a typical cache}
  compute.memory_rate: {basis: assumed, range: [0.5, 2], source: What one core typically reads}
  storage: {basis: assumed, range: [0.25, 4], source: Files in the page cache}
  memory: {basis: assumed, source: A typical desktop}
  idle: {basis: assumed, range: [0.5, 3], source: A typical desktop}
  wifi: {basis: assumed, source: It is wired}
  workers: {basis: assumed, source: One for each core}
  max_batch: {basis: assumed, range: [0.25, 4], source: One for each core}
  compute.kernel_weight: {basis: measured, range: [0.47, 2.15], source: Fitted to 15 CPU times of CNNs and transformers in onnxruntime 1.32 on one core of an AMD EPYC with AVX2 and no VNNI}
  compute.kernel_output: {basis: measured, range: [0.47, 2.15], source: Fitted to 15 CPU times of CNNs and transformers in onnxruntime 1.32 on one core of an AMD EPYC with AVX2 and no VNNI}
  compute.kernel_dense_output: {basis: measured, range: [0.47, 2.15], source: Fitted to 15 CPU times of CNNs and transformers in onnxruntime 1.32 on one core of an AMD EPYC with AVX2 and no VNNI}
  compute.kernel_error: {basis: assumed, range: [1, 1.5], source: 'The p90 with whole families left out, 1.39, widened for another CPU'}
  cpu.int8: {basis: measured, range: [0.32, 3.12], source: Fitted to 24 CPU times of CNNs and transformers in onnxruntime 1.32 on one core of an AMD EPYC with AVX2 and no VNNI}
  cpu.int8.error: {basis: assumed, range: [1, 1.5], source: 'The p90 with whole families left out, 1.96, widened for another CPU'}
  language.cpu: {basis: assumed, range: [0.4, 2.5], source: '70% of two channels of DDR4-3200, and about half of the int8 peak of four AVX2 cores'}
  language.cpu.power: {basis: assumed, range: [0.5, 1.5], source: Its four cores}
  language.cpu.error: {basis: assumed, range: [1, 1.5], source: As on a phone that was not timed}
  language.memory_share: {basis: assumed, range: [0.7, 1.15], source: A guess at what the system leaves}
language:
  cpu:
    memory_rate: 35.8 GB/s
    mac: 5 ps
    pass: 1 ms
    power: 60 W
    error: 2.5
  memory_share: 80 %
max_batch: 4
