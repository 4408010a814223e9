# Handheld scanners in a warehouse: 25 to an access point, all on one small server on the site.
# Try: profiler crossover fleet --over workload.phones --metric latency
version: 1
device: nexus6
link:
  base: wifi
  phones_per_cell: 25
  sources: {phones_per_cell: {basis: assumed, source: The warehouse of this example}}
server:
  base: desktop
  workers: 1
  sources: {workers: {basis: assumed, source: The small server of this example}}
datasets: [{name: scan, features: 2048, classes: 20}]
model: {kind: elm, hidden: 10000}
transport: {encoding: uint8}
workload: {inferences: 40, interval: 1 s, arrivals: poisson}
require: {latency_p95: 150 ms}
sweep:
  workload.phones: [1, 25, 100, 200, 300]
