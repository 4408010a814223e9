version: 1
description: 'A hosted service for language models, as a server. Give it your provider''s speed and prices.'
cpu:
  cores: 1
  steps:
    - {clock: 3000 MHz, power: 0 W}
  int8: {mac: 9.6 ps, weight: 59 ps, output: 694 ps, dense_output: 1.72 ns, error: 3.12}
compute:
  mac: 0.1 ns
  kernel_mac: 20.7 ps
  kernel_weight: 194 ps
  kernel_output: 250 ps
  kernel_dense_output: 1.35 ns
  kernel_error: 2.15
storage: {rate: null}
idle: 0 W
wifi: {transmit: 0 W, receive: 0 W, tail: 0 W, sleep: 0 W}
workers: 1000
api: {first_token: 400 ms, tokens_per_s: 80, cache_discount: 50 %, least_cached: 1024, cache_lifetime: 5 min}
sources:
  cpu: {basis: assumed, source: One core of a desktop; a language model does not use it}
  compute: {basis: assumed, range: [0.33, 3], source: As the desktop; a language model does not use it}
  workers: {basis: assumed, source: A provider has room for every request}
  api.first_token: {basis: assumed, range: [0.4, 4], source: A guess for a small model that does not reason first; no service was timed}
  api.cache_lifetime: {basis: published, source: 'Anthropic''s default, in Prompt caching (platform.claude.com/docs/en/build-with-claude/prompt-caching)'}
  api.tokens_per_s: {basis: assumed, range: [0.35, 3], source: A guess for a small model; no service was timed}
  api.cache_discount: {basis: published, source: 'OpenAI, Prompt Caching in the API (openai.com/index/api-prompt-caching), for GPT-4o and GPT-4o mini; give your provider''s as cached_price'}
  api.least_cached: {basis: published, source: 'OpenAI, Prompt Caching in the API (openai.com/index/api-prompt-caching)'}
  compute.kernel_mac: {basis: measured, range: [0.47, 2.15], source: Fitted to 15 CPU times of CNNs and transformers in onnxruntime 1.32 on one core of an AMD EPYC with AVX2 and no VNNI}
  compute.kernel_weight: {basis: measured, range: [0.47, 2.15], source: Fitted to 15 CPU times of CNNs and transformers in onnxruntime 1.32 on one core of an AMD EPYC with AVX2 and no VNNI}
  compute.kernel_output: {basis: measured, range: [0.47, 2.15], source: Fitted to 15 CPU times of CNNs and transformers in onnxruntime 1.32 on one core of an AMD EPYC with AVX2 and no VNNI}
  compute.kernel_dense_output: {basis: measured, range: [0.47, 2.15], source: Fitted to 15 CPU times of CNNs and transformers in onnxruntime 1.32 on one core of an AMD EPYC with AVX2 and no VNNI}
  compute.kernel_error: {basis: assumed, range: [1, 1.5], source: 'The p90 with whole families left out, 1.39, widened for another CPU'}
  cpu.int8: {basis: measured, range: [0.32, 3.12], source: Fitted to 24 CPU times of CNNs and transformers in onnxruntime 1.32 on one core of an AMD EPYC with AVX2 and no VNNI}
  cpu.int8.error: {basis: assumed, range: [1, 1.5], source: 'The p90 with whole families left out, 1.96, widened for another CPU'}
