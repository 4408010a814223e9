# Activity recognition out of doors: a window of 561 sensor features every 2.56 s, as in UCI's HAR data, on LTE.
# The radio's tail is longer than the interval, so the split keeps it awake all day.
version: 1
device: pixel5
link: lte
datasets: [{name: activity, features: 561, classes: 6}]
model: {kind: elm, hidden: 4000}
strategies: [device, split, server]
workload: {interval: 2.56 s}
require: {latency_p95: 100 ms, battery_per_day: 2 %}
