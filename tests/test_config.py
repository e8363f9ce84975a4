from pathlib import Path

import pytest

from vcfscore.config import CopySpec, DeclaredFeature, Settings, load_settings, user_config_path
from vcfscore.errors import UsageError

CONFIG = """
assembly = "hg38"
fasta = "ref.fa"

[sources]
phylop = "https://example.org/phylop.bw"

[sources.mine]
path = ["/data/a.gz", "b.gz"]
copy = ["X"]
features = { x = "X", f = { field = "F", family = "population", frequency = true } }
"""


@pytest.fixture
def config(tmp_path):
    path = tmp_path / "config.toml"
    path.write_bytes(b"\xef\xbb\xbf" + CONFIG.replace("\n", "\r\n").encode())
    return path


def test_paths_are_relative_to_the_file(config):
    settings = load_settings(config)
    assert (settings.assembly, settings.fasta) == ("GRCh38", config.parent / "ref.fa")
    phylop, mine = settings.sources
    assert phylop.paths == ("https://example.org/phylop.bw",)
    assert mine.paths == ("/data/a.gz", str(config.parent / "b.gz"))
    assert mine.features == (
        DeclaredFeature("x", "X"),
        DeclaredFeature("f", "F", "population", True),
    )


def test_the_command_line_is_laid_over_the_file(config):
    sources = ["phylop=p.bw", "splice=snv.gz", "splice=a=b.gz"]
    settings = load_settings(config, fasta="x.fa", pack=None, sources=sources, copy=["mine:Y,X"])
    assert settings.fasta == Path("x.fa")
    paths = {spec.name: spec.paths for spec in settings.sources}
    assert (paths["phylop"], paths["splice"]) == (("p.bw",), ("snv.gz", "a=b.gz"))
    assert settings.copy == (CopySpec("mine", "X"), CopySpec("mine", "Y"))


def test_the_users_own_file_is_read_unless_another_is_given(config, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    assert load_settings() == Settings()
    user_config_path().parent.mkdir()
    user_config_path().write_text('model = "/mine"')
    assert load_settings().model == Path("/mine")
    assert load_settings(config).model is None


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("fasta = ", "not valid TOML.*"),
        ('fastq = "x"', "unknown key 'fastq'"),
        ("fasta = 3", "must be text"),
        ('assembly = "mm10"', "config.toml: unknown assembly"),
        ("[sources.a]\ncopy = []", "needs path"),
        ('[sources.a]\npath = "x"\ncopy = "AF"', "copy must be a list"),
        ('sources."a b" = "x"', "cannot be a name"),
        ('[sources.a]\npath = "x"\nfeatures.f.family = "odd"', "family must be one of"),
        ('[sources.a]\npath = "x"\ntypes.f = "odd"', "each must be one of"),
    ],
)
def test_mistakes_in_the_file_are_named(config, text, message):
    config.write_text(text)
    with pytest.raises(UsageError, match=message):
        load_settings(config)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"sources": ["file.gz"]}, "write NAME=PATH"),
        ({"sources": ["a=x"], "copy": ["a"]}, "write NAME:FIELD"),
        ({"copy": ["a:AF"]}, "add -s a=PATH"),
    ],
)
def test_mistakes_in_options_are_named(options, message):
    with pytest.raises(UsageError, match=message):
        load_settings(**options)
