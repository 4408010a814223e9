version: 1
description: A server with one NVIDIA L4. It batches only language models.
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
memory: 24 GB
idle: 30 W
wifi: {transmit: 0 W, receive: 0 W, tail: 0 W, sleep: 0 W}
workers: 1
unit: gpu
gpu:
  name: L4
  fp32: {mac: 0.165 ps, depthwise: 0.165 ps, weight: 19 ps, output: 38.1 ps, call: 500 us, power: 43 W, error: 2.5}
  fp16: {mac: 0.0413 ps, depthwise: 0.165 ps, weight: 9.52 ps, output: 19 ps, call: 500 us, power: 43 W, error: 2.5}
  int8: {mac: 0.0207 ps, depthwise: 0.165 ps, weight: 4.76 ps, output: 9.52 ps, call: 500 us, power: 43 W, error: 2.5}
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
  memory: {basis: published, source: 'NVIDIA''s figure, second-hand from fpsbench.com'}
  idle: {basis: assumed, range: [0.5, 3], source: A typical desktop}
  wifi: {basis: assumed, source: It is wired}
  workers: {basis: assumed, source: 'One GPU, with no batching'}
  unit: {basis: assumed, source: Layered models run on the GPU}
  gpu: {basis: assumed, source: 'Its peak rates, bandwidth and power are second-hand, from fpsbench.com and grokipedia.com'}
  gpu.fp32: {basis: assumed, range: [0.5, 3], source: '40% of its 30.3 dense tera-operations a second (of fp32''s, for depthwise), and 70% of its 0.3 TB/s'}
  gpu.fp32.call: {basis: assumed, range: [0.4, 6], source: 'Launching about a hundred kernels, and copying the input and output'}
  gpu.fp32.power: {basis: assumed, range: [0.4, 1.67], source: 60% of its 72 W}
  gpu.fp32.error: {basis: assumed, range: [1, 1.5], source: No latency on this GPU was fitted}
  gpu.fp16: {basis: assumed, range: [0.5, 3], source: '40% of its 121 dense tera-operations a second (of fp32''s, for depthwise), and 70% of its 0.3 TB/s'}
  gpu.fp16.call: {basis: assumed, range: [0.4, 6], source: 'Launching about a hundred kernels, and copying the input and output'}
  gpu.fp16.power: {basis: assumed, range: [0.4, 1.67], source: 60% of its 72 W}
  gpu.fp16.error: {basis: assumed, range: [1, 1.5], source: No latency on this GPU was fitted}
  gpu.int8: {basis: assumed, range: [0.5, 3], source: '40% of its 242 dense tera-operations a second (of fp32''s, for depthwise), and 70% of its 0.3 TB/s'}
  gpu.int8.call: {basis: assumed, range: [0.4, 6], source: 'Launching about a hundred kernels, and copying the input and output'}
  gpu.int8.power: {basis: assumed, range: [0.4, 1.67], source: 60% of its 72 W}
  gpu.int8.error: {basis: assumed, range: [1, 1.5], source: No latency on this GPU was fitted}
  max_batch: {basis: published, source: 'vLLM''s default max_num_seqs on this GPU, in engine/arg_utils.py'}
  batch_tokens: {basis: published, source: 'vLLM''s default max_num_batched_tokens on this GPU, in engine/arg_utils.py'}
  compute.kernel_weight: {basis: measured, range: [0.47, 2.15], source: Fitted to 15 CPU times of CNNs and transformers in onnxruntime 1.32 on one core of an AMD EPYC with AVX2 and no VNNI}
  compute.kernel_output: {basis: measured, range: [0.47, 2.15], source: Fitted to 15 CPU times of CNNs and transformers in onnxruntime 1.32 on one core of an AMD EPYC with AVX2 and no VNNI}
  compute.kernel_dense_output: {basis: measured, range: [0.47, 2.15], source: Fitted to 15 CPU times of CNNs and transformers in onnxruntime 1.32 on one core of an AMD EPYC with AVX2 and no VNNI}
  compute.kernel_error: {basis: assumed, range: [1, 1.5], source: 'The p90 with whole families left out, 1.39, widened for another CPU'}
  cpu.int8: {basis: measured, range: [0.32, 3.12], source: Fitted to 24 CPU times of CNNs and transformers in onnxruntime 1.32 on one core of an AMD EPYC with AVX2 and no VNNI}
  cpu.int8.error: {basis: assumed, range: [1, 1.5], source: 'The p90 with whole families left out, 1.96, widened for another CPU'}
  language.gpu: {basis: assumed, range: [0.67, 1.5], source: 'Fitted to llama.cpp on an RTX 4000 Ada, which has the same chip, in Dai''s GPU-Benchmarks-on-LLM-Inference; the memory rate is scaled by their bandwidths'}
  language.gpu.sequence: {basis: assumed, range: [0.5, 2], source: As the H100}
  language.gpu.shard: {basis: assumed, range: [0.5, 3], source: 'Twice the H100''s, as it has no NVLink'}
  language.gpu.mixture_layer: {basis: assumed, range: [0.5, 3], source: 'Twice the H100''s, as it has no NVLink'}
  language.gpu.mixture_token: {basis: assumed, range: [0.5, 3], source: 'Twice the H100''s, as it has no NVLink'}
  language.gpu.power: {basis: assumed, range: [0.7, 1.03], source: Nearly its limit of 72 W}
  language.gpu.error: {basis: assumed, range: [1, 1.5], source: No model was timed on an L4}
  language.memory_share: {basis: assumed, range: [0.85, 1.04], source: 'vLLM''s usual 90% of its real size, recalled'}
language:
  gpu:
    memory_rate: 285 GB/s
    mac: 0.0412 ps
    attention: 0.334 ps
    pass: 3.19 ms
    sequence: 47.5 us
    shard: 2.02 ms
    mixture_layer: 83.2 us
    mixture_token: 246 ns
    power: 70 W
    error: 1.5
  memory_share: 90 %
max_batch: 256
batch_tokens: 2048
