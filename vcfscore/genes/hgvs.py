"""Protein changes in HGVS notation, without the parentheses for a prediction."""

from collections.abc import Callable

import numpy as np

from vcfscore.arrays import Bools, Ints
from vcfscore.genes.caller import Calls
from vcfscore.genes.code import SOME_AMINO_ACID, STOP, translate
from vcfscore.genes.coding import IS_OPEN, IS_STOP, edited
from vcfscore.genes.sequence import Sequences
from vcfscore.genes.terms import Term, bits
from vcfscore.ragged import Ragged, common_prefix, common_suffix, decimal, join, scattered

_NAMES = Ragged.of(
    b"Ala Cys Asp Glu Phe Gly His Ile Lys Leu Met Asn Pro Gln Arg Ser Thr Val Trp Tyr "
    b"Sec Ter Xaa Xaa".split()
)
_Text = list[tuple[Ints, Ragged]]


def protein_changes(calls: Calls, sequences: Sequences) -> Ragged:
    """Empty where no codon is touched, or where the residues that it would name are unknown."""
    change = calls.change
    translated = change.certain & (change.ref.length + change.alt.length > 0)
    translated |= change.certain & (change.terms & Term.frameshift_variant.bit != 0)
    # What a broken splice site does to the protein is not the change of its codons.
    translated &= change.terms & bits(Term.splice_acceptor_variant, Term.splice_donor_variant) == 0
    start_lost = change.certain & (change.terms & Term.start_lost.bit != 0)
    shifted = (calls.hit.alt.length - calls.hit.ref.length) % 3 != 0
    single = ~shifted & (change.ref.length == 1) & (change.alt.length == 1)

    rows = np.flatnonzero(translated & single & ~start_lost)
    text = [
        (np.flatnonzero(start_lost), _spell(int(start_lost.sum()), b"p.Met1?")),
        (rows, _substitution(change.codon[rows], change.ref[rows], change.alt[rows])),
    ]
    rows = np.flatnonzero(translated & ~single & ~start_lost)
    window = 6
    while len(rows):
        found, again = _compare_proteins(calls[rows], sequences, window)
        text += [(rows[some], spelled) for some, spelled in found]
        rows, window = rows[again], window * 8
    return scattered(len(calls), text)


def _spell(count: int, *parts: Ragged | bytes) -> Ragged:
    same = np.zeros(count, np.int64)
    return join(*(Ragged.of([part])[same] if isinstance(part, bytes) else part for part in parts))


def _names(residues: Ragged) -> Ragged:
    return Ragged.packed(_NAMES[residues.flat().astype(np.int64)].flat(), residues.length * 3)


def _only(text: bytes | Ragged, wanted: Bools) -> Ragged:
    text = _spell(len(wanted), text) if isinstance(text, bytes) else text
    return text.head(text.length * wanted)


def _substitution(codon: Ints, ref: Ragged, alt: Ragged) -> Ragged:
    same = ref.at(0) == alt.at(0)
    extension = _only(b"extTer?", (ref.at(0) == STOP) & ~same)
    new = _only(_names(alt), ~same), _only(b"=", same), extension
    return _spell(len(codon), b"p.", _names(ref), decimal(codon + 1), *new)


def _compare_proteins(calls: Calls, sequences: Sequences, window: int) -> tuple[_Text, Bools]:
    """Describe the first difference, which HGVS places as far on as it can go.

    The proteins are compared over `window` codons past the edit; the flags say where that is short.
    """
    hit, change, proteins = calls.hit, calls.change, sequences.pack.proteins
    growth = hit.alt.length - hit.ref.length
    shifted, gain = growth % 3 != 0, growth // 3
    # The residues before the edit show whether an insertion is a duplication.
    lead = np.minimum(np.maximum(gain, 1), change.codon)
    first = change.codon - lead
    remaining = proteins.cds_end[hit.transcript] // 3 - first
    length = np.minimum(lead + change.ref.length + window, remaining)
    ref = sequences.residues(hit.transcript, first, length)
    reach = np.where(shifted, np.maximum(length - lead, 0), change.alt.length)
    bases = edited(hit, sequences, change.codon * 3, reach * 3)
    rest = _only(ref.cut(np.minimum(lead + change.ref.length, length)), ~shifted)
    alt = join(ref.head(lead), translate(bases, proteins.code[hit.transcript]), rest)

    stop = alt.cut(lead).find(IS_STOP) + lead
    at = np.minimum(common_prefix(ref, alt), stop)
    exhausted = at >= np.minimum(ref.length, alt.length)
    unchanged = (growth == 0) & exhausted | (ref.at(at) == STOP) & (alt.at(at) == STOP)
    unchanged &= change.terms & bits(Term.synonymous_variant, Term.stop_retained_variant) != 0
    again = exhausted & ~unchanged & (length < remaining)
    old, new = ref.cut(at), alt.cut(at)
    suffix = common_suffix(old, new) * ~shifted
    old, new = old.cut(0, suffix), new.cut(0, suffix)
    new = new.head(new.find(IS_STOP) + 1)

    seen = ref.head(at + np.maximum(old.head(np.where(shifted, 1, length)).length, 1)).cut(
        lead - (lead > 0)
    )
    usable = ~exhausted & ~unchanged & ~seen.contains(IS_OPEN)
    usable &= ~new.head(np.where(shifted, 1, new.length)).contains(IS_OPEN)
    simple = (
        (alt.at(at) == STOP)
        | (ref.at(at) == STOP)
        | (~shifted & (old.length == 1) & (new.length == 1))
    )
    frameshift = ~simple & shifted
    inserted = ~simple & ~shifted & (old.length == 0)
    copied = ref.head(at).cut(np.maximum(at - new.length, 0))
    duplicate = inserted & copied.equals(new)

    def span(rows: Ints, low: Ints, count: Ints) -> Ragged:
        ends = [
            join(_names(ref[rows].cut(end).head(1)), decimal(first[rows] + end + 1))
            for end in (low, low + count - 1)
        ]
        return _spell(len(rows), b"p.", ends[0], _only(b"_", count > 1), _only(ends[1], count > 1))

    def substitution(rows: Ints) -> Ragged:
        residues = (protein[rows].cut(at[rows]).head(1) for protein in (ref, alt))
        return _substitution(first[rows] + at[rows], *residues)

    def suffixed(low: Ints, count: Ints, *ending: Ragged | bytes) -> Callable[[Ints], Ragged]:
        def spell(rows: Ints) -> Ragged:
            parts = (part if isinstance(part, bytes) else _names(part[rows]) for part in ending)
            return _spell(len(rows), span(rows, low[rows], count[rows]), *parts)

        return spell

    one = np.ones(len(calls), np.int64)
    replaced = usable & ~simple & ~shifted & ~inserted
    forms = [
        (unchanged & (change.ref.length > 0), suffixed(lead, change.ref.length, b"=")),
        (usable & simple & (ref.at(at) < SOME_AMINO_ACID), substitution),
        (usable & frameshift, suffixed(at, one, b"fs")),
        (usable & duplicate, suffixed(at - new.length, new.length, b"dup")),
        (usable & inserted & ~duplicate & (at > 0), suffixed(at - 1, one * 2, b"ins", new)),
        (replaced & (new.length == 0), suffixed(at, old.length, b"del")),
        (replaced & (new.length > 0), suffixed(at, old.length, b"delins", new)),
    ]
    chosen = [(np.flatnonzero(wanted), spell) for wanted, spell in forms if wanted.any()]
    return [(rows, spell(rows)) for rows, spell in chosen], again
