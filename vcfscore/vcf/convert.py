"""Chunks of text as BCF and back, through htslib."""

from tempfile import TemporaryFile, gettempdir

from vcfscore.errors import VcfscoreError
from vcfscore.vcf.bcf_header import header_size
from vcfscore.vcf.bgzf import Buffer, inflate_all
from vcfscore.vcf.header import BOM, Header
from vcfscore.vcf.records import BadRecord
from vcfscore.vcf.text_records import quoted

_BCF, _TEXT = "wb0", "w"  # the first is BGZF blocks that are stored, not deflated
_REMEDY = "mend it, or write VCF with -O v or -O z"


class _Refused(Exception):
    """htslib stopped after `done` records. It holds the header as htslib had it by then."""

    def __init__(self, done: int, header: Header) -> None:
        self.done, self.header = done, header


class TextToBcf:
    def __init__(self, header: Header, name: str) -> None:
        self._text = bytes(header).removeprefix(BOM).rstrip(b"\r\n") + b"\n"
        try:
            self.header, self._declared, _ = _transcode(self._text, b"", _BCF)
        except _Refused:
            raise VcfscoreError(f"{name}: htslib cannot read the header; {_REMEDY}") from None

    def __call__(self, lines: bytes) -> Buffer:
        if (zero := lines.find(b"\0")) >= 0:  # htslib would drop the rest of the line
            line = lines[lines.rfind(b"\n", 0, zero) + 1 : zero]
            raise BadRecord(f"BCF cannot hold a zero byte; {_REMEDY}", quote=quoted(line))
        try:
            bcf, declared, done = _transcode(self._text, lines, _BCF)
        except _Refused as refused:
            bcf, declared, done = b"", refused.header, refused.done
        # htslib makes up a definition for what it does not know, too late for our header.
        if new := set(declared.lines) - set(self._declared.lines):
            first = Header((min(new),)).definitions[0]
            raise BadRecord(
                f"BCF needs a header line for {first.kind} {first.id[:60]!a}, which records use; "
                + _REMEDY
            )
        if lines and done <= lines.count(b"\n", 0, -1):
            line = lines.split(b"\n")[done]
            raise BadRecord(f"htslib cannot store it as BCF; {_REMEDY}", quote=quoted(line))
        return memoryview(bcf)[header_size(bcf) :]


def bcf_to_text(header: bytes, records: Buffer, count: int) -> Buffer:
    """The lines of `count` records, given the start of their BCF."""
    try:
        text, _, done = _transcode(header, records, _TEXT)
    except _Refused as refused:
        text, done = b"", refused.done
    if done < count:
        raise BadRecord("corrupt BCF record; copy or write the file again", done)
    start = text.find(b"\n", text.find(b"\n#CHROM") + 1) + 1
    # cyvcf2 does not report a failure of its last write.
    if (lines := text.count(b"\n", start)) != count:
        cause = f"{gettempdir()} is full" if lines < count else "a value holds a line end"
        raise BadRecord(f"cannot be converted to text: {cause}")
    return memoryview(text)[start:]


def _transcode(header: bytes, records: Buffer, mode: str) -> tuple[bytes, Header, int]:
    """The converted file, the header as htslib has it afterwards, and the number of records."""
    import cyvcf2

    cyvcf2.cyvcf2.set_htslib_log_level(0)
    # These have no name, so nothing of a patient's is left behind whatever happens.
    with TemporaryFile() as source, TemporaryFile() as target:
        source.writelines([header, records])
        source.seek(0)
        done, reader = 0, None
        try:
            reader = cyvcf2.VCF(f"/dev/fd/{source.fileno()}", lazy=True)
            writer = cyvcf2.Writer(f"/dev/fd/{target.fileno()}", reader, mode=mode)
            try:
                writer.write_header()
                for record in reader:
                    if writer.write_record(record) < 0:
                        break
                    done += 1
            finally:
                writer.close()
        except Exception as error:  # cyvcf2 raises nothing narrower
            raise _Refused(done, _header_of(reader)) from error
        target.seek(0)
        converted = inflate_all(target.read, "a temporary file") if mode == _BCF else target.read()
        return converted, _header_of(reader), done


def _header_of(reader: object) -> Header:
    return Header.of(getattr(reader, "raw_header", "").encode())
