"""The simulated world: phones, links and servers. It knows work and bytes, not models."""
