# A camera app that labels five frames a second, in five sessions of a minute each day. Try: profiler decide camera-app
# The shares of phones and links, the number of users and the price are examples: put in your own.
version: 1
model:
  kind: layers
  name: mobilenet-v2
  layers: mobilenet-v2-operators.csv
  precision: int8
  input_values: 150528
  compressed: {size: 15 kB, encode: 2 ms, decode: 0.5 ms}   # a JPEG; its size and times are assumed
strategies: [device, server, race, adaptive]
workload:
  interval: 200 ms
  when_busy: drop
  session: {length: 1 min, per_day: 5, cold: true}
population:
  devices: {galaxy-a03s: 30 %, pixel6: 45 %, galaxy-s24: 25 %}
  links: {wifi: 55 %, lte: 35 %, lte-poor: 10 %}
  users: 100000
  peak: 3
device: pixel6   # for `run` and `predict`, which take one phone on one link
server:
  base: desktop   # in a cloud region. Try: --set server.distance=edge
  price: 0.40 USD/h
  sources: {price: {basis: assumed, range: [0.5, 2], source: The price of this example}}
require: {latency_p95: 100 ms, battery_per_day: 2 %, dropped: 5 %, users: 95 %}
