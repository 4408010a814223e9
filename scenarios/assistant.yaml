# A chat assistant: a 3 B language model on three phones, against an 8 B model streamed from a server.
# Try: profiler predict assistant --set model.name=llama-3.2-1b
# Or with no prompt cache: profiler predict assistant --set model.prompt_cache=false
# Or a hosted service: profiler predict assistant --set server=api
# Or find where the answer flips: profiler crossover assistant --over model.answer_tokens
version: 1
link: lte
server: h100
model:
  kind: llm
  name: llama-3.2-3b
  bits: 4.9
  history: true                 # each session is one conversation
  system_tokens: 300
  prompt_tokens: 50             # what the user adds at each turn
  answer_tokens: 150
server_model: {kind: llm, name: llama-3-8b, bits: 16}
strategies: [device, server]
workload:
  inferences: 18
  loop: closed
  interval: 30 s                # to read an answer and write the next prompt
  session: {inferences: 6, per_day: 4}
sweep:                          # each phone with the unit that suits it
  - {device: [pixel8], device.unit: [cpu]}
  - {device: [galaxy-s24], device.unit: [npu]}
  - {device: [iphone17pro], device.unit: [gpu]}
