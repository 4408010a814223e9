# The cases on which `make validate` compares `run` with `measure`. Calibration times none of these shapes.
# To check against a server of your own, start `profiler serve self-check` there.
version: 1
link: wired
server: {distance: local}
datasets: [{name: check, features: 561, classes: 6}]
model: {keys: 2}
strategies: [device, split]
workload: {inferences: 30, warmup: 5, loop: closed, interval: 30 ms}
sweep:
  - {dataset.features: [64], model.hidden: [1000], model.weights: [resident], transport.encoding: [float32]}
  - {dataset.features: [256], model.hidden: [2000], model.weights: [reload], transport.encoding: [json]}
  - {dataset.features: [561], model.hidden: [6000], model.weights: [resident], transport.encoding: [float16]}
  - {dataset.features: [36], model.hidden: [500], model.weights: [reload], transport.encoding: [json]}
  - {dataset.features: [617], model.hidden: [12000], model.weights: [reload], transport.encoding: [float32]}
  - {dataset.features: [2048], model.hidden: [5000], model.weights: [resident], transport.encoding: [uint8]}
