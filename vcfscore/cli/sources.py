"""`vcfscore sources`."""

import typer

command = typer.Typer(help="List, check, fetch and compile sources.", no_args_is_help=True)
