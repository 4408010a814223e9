"""The extreme learning machine and the protocol of Hashimoto, Kaneda and Zhao that splits it."""
