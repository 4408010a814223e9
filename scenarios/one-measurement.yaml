# A model that is known only by one measured time, on three phones, against a server.
# Try: profiler crossover one-measurement --over link.rtt --set device=pixel4
version: 1
link: wifi
server: {base: desktop, distance: region}   # in the cloud; or edge, or local
model:
  kind: blackbox
  name: my-model
  input: 30 kB      # what the phone would send
  output: 1 kB      # what the server would answer
  measured:         # an example; put your own time here. Other machines are scaled from it
    - {device: pixel4, unit: cpu, precision: fp32, threads: 1, latency: 41 ms}
strategies: [device, server]
workload: {interval: 1 s}
require: {latency_p95: 100 ms}
sweep:
  device: [galaxy-a03s, pixel4, galaxy-s24]
