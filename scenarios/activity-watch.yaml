version: 1
device: pixel5
link: ble
datasets: [{name: activity, features: 561, classes: 6}]
model: {kind: elm, hidden: 1000}
strategies: [device, split, server]
workload: {interval: 2.56 s}
