"""`vcfscore shards`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

command = Typer(
    help="Split one VCF among jobs, and gather their outputs.",
    no_args_is_help=True,
    add_completion=False,
)
Source = Annotated[Path, Argument(metavar="IN", help="The indexed .vcf.gz or BCF.")]


@command.command()
def split(
    source: Source,
    count: Annotated[int, Option("-n", "--shards", min=1, max=10_000, help="How many.")],
    folder: Annotated[Path, Option("-o", "--output", help="Folder for 0.bed, 1.bed and so on.")],
) -> None:
    """Write each shard's regions, for: vcfscore annotate IN -R 0.bed --regions-overlap pos."""
    from vcfscore import shards

    plan = shards.split(source, count)
    folder.mkdir(parents=True, exist_ok=True)
    for number, regions in enumerate(plan):
        shards.write_regions(folder / f"{number}.bed", regions)


@command.command()
def gather(
    source: Source,
    parts: Annotated[list[Path], Argument(metavar="SHARD...", help="Annotated, and in order.")],
    output: Annotated[Path, Option("-o", "--output", help="A .vcf.gz or BCF, as the shards are.")],
) -> None:
    """Join and index annotated shards, if together they hold as many records as IN."""
    from vcfscore import shards

    shards.gather(source, parts, output)
