"""Carrying out many tasks: on this machine's cores or on a Dask cluster, and so that a run can be resumed."""
