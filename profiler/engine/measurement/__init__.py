"""What a measured run needs besides its host: a server, and this machine's energy counters."""
