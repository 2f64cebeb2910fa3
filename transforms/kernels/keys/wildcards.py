"""Matches words against many patterns with wildcards, in a trie of the patterns' bytes."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..compiler.jit import Bytes, Ids, Ints, OutInts, helper, kernel
from ..compiler.machine import signed
from ..text.spans import LF, Spans, Strings, buffers
from .entries import WILD
from .trie import FLAG_BITS, HAS_CHILDREN, HAS_WILDCARD, IS_WILDCARD, Trie, child_of

_ANY = 256  # The symbol of a byte is its value plus one. No text has this last byte.


class Patterns:
    """Those like `*ing` are matched from a word's end, so that most words fail at once."""

    def __init__(self, patterns: Strings, rows: Ints) -> None:
        marked = pc.replace_substring(patterns.view(pa.large_binary()), WILD.encode(), b"\xff")
        backward = np.asarray(pc.starts_with(marked, b"\xff"))
        self._tries = [
            (_trie_of(some, rows[which]), is_backward)
            for some, which, is_backward in [
                (marked.filter(~backward), ~backward, False),
                (pc.binary_reverse(marked.filter(backward)), backward, True),
            ]
            if len(some)
        ]

    def matches(self, words: Spans) -> list[tuple[Ints, Ints]]:
        """Each word that a pattern matches whole, and that pattern's row."""
        return [_matches(trie, backward, words) for trie, backward in self._tries]


def _trie_of(patterns: pa.Array, rows: Ints) -> Trie:
    data, offsets = buffers(patterns)
    return Trie.of(data[: offsets[-1]].astype(np.int64) + 1, offsets, rows, _ANY)


def _matches(trie: Trie, backward: bool, words: Spans) -> tuple[Ints, Ints]:
    room = 2 * words.size + 16
    while True:
        found, work = np.empty((2, room), np.int64), np.empty((2, room), np.int64)
        count = _match(*trie[:4], backward, *words, *work, *found)
        if count >= 0:
            return found[0, :count], found[1, :count]
        room *= 4


@helper
def _reach(edges: Ints, nodes: Ids, roots: int, node: int, reached: OutInts, size: int) -> int:
    """Adds a node, and its wildcard, which may match nothing. A wildcard is added only once."""
    if nodes[node] & HAS_WILDCARD:
        reached[size] = node
        size, node = size + 1, child_of(edges, roots, node, _ANY)
    if nodes[node] & IS_WILDCARD:
        for at in range(size):
            if reached[at] == node:
                return size
    reached[size] = node
    return size + (nodes[node] != 0)


@kernel
def _match(
    edges: Ints,
    nodes: Ids,
    rows: Ints,
    roots: int,
    backward: bool,
    data: Bytes,
    starts: Ints,
    ends: Ints,
    reached: OutInts,
    before: OutInts,
    words: OutInts,
    found_rows: OutInts,
) -> int:
    """Follows all the patterns together, so it never goes back. Gives -1 if there is no room."""
    found = 0
    for word in range(len(starts)):
        start, end = starts[word], ends[word]
        if start == end or data[start] == LF:
            continue
        reached[0] = 0
        size = _reach(edges, nodes, roots, _ANY, reached, 1)
        for step in range(end - start):
            if 3 * size > len(reached):
                return -1
            symbol = signed(data[end - 1 - step if backward else start + step]) + 1
            for place in range(size):
                before[place] = reached[place]
            count, size, is_open = size, 0, False
            for node in before[:count]:
                if nodes[node] & IS_WILDCARD:
                    size = _reach(edges, nodes, roots, node, reached, size)
                if node == 0 or nodes[node] & HAS_CHILDREN:
                    child = child_of(edges, roots, node, symbol)
                    size, is_open = _reach(edges, nodes, roots, child, reached, size), True
            if not is_open:  # Only final wildcards are left, and they take the rest.
                break
        for node in reached[:size]:
            row = signed(nodes[node]) >> FLAG_BITS
            while rows[row]:
                if found == len(words):
                    return -1
                words[found], found_rows[found] = word, rows[row] - 1
                found, row = found + 1, row + 1
    return found
