# A small network on the phone answers the digits that it is sure of, and an ensemble on the server gets the rest.
# The small one has learnt the ensemble's decision boundary. Try: profiler run cascade --set model.distil=false
version: 1
device: pixel4
link: wifi
datasets: [digits]
model:
  kind: sklearn
  estimator: MLPClassifier
  params:
    hidden_layer_sizes: [6]
    activation: tanh
    learning_rate_init: 0.03   # large steps and an early stop keep the training short
    batch_size: 1000
    tol: 0.001
    n_iter_no_change: 5
  distil: true
server_model:
  kind: sklearn
  estimator: VotingClassifier
  members: [SVC, KNeighborsClassifier, ExtraTreesClassifier]
strategies: [device, server, cascade]
options: {cascade: {threshold: 0.9}}
workload: {inferences: 359}   # every held-out row once
require: {accuracy: 98 %}
