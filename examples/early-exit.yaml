# profiler run examples/early-exit.yaml --plugin examples/early_exit.py
version: 1
datasets: [digits]
model: {hidden: 4000, keys: 2, weights: reload}
strategies: [device, server, early-exit]
workload: {inferences: 250, warmup: 100}   # it learns during the warm-up
