"""Forms such as the French l', which lean on the next word and are words of their own."""

import functools
import re

from ..text.charsets import CharacterSet
from ..text.spans import split
from ..text.unicode import rewrite

# Only these are parted from what follows, so aujourd'hui and quelqu'un stay whole.
ELIDED = {
    "fr": "c ç Ç d j l m n s t qu jusqu lorsqu puisqu quoiqu",
    "it": "c d l m n s t v ch gl un all coll dall dell nell pell sull agl dagl degl negl sugl "
    "quest quell nessun ciascun alcun qualcun anch neanch senz com cos dov quand quant tutt",
    "ca": "d l m n s t",
}


def is_elided(token: str, language: str) -> bool:
    """Whether a token is such a form, less its apostrophe."""
    return bool(_forms(language).fullmatch(f"\r{token}'".encode()))


def part_elided(words: bytes, language: str) -> bytes:
    """Takes what a Segmenter that keeps apostrophes gives. Only the elided forms keep theirs."""

    def part(pieces: bytes) -> bytes:
        parted = _forms(language).sub(_parted, pieces)
        return re.sub(rb"\r'(?=[\r\n])", b"", parted)

    pieces = split(words, b"")
    return rewrite(words, pieces.select(CharacterSet.matching("[']").holding(pieces)), part)


def _parted(forms: re.Match[bytes]) -> bytes:
    return forms[0].replace(b"\r'", b"'").replace(b"'", b"'\r")


@functools.cache
def _forms(language: str) -> re.Pattern[bytes]:
    """One or more, at the start of a word."""
    return re.compile(f"(?i)\r(?:(?:{ELIDED[language].replace(' ', '|')})\r?')+".encode())
