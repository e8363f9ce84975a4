"""The command in a process of its own, forked from one that has already made the slow imports."""

import multiprocessing
import multiprocessing.forkserver
import os
import sys
from contextlib import chdir
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from vcfscore import cli

_CONTEXT = multiprocessing.get_context("forkserver")
_CONTEXT.set_forkserver_preload(
    [
        *(f"vcfscore.cli.{name}" for name in cli.COMMANDS),
        *("vcfscore.training.material", "vcfscore.report", "vcfscore.api", "tests.forked"),
        *("vcfscore.sources.prepare.fetch", "pysam.bcftools", "matplotlib.backends.backend_svg"),
        *("vcfscore.streams.vcf", "vcfscore.streams.table", "tests.warm", "pytest"),
    ]
)


@dataclass(frozen=True)
class Ended:
    status: int
    stdout: str
    stderr: str


def _child(arguments, folder, environment, logs, prepare):
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    for descriptor in (1, 2):
        os.dup2(os.open(Path(logs, str(descriptor)), os.O_WRONLY | os.O_CREAT), descriptor)
    if prepare:
        prepare()
    sys.argv = ["vcfscore", *arguments]
    cli.main()


def forked(arguments, folder, prepare=None, **environment):
    """`prepare` runs in the child first. A run that hangs is a failure."""
    # From any other folder, the server would import the stray `tests` that pyranges installs.
    with chdir(Path(__file__).parents[1]):
        multiprocessing.forkserver.ensure_running()
    with TemporaryDirectory() as logs:
        given = list(map(str, arguments)), folder, {**os.environ, **environment}, logs, prepare
        child = _CONTEXT.Process(target=_child, args=given)
        child.start()
        child.join(120)
        if child.exitcode is None:
            child.kill()
            raise TimeoutError(arguments)
        ended = Ended(child.exitcode, *(Path(logs, name).read_text() for name in "12"))
    assert "Traceback" not in ended.stderr, ended.stderr
    return ended
