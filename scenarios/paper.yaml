# The experiment of Hashimoto, Kaneda and Zhao, "An ELM-Based Privacy Preserving Protocol for Cloud Systems".
# Without the rows of australian, satimage and usps it runs on their shapes; `profiler datasets fetch` gets them.
version: 1
device:
  base: nexus6
  compute:
    object: 12.7 us   # chosen to match: the paper does not say how its weights were laid out as Java objects
  sources:
    compute.object:
      basis: assumed
      range: [0.1, 1.5]
      source: Chosen to match the paper. An object of 10 fields took 12.7 us on a Nexus 5 (afrish/androidserializationtest)
link:
  base: wifi
  rtt: 4 ms           # chosen to match: the paper gives no round-trip time
  power_save: true    # chosen to match: not stated
  sources:
    rtt: {basis: assumed, range: [0.25, 2.5], source: Chosen to match the paper. A server on the local network or near it}
    power_save: {basis: assumed, source: The paper does not say}
server: desktop       # on the same network; its Table III is not in our copy
datasets: [iris, australian, satimage, usps]
model:
  kind: elm
  keys: 5
  solver: pinv
  weights: reload         # Figs. 6 and 7 load the weights inside the timed span,
  format: java            # as serialised Java objects,
  server_weights: reload  # and the server loads its own for each request (Fig. 8)
strategies: [device, split]
transport:
  kind: http
  encoding: json
  connection: new     # chosen to match: bottle's built-in server closes each connection, but the paper does not name it
workload: {inferences: 30, loop: closed, interval: 0 s}
sweep:
  model.hidden: [100, 500, 1000]
