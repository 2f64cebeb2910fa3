"""A text's tokens in order: what each counts as, and which lists have it."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ..compiler.jit import Bytes, Ints, OutBytes, OutInts, kernel
from ..table.interner import Interner
from ..text.spans import LF, GrowingArray, Spans, Strings, split
from ..text.unicode import change_case
from ..text.units import Text
from ..tokenizers.rewriting import Rewriter
from ..tokenizers.splitter import Splitter
from .forms import Changes, Map, differ, ended_by_returns, stems
from .matcher import Matcher

Flags: TypeAlias = NDArray[np.bool_]

# The most keys that are made at once, which bounds the memory that a wide range of n takes.
_KEYS_AT_ONCE = 2**18


class StopList(NamedTuple):
    matcher: Matcher
    language: str | None = None  # Of a built-in list, which matches in any case.


@dataclass(frozen=True)
class Steps:
    """What is done to tokens, with the lists made ready. Shared between threads."""

    splitter: Splitter
    stops: tuple[StopList, ...] = ()
    map: Map | None = None
    stem: str | None = None
    listed: Matcher | None = None
    stop_edges: bool = False

    @property
    def changes_words(self) -> bool:
        return bool(self.map or self.stem)

    @property
    def matchers(self) -> list[Matcher]:
        return [stops.matcher for stops in self.stops] + ([self.listed] if self.listed else [])

    @property
    def is_literal(self) -> bool:
        """Whether a look-up in each list says all that there is to know of a token."""
        literal = all(matcher.is_literal for matcher in self.matchers)
        return literal and not (self.stem or any(s.language for s in self.stops))

    @property
    def reach(self) -> int:
        """How many of the tokens after one it may take to settle what starts there."""
        return sum(matcher.lengths[-1] - 1 for matcher in self.matchers)

    def mapped(self, words: Spans, gap: bytes = b"") -> Spans:
        return self.map.changes(words).applied(words, gap) if self.map else words

    def stemmed(self, words: Spans, gap: bytes = b"") -> Spans:
        return stems(words, self.stem).applied(words, gap) if self.stem else words

    def as_keys(self, words: Strings) -> Strings:
        return self.stemmed(self.mapped(Spans.of(words))).strings()


class Tokens(NamedTuple):
    keys: Spans  # What each counts as. LF ends a unit.
    stopped: Flags | None
    classes: Ints | None  # For the list whose entries are counted.
    size: int  # Those from here on are in the last unit, and come again in the next Tokens.


class TokenReader:
    """For one thread. It works each distinct token out once, and remembers `memory` bytes."""

    def __init__(self, steps: Steps, memory: int) -> None:
        self.steps, self._memory = steps, memory
        self._forget()

    @property
    def nbytes(self) -> int:
        return self._rewriter.nbytes + self._known.nbytes + self._keys.size + 8 * self._lists.size

    def read(
        self,
        text: Text,
        *,
        gap: bytes = b"",
        unit_ends: bool = True,
        ahead: int = 0,
        share: int = 1,
        keyed: bool = True,
    ) -> Iterator[Tokens]:
        """`gap` is the one byte between keys. The caller needs to see `ahead` tokens past each,
        and makes up to `share` keys of each. One that is not `keyed` needs only the classes."""
        steps, step = self.steps, max(_KEYS_AT_ONCE // share, 1)
        ahead += steps.reach
        held, held_stopped = split(b"", b""), None
        for pieces in steps.splitter.cut(text, unit_ends=unit_ends or ahead > 0):
            for some in _in_steps(pieces, step):
                if self.nbytes > self._memory:
                    self._forget()
                words = self._rewriter.tokens(some, b"" if steps.changes_words else gap)
                words = held.followed_by(words)
                keys, stopped, classes, _ = self.examine(words, gap=gap, keyed=keyed)
                if stopped is not None and held_stopped is not None:
                    stopped[: held.size] |= held_stopped  # By a phrase that began earlier.
                size = _settled(*words, ahead)
                held = words.last(words.size - size)
                held_stopped = None if stopped is None else stopped[size:]
                yield Tokens(keys, stopped, classes, size)

    def examine(
        self, words: Spans, *, gap: bytes = b"", distinct: bool = False, keyed: bool = True
    ) -> Tokens:
        """Takes the splitter's tokens. `distinct` ones are not worth remembering."""
        if distinct or self.steps.is_literal:
            keys, classes = self._work_out(words, gap)
        else:
            keys, classes = self._recall(words, gap, keyed)
        stopped = np.zeros(words.size, bool) if self.steps.stops else None
        for (matcher, _), of_words in zip(self.steps.stops, classes, strict=False):
            assert stopped is not None
            if matcher.lengths[-1] == 1:
                stopped |= of_words != 0
            else:
                firsts, ends, _ = matcher.trie.among_tokens(of_words, self._lists.items, words.size)
                _cover(firsts, ends, stopped.view(np.uint8))
        return Tokens(keys, stopped, classes[-1] if self.steps.listed else None, words.size)

    def matches(self, tokens: Tokens) -> tuple[Ints, Ints, Ints]:
        """The first token, the end and the row of each listed entry, by rising first token."""
        _, stopped, classes, size = tokens
        assert self.steps.listed and classes is not None
        if stopped is not None and not self.steps.stop_edges:
            classes, stopped = classes * ~stopped, None
        firsts, ends, rows = self.steps.listed.trie.among_tokens(classes, self._lists.items, size)
        if stopped is None:
            return firsts, ends, rows
        kept = ~(stopped[firsts] | stopped[ends - 1])
        return firsts[kept], ends[kept], rows[kept]

    def _forget(self) -> None:
        self._rewriter = Rewriter(self.steps.splitter)
        # A token's cells are its class for each list, and then its place in the Changes.
        cells = len(self.steps.matchers) + self.steps.changes_words
        self._known = Interner(max(cells, 1), self._memory)
        self._keys, self._lists = GrowingArray(np.uint8), GrowingArray(np.int64)
        self._lists.extend(np.zeros(1))

    def _work_out(self, words: Spans, gap: bytes) -> tuple[Spans, list[OutInts]]:
        steps = self.steps
        mapped = steps.mapped(words, gap)
        keys = steps.stemmed(mapped, gap)
        classes = []
        for matcher, language in steps.stops:
            forms = [words, mapped] if steps.map else [words]
            forms = [folded(form, language) for form in forms] if language else forms
            classes.append(matcher.classes(forms[0], forms, self._lists))
        if steps.listed:
            classes.append(steps.listed.classes(words, [keys], self._lists))
        return keys, classes

    def _recall(self, words: Spans, gap: bytes, keyed: bool) -> tuple[Spans, list[OutInts]]:
        known, end, lists = self._known, self._known.end, len(self.steps.matchers)
        ids = known.add(words)
        if len(new := known.ids(end)):
            keys, cells = self._work_out(known.spans(new), b"")
            if self.steps.changes_words:
                changed = differ(known.spans(new), keys)
                pool, places = Changes.to(Spans.of(keys.select(changed).strings()))
                cells.append(np.zeros(len(new), np.int64))
                cells[-1][changed] = places + (self._keys.extend(pool) << 32)
            for column, values in enumerate(cells):
                known.cells(column)[new] = values
        if self.steps.changes_words and keyed:
            words = Changes(self._keys.items, known.cells(lists)[ids]).applied(words, gap)
        return words, [known.cells(column)[ids] for column in range(lists)]


def _in_steps(pieces: Spans, step: int) -> Iterator[Spans]:
    """Each ends with a unit if one is near, since the rest of a unit has to be copied along."""
    while pieces.size > step:
        size = _settled(*pieces.select(slice(step)), step // 64)
        yield pieces.select(slice(size))
        pieces = pieces.select(slice(size, None))
    if pieces.size:
        yield pieces


def folded(words: Spans, language: str) -> Spans:
    """As a built-in list has them."""
    text = words.joined(b"\r").replace("\u2019".encode(), b"'")
    return ended_by_returns(change_case(text, "fold", language))


@kernel
def _settled(data: Bytes, starts: Ints, ends: Ints, ahead: int) -> int:
    """How many tokens have `ahead` more after them, or the end of their unit."""
    size = len(starts)
    while size > max(len(starts) - ahead, 0):
        if starts[size - 1] < ends[size - 1] and data[starts[size - 1]] == LF:
            break
        size -= 1
    return size


@kernel
def _cover(firsts: Ints, ends: Ints, flags: OutBytes) -> None:
    for match in range(len(firsts)):
        for at in range(firsts[match], ends[match]):
            flags[at] = 1
