"""Real runs on this machine: training, serving, classifying, measuring and metering."""
