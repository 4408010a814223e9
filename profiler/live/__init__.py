"""Real runs on this machine: serving, measuring and metering."""
