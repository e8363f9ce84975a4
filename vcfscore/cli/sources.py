"""`vcfscore sources`: list, check, fetch and compile."""

import shutil
import sys
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from vcfscore.cli.options import (
    AssemblyOption,
    ConfigOption,
    FastaOption,
    PackOption,
    SourceOption,
    settings_of,
)
from vcfscore.config import Settings, assembly_named, load_settings, user_config_path
from vcfscore.errors import UsageError, VcfscoreError

if TYPE_CHECKING:
    from vcfscore.sources.source import Source

command = typer.Typer(help="List, check, fetch and compile sources.", no_args_is_help=True)

_NAMES_HELP = "A configured source's NAME, or NAME=PATH."


@command.command("list", epilog="Example: vcfscore sources list")
def list_(config: ConfigOption = None) -> None:
    """Show your sources, the layouts that are recognised, and what can be fetched."""
    from vcfscore.sources.access import shown
    from vcfscore.sources.fetch import downloads
    from vcfscore.sources.presets import presets

    specs = load_settings(config).sources
    print(f"Configured in {config or user_config_path()}:")
    _table([(spec.name, " ".join(map(shown, spec.paths))) for spec in specs] or [("none",)])
    print("\nPresets:")
    _table([(x.name, x.family or "for --copy", x.title) for x in presets().values()])
    print("\nTo fetch:")
    _table([(x.name, " ".join(x.addresses), x.title) for x in downloads().values()])


@command.command(epilog="Example: vcfscore sources check gnomad=gnomad.chr{chrom}.vcf.bgz")
def check(
    names: Annotated[list[str] | None, Argument(metavar="[SOURCE]...", help=_NAMES_HELP)] = None,
    fields: Annotated[bool, Option("--fields", help="List every field, with its type.")] = False,
    sources: SourceOption = None,
    config: ConfigOption = None,
    assembly: AssemblyOption = None,
    fasta: FastaOption = None,
) -> None:
    """Open sources as a run would, and show what each holds and feeds. Default: all of yours."""
    from vcfscore.alleles.contigs import assembly_of_lengths
    from vcfscore.alleles.fasta import Fasta
    from vcfscore.sources.source import Source

    settings = _chosen([*(names or ()), *(sources or ())], config, assembly=assembly, fasta=fasta)
    reference = Fasta(settings.fasta) if settings.fasta else None
    assembly = settings.assembly or (assembly_of_lengths(reference.lengths) if reference else None)
    failed = False
    for spec in settings.sources:
        copied = [each.field for each in settings.copy if each.source == spec.name]
        try:
            _describe(Source(spec, copied, assembly, reference), fields)
        except (VcfscoreError, OSError) as error:
            problem = f"{error.filename}: {error.strerror}" if isinstance(error, OSError) else error
            print(f"vcfscore: {problem}", file=sys.stderr)
            failed = True
    raise typer.Exit(int(failed))


@command.command(epilog="Example: vcfscore sources fetch phylop100 --assembly GRCh38")
def fetch(
    name: Annotated[str, Argument(help="One of those that `vcfscore sources list` offers.")],
    assembly: AssemblyOption = None,
    folder: Annotated[
        Path | None, Option("-d", "--dir", help="Where to put it. Default: your data folder.")
    ] = None,
    chrom: Annotated[
        str, Option(metavar="21,22", help="Only these, of a source with a file for each.")
    ] = "",
    mirror: Annotated[
        str | None, Option(metavar="URL", help="A server with the publisher's paths under it.")
    ] = None,
    yes: Annotated[bool, Option("-y", "--yes", help="Do not ask before downloading.")] = False,
    config: ConfigOption = None,
) -> None:
    """Download a source from its publisher, verify it and add it to your config. Resumes."""
    from platformdirs import user_data_path
    from rich.console import Console
    from rich.filesize import decimal
    from rich.progress import DownloadColumn, Progress

    from vcfscore.alleles.contigs import canonical
    from vcfscore.sources.access import shown
    from vcfscore.sources.fetch import Fetch, add_to_config

    config = config or user_config_path()
    settings = load_settings(config) if config.exists() else Settings()
    used = [settings.assembly, *(spec.assembly for spec in settings.sources), "GRCh38"]
    assembly = assembly_named(assembly or next(filter(None, used)))
    chromosomes = [canonical(each.strip()) for each in chrom.split(",") if each.strip()]
    job = Fetch(name, assembly, folder or user_data_path("vcfscore"), chromosomes, mirror)
    if job.assembly and (other := next(filter(None, used[:-1]), assembly)) != assembly:
        raise UsageError(
            f"{config} is set up for {other}; keep {assembly} in its own, with -c FILE"
        )

    size = sum(transfer.size or 0 for transfer in job.transfers)
    remaining = sum(transfer.remaining for transfer in job.transfers)
    _say(f"{job.download.title}\n  from     {shown(job.address)}\n  to       {job.folder}")
    _say(f"  size     {f'{decimal(size)}, {decimal(remaining)} to go' if size else 'not stated'}")
    _say(f"  licence  {job.download.licence}")
    free = shutil.disk_usage(next(x for x in (job.folder, *job.folder.parents) if x.exists())).free
    if remaining > free:
        raise VcfscoreError(
            f"{job.folder}: only {decimal(free)} is free; choose another with --dir"
        )
    if not yes:
        if not sys.stdin.isatty():
            raise UsageError("nothing was downloaded; add --yes to accept the size and the licence")
        typer.confirm("Download?", abort=True, err=True)

    console = Console(stderr=True)
    columns = (*Progress.get_default_columns(), DownloadColumn())
    with Progress(*columns, console=console, disable=not console.is_terminal) as bar:
        task = bar.add_task(name, total=remaining or None)
        path = job.run(lambda count: bar.advance(task, count))
    add_to_config(config, name, path, job.assembly)
    summed = sum(bool(transfer.md5) for transfer in job.transfers)
    _say(f"{name} is in {config}; {summed} of {len(job.transfers)} files had an MD5 to check")


@command.command(
    "compile", epilog="Example: vcfscore sources compile gnomad --around-genes -o gnomad.store"
)
def compile_(
    output: Annotated[Path, Option("-o", "--output", help="The store to write.")],
    names: Annotated[list[str] | None, Argument(metavar="SOURCE", help=_NAMES_HELP)] = None,
    fields: Annotated[
        str,
        Option(metavar="A,B", help="Fields to keep. Default: those of its features and copies."),
    ] = "",
    around_genes: Annotated[
        bool, Option("--around-genes", help="Keep only rows near coding exons and splice sites.")
    ] = False,
    margin: Annotated[int, Option(min=0, help="How near, in bases.")] = 100,
    threads: Annotated[
        int, Option(min=0, max=256, help="Contigs at a time. Default: up to 4.")
    ] = 0,
    sources: SourceOption = None,
    config: ConfigOption = None,
    assembly: AssemblyOption = None,
    pack: PackOption = None,
) -> None:
    """Turn a large source into a small, quick store that gives the same values. Resumes."""
    from rich.filesize import decimal

    from vcfscore.pipeline import default_threads
    from vcfscore.sources.compile import compile_store
    from vcfscore.sources.part import Windows
    from vcfscore.sources.source import Source

    settings = _chosen([*(names or ()), *(sources or ())], config, assembly=assembly, pack=pack)
    if len(settings.sources) != 1:
        raise UsageError("name one source to compile; repeat NAME=PATH to give it several files")
    (spec,) = settings.sources
    listed = [field.strip() for field in fields.split(",") if field.strip()]
    kept = listed or [each.field for each in settings.copy if each.source == spec.name]
    source = Source(spec, kept, settings.assembly)
    assembly, regions = settings.assembly, None
    if around_genes:
        from vcfscore.genes.pack import embedded_pack, open_pack

        stated = [assembly, spec.assembly, *(each.description.assembly for each in source.members)]
        assembly = next(filter(None, stated), None)
        if not (settings.pack or assembly):
            raise UsageError(f"{spec.name} does not state its assembly; add --assembly")
        genes = (
            open_pack(settings.pack, assembly) if settings.pack else embedded_pack(str(assembly))
        )

        def regions(contig: str) -> Windows:
            return Windows(*genes.coding_spans(contig, margin))

    compile_store(
        source,
        output,
        kept,
        features=not listed,
        regions=regions,
        assembly=assembly,
        threads=threads or default_threads(),
        report=_say,
    )
    _say(f"{output}: {decimal(output.stat().st_size)}; use it with -s {spec.name}={output}")


def _chosen(names: Sequence[str], config: Path | None, **options: Any) -> Settings:
    """Settings with only the named sources, or with all if none is named."""
    settings = settings_of(config, sources=[name for name in names if "=" in name], **options)
    wanted = {name.partition("=")[0] for name in names}
    if unknown := wanted - {spec.name for spec in settings.sources}:
        raise UsageError(f"no source is named {min(unknown)}; give a file as NAME=PATH")
    specs = tuple(spec for spec in settings.sources if spec.name in wanted or not wanted)
    if not specs:
        raise UsageError(f"no source is given, and none is set in {config or user_config_path()}")
    return replace(settings, sources=specs)


def _describe(source: "Source", every_field: bool) -> None:
    described = [member.description for member in source.members]
    fields = {name: field for each in described for name, field in each.fields.items()}
    families: dict[str, list[str]] = {}
    for member in source.members:
        for feature in member.features.values():
            families.setdefault(feature.family, []).append(feature.name)
    stated = (each.assembly or source.spec.assembly for each in described)
    rows = [
        ("files", _listed((each.location for each in described), 2)),
        ("kind", _listed(f"{each.kind}, by {each.keyed_by}" for each in described)),
        ("preset", _listed(each.preset for each in described) or "none"),
        ("assembly", _listed(stated) or "not stated"),
        ("contigs", _listed((name for each in described for name in each.contigs), 25) or "-"),
        ("index", _listed((each.index for each in described), 2) or "needs none"),
        ("fields", _listed(fields, 12)),
        *(("feeds", f"{family}: {_listed(names, 99)}") for family, names in families.items()),
    ]
    print(source.name)
    _table(rows if families else [*rows, ("feeds", "no feature; use it with --copy")])
    if every_field:
        _table([("", name, field.type, field.description) for name, field in fields.items()])


def _listed(items: Iterable[str | None], most: int = 6) -> str:
    names = list(filter(None, dict.fromkeys(items)))
    return ", ".join(names[:most]) + f" and {len(names) - most:,} more" * (len(names) > most)


def _table(rows: Sequence[Sequence[str]]) -> None:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print("  " + "  ".join(map(str.ljust, row, widths)).rstrip())


def _say(line: str) -> None:
    sys.stderr.write(line + "\n")
