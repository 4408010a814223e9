# Speech to text, with a small model on the phone and a larger one on the server.
# Each is an encoder that runs once, and a decoder that runs for each token. The counts are those of
# Whisper tiny and small. Try: profiler run speech-to-text --set model.stages.1.repeat=100
version: 1
device: pixel6
link: lte
server: l4
model:
  kind: pipeline
  name: speech
  compressed: {size: 30 kB, encode: 30 ms, decode: 10 ms}   # an example: 10 s of Opus
  stages:
    - kind: layers
      name: encoder
      input_values: 240_000   # 80 bands x 3,000 frames: a clip is padded to 30 s
      layers:
        - {name: convolutions, op: conv, macs: 940_000_000, weights: 535_000, values: 576_000, activations: 1_728_000}
        - {name: blocks, op: dense, macs: 17_500_000_000, weights: 7_100_000, values: 576_000}
        # The decoder's keys and values for the clip, which it reads for each token.
        - {name: keys and values, op: dense, macs: 1_770_000_000, weights: 1_180_000, values: 4_608_000}
    - kind: layers
      name: decoder
      takes: tokens   # so it is never cut inside, and its answer is a token for each run
      repeat: {median: 25, p90: 60, high: 224}
      layers:
        - {name: blocks, op: dense, macs: 12_900_000, weights: 8_300_000, values: 384}
        - {name: vocabulary, op: dense, macs: 19_900_000, weights: 19_900_000, values: 51865}
server_model:
  kind: pipeline
  compressed: {size: 30 kB, encode: 30 ms, decode: 10 ms}
  stages:
    - kind: layers
      name: encoder
      input_values: 240_000
      layers:
        - {name: convolutions, op: conv, macs: 3_210_000_000, weights: 1_950_000, values: 1_152_000, activations: 3_456_000}
        - {name: blocks, op: dense, macs: 169_000_000_000, weights: 85_000_000, values: 1_152_000}
        - {name: keys and values, op: dense, macs: 21_200_000_000, weights: 14_200_000, values: 27_648_000}
    - kind: layers
      name: decoder
      takes: tokens
      repeat: same   # as many tokens as the phone's model
      layers:
        - {name: blocks, op: dense, macs: 127_000_000, weights: 99_000_000, values: 768}
        - {name: vocabulary, op: dense, macs: 39_800_000, weights: 39_800_000, values: 51865}
strategies: [device, server]
workload: {interval: 60 s, inferences: 100}
require: {latency_p95: 4 s}
