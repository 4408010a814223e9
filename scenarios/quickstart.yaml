# Classify on a Nexus 6, or split the work with a server over Wi-Fi: which takes less time and energy?
# It needs no download. Try: profiler run quickstart --set link=lte
version: 1
seed: 1
device: nexus6
link: wifi
server: desktop   # over Wi-Fi it is on the same network. Try: --set server.distance=region
datasets:
  - wine      # 13 features
  - digits    # 64 features
  - {name: har, features: 561, classes: 6}   # the shape of UCI's activity recognition data, with no rows
model: {kind: elm, keys: 2}   # the paper has 5; more keys take longer to train, and change no time or energy
strategies: [device, split]
workload: {inferences: 200, interval: 1 s}
sweep:
  model.weights: [resident, reload]   # kept in memory, or read from flash for each inference
  model.hidden: [100, 1000, 5000]
