# VGG-16 split between a Raspberry Pi 4 and a GPU server, as measured in DynaSplit (arXiv 2410.23881).
# Its constants were fitted with `profiler calibrate --from` to that study's medians at the even cuts.
# The study ran its heads quantised, in TFLite, and left the threads at the default, taken here as one.
# Select a case with: profiler run vgg16-pi --set model.cut=7 --set device.clock=1400MHz
version: 1
model: {kind: layers, name: vgg16, layers: vgg16.csv, input: 602112 B, precision: int8, cut: best}
strategies: [split]   # cut 0 sends a float32 image to the server, and 22 is all on the Pi
transport: {encoding: uint8, idle_restart: false}
workload: {inferences: 20, warmup: 3, loop: closed, interval: 0 s}
energy: total         # the study metered the whole board, idle draw included
device:
  base: raspberry-pi-4
  cpu:
    steps:
      - {clock: 600 MHz, power: 138.1 mW}
      - {clock: 800 MHz, power: 184.8 mW}
      - {clock: 1000 MHz, power: 230.5 mW}
      - {clock: 1200 MHz, power: 379.3 mW}
      - {clock: 1400 MHz, power: 540.7 mW}
      - {clock: 1600 MHz, power: 833.4 mW}
      - {clock: 1800 MHz, power: 1.231 W}
    int8: {mac: 101.32 ps, weight: 382.97 ps, output: 9.8559 ns}
  compute:
    step: 1.4755 ms
    value: 3.5568 ns
    convert: 6.6938 ns
    message: 234.24 us
    message_byte: 1.2992 ns
    stall: 13.556 %
  idle: 3.1834 W
  sources:
    cpu.steps: {basis: measured, source: Fitted to DynaSplit, range: [0.888, 1.126]}
    idle: {basis: measured, source: Fitted to DynaSplit, range: [0.978, 1.023]}
    compute.step: {basis: assumed, source: 'From the fit to DynaSplit, which does not determine it alone', range: [0.25, 4.0]}
    compute.value: {basis: assumed, source: 'From the fit to DynaSplit, which does not determine it alone', range: [0.33, 3.0]}
    compute.convert: {basis: assumed, source: 'From the fit to DynaSplit, which does not determine it alone', range: [0.33, 3.0]}
    compute.message: {basis: assumed, source: 'From the fit to DynaSplit, which does not determine it alone', range: [0.25, 4.0]}
    compute.message_byte: {basis: assumed, source: 'From the fit to DynaSplit, which does not determine it alone', range: [0.25, 4.0]}
    cpu.int8.mac: {basis: measured, source: Fitted to DynaSplit, range: [0.946, 1.057]}
    cpu.int8.weight: {basis: assumed, source: 'From the fit to DynaSplit, which does not determine it alone', range: [0.67, 1.5]}
    cpu.int8.output: {basis: measured, source: Fitted to DynaSplit, range: [0.708, 1.413]}
    compute.stall: {basis: measured, source: Fitted to DynaSplit, range: [0.673, 1.485]}
link:
  base: wired
  rtt: 277.64 us
  up: 451.5 Mbit/s
  down: 580 Mbit/s
  sources:
    rtt: {basis: assumed, source: 'From the fit to DynaSplit, which does not determine it alone', range: [0.25, 4.0]}
    up: {basis: assumed, source: 'From the fit to DynaSplit, which does not determine it alone', range: [0.5, 2.0]}
    down: {basis: assumed, source: 'The rate at which DynaSplit streamed its batches, taken for the replies too', range: [0.5, 1.7]}
server:   # it took about 70 ms whatever the cut
  base: ideal
  name: gpu-server
  distance: local
  description: The study's GPU server.
  cpu: {int8: {mac: 0.58916 ps}}
  compute: {message: 33.676 ms}
  sources:
    compute.message: {basis: assumed, source: 'From the fit to DynaSplit, which does not determine it alone', range: [0.5, 2.0]}
    cpu.int8.mac: {basis: assumed, source: 'From the fit to DynaSplit, which does not determine it alone', range: [0.25, 4.0]}
