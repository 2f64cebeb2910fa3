"""What a first run may not know to ask for."""

import itertools
import re
import statistics
from collections.abc import Callable, Iterable

from ...transforms.settings.declaring import Settings

_WRAPPED_WIDTHS = range(40, 121)
_ENOUGH_LINES = 3
_PUNCTUATION = """.,;:!?"'()[]_*…—–«»„“”‘’¿¡。，、；：！？،؛؟।"""


def hint(keys: list[str], settings: Settings, sample: str) -> str | None:
    """One line on the options that would help, given the top keys and the start of the input."""
    given = settings.given()
    if "case" not in settings.options() or given.keys() & {"hadoop", "each", "categories"}:
        return None
    if getattr(settings, "uses_model", False):
        return None
    faults: dict[str, str] = {}  # By the option that mends each.
    by_spaces = "tokenizer" in settings.options() and "pattern" not in given
    by_spaces &= given.get("tokenizer") != "unicode"
    if by_spaces and _are_alike(keys, lambda key: _without_punctuation(key).lower(), str.lower):
        faults["`tokenizer='unicode'`"] = "punctuation"
    # Without their punctuation, more keys would differ only by case.
    words = map(_without_punctuation, keys) if by_spaces else keys
    if "case" not in given and _are_alike(words, str.lower, str):
        faults["`case='fold'`"] = "case"
    causes = []
    if faults:
        splits = "split" if len(faults) > 1 else "splits"
        causes.append(f"{' and '.join(faults.values())} {splits} some words")
    options = list(faults)
    counts_ngrams = "tokenizer" in settings.options() and any(" " in key for key in keys)
    if counts_ngrams and "pattern" not in given and "scope" not in given and _is_wrapped(sample):
        causes.append("line ends cut sentences")
        options.append("`scope='sentence'`")
    return f"{', and '.join(causes).capitalize()}: try {' '.join(options)}" if causes else None


def _are_alike(
    keys: Iterable[str], loosely: Callable[[str], str], strictly: Callable[[str], str]
) -> bool:
    """Whether two keys are the same by one measure and not by the other."""
    words = [key for key in keys if loosely(key).strip()]
    return len(set(map(loosely, words))) < len(set(map(strictly, words)))


def _without_punctuation(key: str) -> str:
    """At the edges of its words."""
    return " ".join(word.strip(_PUNCTUATION) for word in key.split(" "))


def _is_wrapped(text: str) -> bool:
    """Whether lines are filled to one width, and sentences often go on in the next."""
    lines = [line.strip() for line in text.splitlines()]
    pairs = [(line, after) for line, after in itertools.pairwise(lines) if line and after]
    cut = [len(line) for line, after in pairs if re.search(r"[\w,;]$", line) and after[0].islower()]
    if len(cut) < _ENOUGH_LINES or 3 * len(cut) < len(pairs):
        return False
    shortest, width, longest = statistics.quantiles(cut, n=4)
    has_sentences = 20 * len(re.findall(r"\w[.?!]\s", text)) >= len(pairs)
    return has_sentences and round(width) in _WRAPPED_WIDTHS and longest - shortest < width / 4
