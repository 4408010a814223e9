"""A scenario whose figures follow by hand."""

PLAIN = {
    "device": {
        "base": "ideal",
        "compute": {"mac": "10 ns"},
        "cpu": {"steps": [{"clock": "1 GHz", "power": "2 W"}]},
    },
    "server": "ideal",
    "link": {"base": "wired", "rtt": "10 ms", "up": "1000 Gbit/s", "down": "1000 Gbit/s"},
    "datasets": [{"name": "shape", "features": 1000, "classes": 2}],
    "workload": {"interval": "10 s"},
}
