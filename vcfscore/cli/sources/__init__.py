"""`vcfscore sources`."""

import typer

from vcfscore.cli.sources import fetch, prepare, show

command = typer.Typer(help="List, check, fetch, index and compile sources.", no_args_is_help=True)

for name, function, example in (
    ("list", show.list_, "-c lab.toml"),
    ("check", show.check, "gnomad='gnomad.chr{chrom}.vcf.bgz' --fields"),
    ("fetch", fetch.fetch, "phylop100 --assembly GRCh38"),
    ("index", prepare.index, "lab.csv --chrom Chr --pos Start -o lab.tsv.gz"),
    ("compile", prepare.compile_, "gnomad --around-genes -o gnomad.store"),
):
    command.command(name, epilog=f"Example: vcfscore sources {name} {example}")(function)
