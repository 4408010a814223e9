# The paper's experiment with the weights kept in memory, as an app would keep them.
version: 1
base: paper
model: {weights: resident, server_weights: resident}
