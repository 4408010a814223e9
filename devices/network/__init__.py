"""Links: TCP by flights, over pipes, traces and Wi-Fi."""
