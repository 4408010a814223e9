version: 1
description: A hosted service for language models, as a server. Give it your provider's speed and prices.
cpu:
  cores: 1
  steps: [{clock: 3000 MHz, power: 0 W}]
compute: {mac: 0.1 ns, kernel_mac: 0.03 ns}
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
  api.cache_discount: {basis: published, source: "OpenAI, Prompt Caching in the API (openai.com/index/api-prompt-caching), for GPT-4o and GPT-4o mini; give your provider's as cached_price"}
  api.least_cached: {basis: published, source: "OpenAI, Prompt Caching in the API (openai.com/index/api-prompt-caching)"}
