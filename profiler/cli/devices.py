"""`profiler devices`."""

import typer

app = typer.Typer(help="List, inspect and import phones, servers and links.", no_args_is_help=True)
