"""The characters that a terminal or a page would obey or hide, and that we therefore spell out."""

import unicodedata

JOINERS = "\u200c\u200d"  # Part of the spelling of Persian words and of emoji.
_CATEGORIES = ("Cc", "Cf", "Cs", "Zl", "Zp")


def is_unseen(character: str) -> bool:
    return unicodedata.category(character) in _CATEGORIES and character not in JOINERS
