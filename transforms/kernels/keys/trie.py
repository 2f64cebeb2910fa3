"""Finds many sequences at once: phrases among tokens, and wildcard patterns among bytes."""

from typing import NamedTuple

import numpy as np

from ..compiler.jit import Bytes, Ids, Ints, OutIds, OutInts, helper, kernel
from ..compiler.machine import bit_length, shift_right, signed
from ..text.spans import LF, Spans

ANY_BYTES = 257  # The symbol of a wildcard. That of a byte is its value plus one.

_MIX = 0x2545F4914F6CDD1D
_HAS_CHILDREN, _HAS_WILDCARD, _IS_WILDCARD, _FLAG_BITS = 1, 2, 4, 3


def as_lists(owners: Ints, items: Ints) -> tuple[Ints, Ints, Ints]:
    """The distinct owners, where the items of each start, and the items, each list ended by 0."""
    pairs = np.unique(owners << 32 | items)
    is_first = np.diff(pairs >> 32, prepend=-1) != 0
    places = np.arange(len(pairs)) + np.cumsum(is_first)
    lists = np.zeros(len(pairs) + is_first.sum() + 1, np.int64)
    lists[places] = pairs & 0xFFFFFFFF
    return pairs[is_first] >> 32, places[is_first], lists


class Trie(NamedTuple):
    """Symbols are numbers from 1. The node of a first symbol is that symbol."""

    edges: Ints  # A hash set of (node, symbol). An edge leads to the node `roots` + its slot.
    nodes: Ids  # Flags, and above them where the node's list starts in `rows`.
    rows: Ints  # Lists of the rows of the sequences that end at a node, each plus one.
    roots: int

    @classmethod
    def of(cls, symbols: Ints, offsets: Ints, rows: Ints, wildcard: int = 0) -> "Trie":
        """`offsets` cut `symbols` into sequences, none of them empty."""
        roots = int(symbols.max(initial=wildcard)) + 1
        edges = np.zeros(2 << (3 * (len(symbols) - len(rows)) // 4 + 4).bit_length(), np.int64)
        nodes, lasts = np.zeros(roots + len(edges), np.uint32), np.empty(len(rows), np.int64)
        _insert(symbols, offsets, wildcard, edges, nodes, roots, lasts)
        ending, starts, lists = as_lists(lasts, rows + 1)
        nodes[ending] |= (starts << _FLAG_BITS).astype(np.uint32)
        return cls(edges, nodes, lists, roots)

    def among_tokens(self, classes: Ints, lists: Ints, size: int) -> tuple[Ints, Ints, Ints]:
        """Each match that starts below `size`: its first token, its end and its row, in order.

        A token's class is its one symbol, or 0, or minus where its symbols start in `lists`.
        """
        room = size + 16
        while True:
            found, work = np.empty((3, room), np.int64), np.empty((2, room), np.int64)
            count = _among_tokens(*self, classes, lists, size, *work, *found)
            if count >= 0:
                return found[0, :count], found[1, :count], found[2, :count]
            room *= 4

    def among_bytes(self, words: Spans) -> tuple[Ints, Ints]:
        """Each word that a pattern matches whole, and that pattern's row."""
        room = words.size + 16
        while True:
            found, work = np.empty((2, room), np.int64), np.empty((2, room), np.int64)
            count = _among_bytes(*self, *words, *work, *found)
            if count >= 0:
                return found[0, :count], found[1, :count]
            room *= 4


@helper
def _slot(edges: Ints, edge: int) -> int:
    """Where the edge is, or would be put."""
    slot = shift_right(edge * _MIX, 65 - bit_length(len(edges)))
    while (edges[np.uint64(slot)] != edge) & (edges[np.uint64(slot)] != 0):
        slot = (slot + 1) & (len(edges) - 1)
    return slot


@helper
def _child(edges: Ints, roots: int, node: int, symbol: int) -> int:
    """0 if there is none. That node has no flags and no rows."""
    if node == 0:
        return symbol if symbol < roots else 0
    slot = _slot(edges, node << 32 | symbol)
    return roots + slot if edges[np.uint64(slot)] else 0


@kernel
def _insert(
    symbols: Ints,
    offsets: Ints,
    wildcard: int,
    edges: OutInts,
    nodes: OutIds,
    roots: int,
    lasts: OutInts,
) -> None:
    for sequence in range(len(lasts)):
        node = 0
        for symbol in symbols[offsets[sequence] : offsets[sequence + 1]]:
            if node:
                nodes[node] |= _HAS_WILDCARD if symbol == wildcard else _HAS_CHILDREN
                edge = node << 32 | symbol
                edges[_slot(edges, edge)] = edge
            node = _child(edges, roots, node, symbol)
            nodes[node] |= _IS_WILDCARD * (symbol == wildcard)
        lasts[sequence] = node


@kernel
def _among_tokens(
    edges: Ints,
    nodes: Ids,
    rows: Ints,
    roots: int,
    classes: Ints,
    lists: Ints,
    size: int,
    open_nodes: OutInts,
    open_ends: OutInts,
    firsts: OutInts,
    ends: OutInts,
    found_rows: OutInts,
) -> int:
    """Gives the number of matches, or -1 if there is no room. Short ones come before long."""
    found = 0
    for first in range(size):
        node, at, taken, waiting = 0, first, 0, 0
        while True:
            kind = classes[np.uint64(at)]
            symbol = kind if kind >= 0 else lists[np.uint64(-kind)]
            while symbol:
                child = _child(edges, roots, node, symbol)
                row = signed(nodes[np.uint64(child)]) >> _FLAG_BITS
                while rows[np.uint64(row)]:
                    if found == len(firsts):
                        return -1
                    place = np.uint64(found)
                    firsts[place], ends[place] = first, at + 1
                    found_rows[place] = rows[np.uint64(row)] - 1
                    found, row = found + 1, row + 1
                if waiting == len(open_nodes):
                    return -1
                open_nodes[np.uint64(waiting)], open_ends[np.uint64(waiting)] = child, at + 1
                waiting += (nodes[np.uint64(child)] & _HAS_CHILDREN != 0) & (at + 1 < len(classes))
                symbol = 0 if kind > 0 else lists[np.uint64(1 - kind)]
                kind -= 1
            if taken == waiting:
                break
            node, at, taken = open_nodes[np.uint64(taken)], open_ends[np.uint64(taken)], taken + 1
    return found


@helper
def _reach(edges: Ints, nodes: Ids, roots: int, node: int, reached: OutInts, size: int) -> int:
    """Adds a node, and its wildcard, which may match nothing. A wildcard is added only once."""
    if nodes[node] & _HAS_WILDCARD:
        reached[size] = node
        size, node = size + 1, _child(edges, roots, node, ANY_BYTES)
    if nodes[node] & _IS_WILDCARD:
        for at in range(size):
            if reached[at] == node:
                return size
    reached[size] = node
    return size + (nodes[node] != 0)


@kernel
def _among_bytes(
    edges: Ints,
    nodes: Ids,
    rows: Ints,
    roots: int,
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
        if starts[word] == ends[word] or data[starts[word]] == LF:
            continue
        reached[0] = 0
        size = _reach(edges, nodes, roots, ANY_BYTES, reached, 1)
        for at in range(starts[word], ends[word]):
            if 3 * size > len(reached):
                return -1
            for place in range(size):
                before[place] = reached[place]
            count, size = size, 0
            for node in before[:count]:
                if nodes[node] & _IS_WILDCARD:
                    size = _reach(edges, nodes, roots, node, reached, size)
                if node == 0 or nodes[node] & _HAS_CHILDREN:
                    child = _child(edges, roots, node, signed(data[at]) + 1)
                    size = _reach(edges, nodes, roots, child, reached, size)
            if not size:
                break
        for node in reached[:size]:
            row = signed(nodes[node]) >> _FLAG_BITS
            while rows[row]:
                if found == len(words):
                    return -1
                words[found], found_rows[found] = word, rows[row] - 1
                found, row = found + 1, row + 1
    return found
