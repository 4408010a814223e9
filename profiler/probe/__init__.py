"""`profiler probe`: a phone's browser measures its link to this machine."""
