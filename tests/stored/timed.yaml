base: ideal
layer_times:
  65a0e9e9ec169cfc/1: [1 ms, 2 ms]
  36c6c35dbdf062b0/1: [4 ms]
  b016b0d28f1d7bf8/1: [5 ms, 6 ms]
