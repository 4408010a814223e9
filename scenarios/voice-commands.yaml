# A spoken command now and then, on poor home Wi-Fi. It has the shape of ISOLET: 617 features, 26 classes.
# The large model is read from flash each time, since a background app is not kept in memory.
# Most commands find the connection closed, and pay for a new one. Try: --set transport.ping=50s
version: 1
device: nexus6
link:
  base: wifi
  mcs: 3
  rtt: 30 ms
  jitter: 10 ms
  loss: 1 %
  up: 10 Mbit/s
  down: 50 Mbit/s
  sources:
    mcs: {basis: assumed, source: A room or two from the access point}
    rtt: {basis: assumed, range: [0.33, 3], source: Home broadband to a server in the same region}
    jitter: {basis: assumed, range: [0.25, 4], source: A line that the household shares}
    loss: {basis: assumed, range: [0.1, 3], source: Poor home Wi-Fi}
    up: {basis: assumed, range: [0.2, 5], source: Home broadband}
    down: {basis: assumed, range: [0.2, 5], source: Home broadband}
server: {base: desktop, distance: region}
datasets: [{name: commands, features: 617, classes: 26}]
model: {kind: elm, hidden: 3000, weights: reload}
transport: {encoding: uint8, timeout: 500 ms, retries: 1, fallback: device}
workload: {inferences: 500, interval: 2 min, arrivals: poisson}
require: {latency_p95: 250 ms, battery_per_day: 1 %}
