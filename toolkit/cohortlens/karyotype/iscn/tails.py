"""The results of other tests that follow a clone: `.ish`, `nuc ish` and `arr`."""

import re

from cohortlens.karyotype.iscn.grammar import Written, read_field

_TEST_NAMES = re.compile("ish|arr|ogm|seq|pcr|cgh")  # a quick look before the two below
_TAIL = re.compile(r"\.?(?:nuc|rev)?(?<![f ])ish|\.(?:arr|ogm|seq)|(?<=[\]xy)])arr")
# A rearrangement in a FISH result, up to its list of probes.
_IN_TAIL = re.compile(
    r"(?:(?<=ish)|(?<=[,;]))[-+?]*(?:[a-z]+\([\dxy?;]+\)(?:\((?:[pq?][\d.?~]*;?)+\))?)+"
)
_OTHER_TEST = re.compile(r"[(\[;,.:-]? ?\(?(?:fish|pcr|cgh)")
ABNORMAL_TAIL = re.compile(r"(?:t|del|der|add|in[vs]|dup|dic|i)\(|x[013-9]|con|sep|amp|[-+][,;)]")
# What follows a blank outside parentheses is a comment, such as “not t(9;22)”.
_COMMENT = re.compile(r" (?![^()]*\))")


def events_in_tail(text: str, start: int, end: int) -> list[Written]:
    """The rearrangements that metaphase FISH names. Signal counts alone name none."""
    comment = _COMMENT.search(text, start, end)
    return [
        Written(*match.span(), item)
        for match in _IN_TAIL.finditer(text, start, comment.start() if comment else end)
        for item in read_field(match[0])[:1]
        if item.changes
    ]


def where_banding_ends(text: str, start: int, end: int) -> tuple[int, bool]:
    """Where another test's results begin, and whether they are in ISCN and not in words."""
    if not _TEST_NAMES.search(text, start, end):
        return end, False
    tail = _TAIL.search(text, start, end)
    if in_words := _OTHER_TEST.search(text, start, tail.start() if tail else end):
        return in_words.start(), False
    return (tail.start(), True) if tail else (end, False)
