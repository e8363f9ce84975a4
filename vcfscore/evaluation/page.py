"""Sections as one HTML page that needs no other file, script or network."""

from base64 import b64encode
from collections.abc import Sequence
from html import escape
from numbers import Integral

from vcfscore import __version__
from vcfscore.evaluation.sheets import Plot, Section, Sheet, Undefined, is_nan

_STYLE = """
body { font: 15px/1.45 system-ui, sans-serif; color: #1c1c1c; background: #fff;
       max-width: 1100px; margin: 2em auto; padding: 0 1em }
h2 { margin-top: 2em; border-bottom: 1px solid #ccc }
nav a { margin-right: 1em; white-space: nowrap; color: #0072b2 }
figure { margin: 1.4em 0; overflow-x: auto }
figcaption { font-weight: 600; margin-bottom: .4em }
img { width: 100%; min-width: 760px }
table { border-collapse: collapse; font-size: 13px; font-variant-numeric: tabular-nums }
th, td { padding: 2px 6px; text-align: right; border-bottom: 1px solid #e6e6e6 }
sup { line-height: 0 }
th { font-size: 11.5px; vertical-align: bottom; border-color: #888 }
td { white-space: nowrap }
.text { text-align: left }
.undefined, small, footer { color: #666 }
footer { margin-top: 3em }
"""
_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"


def page(title: str, sections: Sequence[Section]) -> str:
    links = "\n".join(f'<a href="#s{i}">{escape(s.title)}</a>' for i, s in enumerate(sections))
    body = "\n".join(
        f'<h2 id="s{index}">{escape(section.title)}</h2>'
        + "".join(f"<p>{escape(line)}</p>" for line in section.text.splitlines())
        + "\n".join(map(_figure, section.parts))
        for index, section in enumerate(sections)
    )
    return (
        '<!DOCTYPE html>\n<html lang="en"><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
        f"<title>{escape(title)}</title><style>{_STYLE}</style></head>\n"
        f"<body><h1>{escape(title)}</h1><nav>{links}</nav>\n{body}\n"
        f"<footer>Made by vcfscore {__version__}</footer></body></html>\n"
    )


def _figure(part: Sheet | Plot) -> str:
    caption = escape(part.caption)
    if isinstance(part, Plot):
        image = b64encode(part.svg).decode()
        content = f'<img alt="{caption}" src="data:image/svg+xml;base64,{image}">'
    else:
        content = _table(part)
    return f"<figure><figcaption>{caption}</figcaption>{content}</figure>"


def _table(sheet: Sheet) -> str:
    columns = [name for name in sheet.columns if name != "note" or any(sheet[name])]
    reasons: dict[str, int] = {}

    def cell(column: str, value: object) -> str:
        if isinstance(value, Undefined) and value.reason:
            mark = reasons.setdefault(value.reason, len(reasons) + 1)
            return f'<td class="undefined" title="{escape(value.reason)}">NA<sup>{mark}</sup></td>'
        if isinstance(value, Undefined) or is_nan(value):
            return '<td class="undefined">NA</td>'
        if isinstance(value, Integral):
            return f"<td>{int(value):,}</td>"
        if not isinstance(value, float):
            return f'<td class="text">{escape(str(value))}</td>'
        if not sheet.shade or column == "threshold":
            digits = 8 if 0.999 < value < 1 else 4  # some methods' scores crowd just under 1
            return f"<td>{value:.{digits}g}</td>"
        low, high = sheet.shade
        depth = 0 if column == "missing_rate" else min(max((value - low) / (high - low), 0), 1)
        return f'<td style="background:rgba(0,114,178,{0.5 * depth**2:.2f})">{value:.3f}</td>'

    head = "".join(
        f'<th class="{"text" * all(isinstance(value, str) for value in sheet[name])}">'
        f"{escape(name.replace('_', ' '))}</th>"
        for name in columns
    )
    rows = "\n".join(
        f"<tr>{''.join(cell(name, row[name]) for name in columns)}</tr>" for row in sheet.rows
    )
    legend = " ".join(f"<sup>{mark}</sup> {escape(reason)}." for reason, mark in reasons.items())
    return (
        f"<table><thead><tr>{head}</tr></thead><tbody>{rows}</tbody></table><small>{legend}</small>"
    )
