"""What a curious server could learn from a deployment's requests, worked out offline.

`tap` plays the device, `curious` plays the server, and `scores` alone sees both sides.
"""
