"""Notes and summaries on stderr, and the option that silences them."""

import sys
from collections.abc import Callable
from typing import Annotated

from typer import Option

QuietOption = Annotated[bool, Option("-q", "--quiet", help="Print nothing but errors.")]


def note_printer(quiet: bool) -> Callable[[str], None]:
    return lambda line: None if quiet else print(f"vcfscore: {line}", file=sys.stderr)
