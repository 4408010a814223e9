# Activity recognition on a wrist, with the paper's protocol: the wearable shuffles its features, its phone computes the
# hidden layer, and the wearable finishes. A window of 561 features comes every 1.28 s, as in UCI's HAR data.
#
# More features make the wearable's own work dearer, and a longer connection interval makes Bluetooth cheaper but slower.
# These show where the answer flips:
#   profiler crossover activity-watch --over dataset.features --from 50 --to 1000
#   profiler crossover activity-watch --over link.interval
version: 1
device: stm32l4       # a band's microcontroller; `watch` is a Wear OS watch
link: ble             # events every 30 ms; for what your phone grants, write {base: ble, interval: 15 ms, phy: 1M}
server: pixel8        # the wearer's own phone
datasets: [{name: activity, features: 561, classes: 6}]
model: {kind: elm, hidden: 500}
strategies: [device, split]
workload: {interval: 1.28 s}
require: {latency_p95: 1 s}
