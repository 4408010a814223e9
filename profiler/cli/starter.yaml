# This is a Splitwatt scenario. Run it with `profiler run FILE`.
# Every value here is an example. Every key has a default, and quantities need units.
# To start from your own model, log or dataset, give that file to `profiler init`.
version: 1
seed: 1

# The device, the link and the server each take a name from `profiler devices list`, a YAML file,
# or a base with changes. For an Android phone that is not listed, make a file with
# `profiler devices import power_profile.xml --out my-phone.yaml`.
device: pixel5
link:
  base: wifi          # Others are wired, lte and 5g.
  # rtt: 40 ms        # This is the whole round trip. Without it, the server's distance decides.
  up: 20 Mbit/s
  down: 100 Mbit/s
server:
  base: desktop
  distance: region    # It may also be edge or local.

# A dataset is a name from `profiler datasets list`, a file of yours, or a shape with no rows.
# A file's path starts from this scenario's folder.
datasets:
  - digits
  # - {file: my-data.csv, label: activity}
  - {name: sensors, features: 561, classes: 6}

model:
  kind: elm           # The other kinds are onnx, tflite, layers, blackbox, llm, sklearn and exchange.
  hidden: 1000
  weights: resident   # With reload, they are read from flash for each inference.

strategies: [device, split]   # You can add server and masked.

transport:
  kind: websocket     # It may also be http or tcp.
  encoding: float32   # It may also be float16, uint8 or json.
  timeout: 30 s

workload:
  inferences: 200
  interval: 1 s
  arrivals: periodic  # With poisson, inputs come at random times.
  phones: 1

# This is your budget. Of the strategies that meet it, the verdict names the one that uses least energy.
require:
  latency_p95: 100 ms
  battery_per_day: 5 %

# A sweep runs every combination of the values that it lists, for any dotted paths.
# To run just one of them, add a flag such as `--set model.weights=reload`.
sweep:
  model.weights: [resident, reload]
