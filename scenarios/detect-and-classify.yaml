# A detector finds up to six objects in each frame, and a classifier names each crop.
# The counts are round examples. Try: profiler run detect-and-classify --set link=lte
version: 1
device: pixel6
link: wifi
server: {base: desktop, distance: region}
model:
  kind: pipeline
  name: objects
  stages:
    - kind: layers
      name: detector
      precision: int8   # each stage has a precision of its own, and may have a `unit`
      input: 307 kB     # 320 x 320 x 3 bytes
      compressed: {size: 60 kB, encode: 6 ms, decode: 1 ms}   # the whole frame as a JPEG
      layers:
        - {name: backbone, op: conv, macs: 600_000_000, weights: 2_200_000, activations: 13_000_000, output: 358 kB}
        - {name: boxes, op: conv, macs: 200_000_000, weights: 2_100_000, activations: 1_000_000, output: 240 B}
    - kind: layers
      name: classifier
      takes: crop                 # each run has an input of its own, cut from the frame
      repeat: {low: 0, high: 6}   # with no crop, `split` has nothing to ask the server
      input: 151 kB               # 224 x 224 x 3 bytes
      compressed: {size: 8 kB, encode: 1 ms, decode: 0.2 ms}
      layers:
        - {name: features, op: conv, macs: 1_800_000_000, weights: 11_200_000, activations: 2_500_000, values: 512}
        - {name: classes, op: dense, macs: 51200, weights: 51200, values: 100}
strategies: [device, split, server]
workload: {interval: 1 s, inferences: 140}
require: {latency_p95: 600 ms}
