# MobileNetV2 on a cheap, a middle and a flagship phone, by unit and precision, against a server.
# Try: profiler predict phones --set link=lte
# Or settle a close call with a time of your own:
#   profiler predict phones --set 'model.measured=[{device: pixel4, unit: gpu, latency: 9 ms}]'
version: 1
link: wifi
server: {base: desktop, distance: region}   # in the cloud; or edge, or local
model:
  kind: layers
  name: mobilenet-v2
  # One row for each operator, counted from the architecture in Sandler et al. 2018, at 224 x 224.
  # Inside a residual block, `values` includes the block's input, which a cut must also send.
  layers: mobilenet-v2-operators.csv
  input_values: 150528
  compressed: {size: 15 kB, encode: 2 ms, decode: 0.5 ms}   # a JPEG; its size and times are assumed
strategies: [device, server]    # add `split` to price every cut as well
workload: {interval: 1 s}
sweep:                          # one grid for each unit, as not every unit has every precision
  - device: [galaxy-a03s, pixel4, galaxy-s24]
    device.unit: [cpu]
    model.precision: [fp32, int8]
  - device: [galaxy-a03s, pixel4, galaxy-s24]
    device.unit: [gpu]
    model.precision: [fp16]
  - device: [galaxy-s24]
    device.unit: [npu]
    model.precision: [int8]
