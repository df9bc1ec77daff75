"""Take out of a karyotype whatever is not ISCN, since a comment may name or date the patient.

Only what has the form of ISCN stays, and a few phrases that laboratories write in its place.
"""

import re

from cohortlens.karyotype.iscn.layout import Layout
from cohortlens.karyotype.iscn.text import DATE_OR_NUMBER, FOREIGN_WORD, LEFT_OUT, Source

_LONGEST_SHOWN = 1000
_PHRASES = re.compile(
    r"\s*(?:non-?clonal(?:\s*\[\d+\])?|normal(?: (?:fe)?male)?(?: karyotype)?"
    r"|no (?:metaphases?|mitos[ei]s|growth|material|analysis|results?|data|sample|cells)"
    r"|not (?:done|available|evaluable|performed|tested)|(?:culture )?fail(?:ed|ure)"
    r"|insufficient(?: (?:metaphases|material|sample))?|complex(?: ?karyotype)?"
    r"|unknown|pending|none|n[./]?[ad]\.?)(?![^\W\d_])"
)
# Numbers alone may be an age or a day. One between the commas of a clone is a chromosome.
_NUMBERS = re.compile(r"[\d\s.,/:()-]*")
_IN_A_LIST = re.compile(r"(?<=,)\d\d?[,\[]|[-\[]\d\d?(?![\d./-])")
_MISSPELT_EVENT = re.compile(r"[-+?]*[a-z]{1,4}(?:\((?![^()]*[a-z]{4})[^()\s]{1,14}\)){1,2}")
_GROUP = re.compile(r"\([^()]*\)(?:x\d)?|\[(?:grch|hg)\d\d\]")
_LAST_NUMBER = re.compile(r"(?<=[\s,;)\]])\d+\s*$")
_PROBES = re.compile(r"[-+\d]")
_TWO_WORDS = re.compile(r"\w\s+\w")
_PROBE_TERMS = re.compile(r"\s+(?:con|sep|amp|enh|dim|mv|sp|st|x\d)\b\s*")


def free_text_in(source: Source, layout: Layout) -> list[tuple[int, int]]:
    """The stretches of a karyotype, as typed, that must not be repeated."""
    text = source.spelt
    hidden = [(cut, end) for at, end in layout.tails if (cut := _end_of_iscn(text, at, end)) < end]
    for start, end in sorted(source.strays):
        # Once a comment has begun, even a number in it may be an age or part of a date.
        begun = any(earlier < start for earlier, _ in hidden)
        if not _PHRASES.fullmatch(text, start, end) and (begun or not _is_iscn(text, start, end)):
            hidden.append((start, end))
    for span in layout.garbled:
        hidden += _words_among_bands(text, *source.locate(*span)[1:])
    return _merged(text, sorted(hidden))


def shown_if_refused(text: str) -> str:
    """What may be repeated of a cell that is no karyotype: ISCN, or a laboratory's phrase."""
    spelt = Source(text).spelt
    fragment = len(text) < _LONGEST_SHOWN and re.search(r"\d", text)
    if not text.strip() or (fragment and _is_iscn(spelt, 0, len(spelt))):
        return text
    phrase = _PHRASES.match(spelt)
    kept = text[: phrase.end()] if phrase else ""
    return kept + LEFT_OUT * bool(text[len(kept) :].strip(" ."))


def _is_iscn(text: str, start: int, end: int) -> bool:
    piece = text[start:end]
    if DATE_OR_NUMBER.search(piece):
        return False
    if FOREIGN_WORD.search(piece):
        return bool(_MISSPELT_EVENT.fullmatch(piece) and re.search(r"\d", piece))
    return not _NUMBERS.fullmatch(piece) or bool(_IN_A_LIST.match(text, start))


def _end_of_iscn(text: str, start: int, end: int) -> int:
    """Where free text begins in a FISH or array result, whose parentheses may name any gene."""
    bare = _GROUP.sub(_blanked_if_probes, text[start:end])
    found = (pattern.search(bare) for pattern in (FOREIGN_WORD, DATE_OR_NUMBER, _LAST_NUMBER))
    first = min((match.start() for match in found if match), default=None)
    return end if first is None else start + len(text[start : start + first].rstrip(" ,;:(-"))


def _blanked_if_probes(group: re.Match[str]) -> str:
    inside = _PROBE_TERMS.sub("+", group[0])
    dated = (date := DATE_OR_NUMBER.search(inside)) and date[1]
    probes = _PROBES.search(inside) and not _TWO_WORDS.search(inside) and not dated
    return "(" * len(group[0]) if probes else group[0]


def _words_among_bands(text: str, start: int, end: int) -> list[tuple[int, int]]:
    words = (m for p in (FOREIGN_WORD, DATE_OR_NUMBER) for m in p.finditer(text, start, end))
    # A slip of a letter or two, as in (qllq14), stays.
    return [m.span() for m in words if text[m.start() - 1].isspace() or len(m[0].strip("pq")) > 2]


def _merged(text: str, hidden: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """Stretches with nothing but punctuation between them become one."""
    merged = hidden[:1]
    for start, end in hidden[1:]:
        first, last = merged[-1]
        if any(map(str.isalnum, text[last:start])):
            merged.append((start, end))
        else:
            merged[-1] = first, max(last, end)
    return merged
