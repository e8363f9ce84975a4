"""A progress bar for streams of records, on a terminal only."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def progress_bar(shown: bool) -> Iterator[Callable[[int, float | None], None]]:
    """A function of the records so far and the fraction done, if that is known."""
    if not shown:
        yield lambda records, fraction: None
        return
    from rich import progress
    from rich.console import Console

    with progress.Progress(
        progress.TextColumn("{task.description}"),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeRemainingColumn(),
        console=Console(stderr=True),
        transient=True,
        auto_refresh=False,  # its thread would rule out forking
        redirect_stdout=False,
    ) as bar:
        task = bar.add_task("starting", total=None)
        yield lambda records, fraction: bar.update(
            task,
            refresh=True,
            description=f"{records:,} records",
            completed=fraction,
            total=None if fraction is None else 1,
        )
