# MobileNetV2 on a camera frame, on a Pixel 6, over Wi-Fi and LTE. It needs no download and no framework.
# Try: profiler run mobile-vision --set model.compressed=null   (the input then goes up as a 150 kB tensor)
version: 1
device: pixel6
server: {base: desktop, distance: region}   # in the cloud; or edge, or local
model:
  kind: layers
  name: mobilenet-v2
  layers: mobilenet-v2.csv      # counted from the architecture in Sandler et al. 2018, at 224 x 224
  input_values: 150528
  compressed: {size: 15 kB, encode: 2 ms, decode: 0.5 ms}   # a JPEG; its size and times are assumed
  cut: best
strategies: [device, split, server]
transport: {encoding: uint8}
workload: {interval: 1 s}
sweep:
  link: [wifi, lte]
