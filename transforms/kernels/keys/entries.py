"""Cuts a list into entries, and each entry into tokens as the text is cut."""

import functools
import hashlib
import re
from dataclasses import fields
from typing import NamedTuple, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...base.errors import BeamcountError, UsageError
from ...base.limits import MAX_N
from ..compiler.jit import Ints
from ..text.spans import LF, Spans, Strings, offsets_from
from ..text.unicode import ASCII_SPACES, WIDE_SPACES
from ..tokenizers.rewriting import Rewriter
from ..tokenizers.splitter import Splitter
from ..tokenizers.words import SpacedWords
from .wordlist import WordList, as_strings, pack

Phrases: TypeAlias = pa.LargeListArray  # The tokens of each.

WILD = "\uffff"  # A wildcard, inside a token. Unicode keeps this code for a program's own use.

_SPACES = ASCII_SPACES.decode() + "\n" + WIDE_SPACES
_TOUCHING_STARS = re.compile(r"(?<=[^\s*])\*+|(?<!\*)\*+(?=[^\s*])")
_STAR_AT_A_LETTER = r"[\pL\pM\pN]\*|\*[\pL\pN]"
_STAND_IN = "qzxjqk"  # For a wildcard while it is cut: letters, which stay inside their word.


class Entries(NamedTuple):
    """None is empty."""

    phrases: Phrases
    values: Strings | None = None  # Each one's category.


@functools.lru_cache(maxsize=6)
def entries_of(listed: WordList, role: str, splitter: Splitter, wildcards: bool) -> Entries:
    """`role` is the name of the list's option."""
    splitter, (lines, values) = splitter.for_entries(), columns_of(listed, role)
    if splitter.kind == "keywords" or splitter.hadoop:
        lines = lines if splitter.hadoop else pc.if_else(values.is_null(), lines, quoted(lines))
        phrases = cut(lines, splitter, wildcards)
        phrases = phrases if role in ("phrases", "categories") else _singly(phrases)
    elif role in ("stopwords", "wordlist"):
        phrases = _parted(lines, values, role, splitter, wildcards)
    else:
        phrases = cut(lines, splitter, wildcards)
    if role in ("wordlist", "categories") and not (wildcards or splitter.hadoop):
        _refuse_dropped_stars(lines, splitter)
    sizes = pc.list_value_length(phrases).to_numpy()
    if sizes.max(initial=0) > MAX_N:
        raise BeamcountError(f"a phrase has {sizes.max()} words, and the limit is {MAX_N}")
    values = values.filter(sizes > 0) if role == "categories" else None
    return Entries(phrases.filter(sizes > 0), values)


def columns_of(listed: WordList, role: str) -> tuple[Strings, Strings]:
    entries, values = listed.columns()
    if role in ("map", "categories") and values.null_count:
        raise UsageError(f"`{role}` must be pairs of strings")
    return entries, values


def mostly_single_words(lines: Strings) -> bool:
    """Whether more than half of the lines that are not blank have one word."""
    several = np.count_nonzero(have_several_words(lines))
    return bool(2 * several < np.count_nonzero(pc.match_substring_regex(lines, f"[^{_SPACES}]")))


def have_several_words(lines: Strings) -> pa.BooleanArray:
    return pc.match_substring_regex(lines, f"[^{_SPACES}][{_SPACES}]+[^{_SPACES}]")


def quoted(keywords: Strings) -> Strings:
    """So that a delimiter inside one does not cut it."""
    quote, nothing = as_strings(['"', ""])
    return pc.binary_join_element_wise(
        quote, pc.replace_substring(keywords, '"', '""'), quote, nothing
    )


def joined(phrases: Phrases) -> Strings:
    """As keys."""
    return pc.replace_substring(pc.binary_join(phrases, as_strings(" ")[0]), WILD, "*")


def with_tokens(phrases: Phrases, tokens: Strings) -> Phrases:
    return Phrases.from_arrays(offsets_of(phrases), tokens)


def offsets_of(phrases: Phrases) -> Ints:
    return offsets_from(pc.list_value_length(phrases).to_numpy())


def digest(*columns: Strings) -> str:
    """Of the distinct rows, in whatever order they come."""
    rows = pc.unique(pc.binary_join_element_wise(*columns, as_strings("\t")[0])).sort()
    return hashlib.sha256(Spans.of(rows).joined(b"\n")).hexdigest()[:16]


def cut(lines: Strings, splitter: Splitter, wildcards: bool = False) -> Phrases:
    """The tokens of each line."""
    if wildcards and pc.any(pc.match_substring(lines, "*")).as_py():
        return _cut_around_wildcards(lines, splitter)
    rewriter, text = Rewriter(splitter), WordList((pack(lines),))
    blocks = [rewriter.tokens(pieces).strings() for pieces in splitter.cut(text, unit_ends=True)]
    tokens = pa.concat_arrays([as_strings([]), *blocks])
    is_end = ends_unit(Spans.of(tokens))
    ends = np.flatnonzero(is_end)
    return Phrases.from_arrays(np.append(0, ends - np.arange(len(ends))), tokens.filter(~is_end))


def ends_unit(tokens: Spans) -> np.typing.NDArray[np.bool_]:
    if not len(tokens.data):
        return np.zeros(tokens.size, bool)
    return (tokens.data.take(tokens.starts, mode="clip") == LF) & (tokens.starts < tokens.ends)


def _singly(phrases: Phrases) -> Phrases:
    tokens = phrases.flatten()
    return Phrases.from_arrays(np.arange(len(tokens) + 1), tokens)


def _parted(
    lines: Strings, values: Strings, role: str, splitter: Splitter, wildcards: bool
) -> Phrases:
    """Spaces part entries, except in a stop list that has one entry to a line."""
    parts = have_several_words(lines)
    if role == "stopwords":
        is_line = values.is_null()
        parts = pc.and_(pc.and_(parts, is_line), not mostly_single_words(lines.filter(is_line)))
    whole, several, found = lines.filter(pc.invert(parts)), lines.filter(parts), []
    if splitter.has_spaces and len(several):  # A space inside a token parts nothing.
        phrases = cut(several, splitter, wildcards)
        spaced = np.array([any(" " in token for token in line) for line in phrases.to_pylist()])
        found, several = [_singly(phrases.filter(spaced))], several.filter(~spaced)
    words = pc.split_pattern_regex(several, f"[{_SPACES}]+").flatten()
    return pa.concat_arrays([cut(pa.concat_arrays([whole, words]), splitter, wildcards), *found])


def _cut_around_wildcards(lines: Strings, splitter: Splitter) -> Phrases:
    marked = as_strings([_TOUCHING_STARS.sub(_STAND_IN, line) for line in lines.to_pylist()])
    phrases = cut(marked, splitter)
    if splitter.kind == "keywords":  # A bare * may have touched a quote or a delimiter.
        tokens = pc.replace_substring_regex(phrases.flatten(), f"^{_STAND_IN}$", "*")
    else:
        # Where the tokenizer drops those letters or sets them apart, words are taken as written.
        texts = joined(phrases)
        dropped = pc.not_equal(*(pc.count_substring(text, _STAND_IN) for text in (texts, marked)))
        apart = pc.match_substring_regex(texts, f"(^| ){_STAND_IN}( |$)")
        apart = pc.and_(apart, pc.match_substring_regex(lines, _STAR_AT_A_LETTER))
        if (lost := pc.or_(dropped, apart)).true_count:
            uncut = SpacedWords(**{f.name: getattr(splitter, f.name) for f in fields(Splitter)})
            phrases = pc.if_else(lost, cut(marked, uncut), phrases)
        tokens = phrases.flatten()
    return with_tokens(phrases, pc.replace_substring_regex(tokens, f"(?:{_STAND_IN})+", WILD))


def _refuse_dropped_stars(lines: Strings, splitter: Splitter) -> None:
    lines = lines.filter(pc.match_substring(lines, "*"))
    kept = pc.count_substring_regex(joined(cut(lines, splitter)), _STAR_AT_A_LETTER)
    for line in lines.filter(pc.less(kept, pc.count_substring_regex(lines, _STAR_AT_A_LETTER)))[:1]:
        raise UsageError(f"the * in {line.as_py()!r} would be dropped: give `wildcards`")
