"""Finds many sequences of symbols at once, such as phrases among tokens."""

from typing import NamedTuple

import numpy as np

from ..compiler.jit import Bytes, Ids, Ints, OutBytes, OutIds, OutInts, helper, kernel
from ..compiler.machine import MIX, bit_length, shift_right, signed

HAS_CHILDREN, HAS_WILDCARD, IS_WILDCARD, FLAG_BITS = 1, 2, 4, 3


def distinct_pairs(left: Ints, right: Ints) -> tuple[Ints, Ints]:
    """In order. Both sides must fit in 31 bits."""
    pairs = np.sort(left << 32 | right)
    pairs = pairs[np.diff(pairs, prepend=-1) != 0]
    return pairs >> 32, pairs & 0xFFFFFFFF


def as_lists(owners: Ints, items: Ints) -> tuple[Ints, Ints, Ints]:
    """The distinct owners, where the items of each start, and the items, each list ended by 0."""
    owners, items = distinct_pairs(owners, items)
    is_first = np.diff(owners, prepend=-1) != 0
    places = np.arange(len(items)) + np.cumsum(is_first)
    lists = np.zeros(len(items) + is_first.sum() + 1, np.int64)
    lists[places] = items
    return owners[is_first], places[is_first], lists


class Trie(NamedTuple):
    """Symbols are numbers from 1. The node of a first symbol is that symbol."""

    edges: Ints  # A hash set of (node, symbol). An edge leads to the node `roots` + its slot.
    nodes: Ids  # Flags, and above them where the node's list starts in `rows`.
    rows: Ints  # Lists of the rows of the sequences that end at a node, each plus one.
    roots: int
    openings: Bytes  # A bit for the hash of the first two symbols of each sequence.

    @classmethod
    def of(cls, symbols: Ints, offsets: Ints, rows: Ints, wildcard: int = 0) -> "Trie":
        """`offsets` cut `symbols` into sequences, none of them empty."""
        roots = int(symbols.max(initial=wildcard)) + 1
        edges = np.zeros(2 << (3 * (len(symbols) - len(rows)) // 4 + 4).bit_length(), np.int64)
        nodes, lasts = np.zeros(roots + len(edges), np.uint32), np.empty(len(rows), np.int64)
        openings = np.zeros(8 << len(rows).bit_length(), np.uint8)
        _insert(symbols, offsets, wildcard, edges, nodes, roots, openings, lasts)
        ending, starts, lists = as_lists(lasts, rows + 1)
        nodes[ending] |= (starts << FLAG_BITS).astype(np.uint32)
        return cls(edges, nodes, lists, roots, openings)

    def among_tokens(self, classes: Ints, lists: Ints, size: int) -> tuple[Ints, Ints, Ints]:
        """Each match that starts below `size`: its first token, its end and its row, in order.

        A token's class is its one symbol, or 0, or minus where its symbols start in `lists`.
        """
        hopeful = np.empty(size + 1, np.int64)
        hopeful = hopeful[: _hopeful(self.nodes, self.openings, classes, size, hopeful)]
        trie, room = self[:4], 2 * len(hopeful) + 16
        while True:
            found, work = np.empty((3, room), np.int64), np.empty((2, room), np.int64)
            count = _among_tokens(*trie, classes, lists, hopeful, *work, *found)
            if count >= 0:
                return found[0, :count], found[1, :count], found[2, :count]
            room *= 4


@helper
def _opening(openings: Bytes, first: int, second: int) -> int:
    return shift_right((first << 32 | second) * MIX, 62 - bit_length(len(openings)))


@helper
def _slot(edges: Ints, edge: int) -> int:
    """Where the edge is, or would be put."""
    slot = shift_right(edge * MIX, 65 - bit_length(len(edges)))
    while (edges[np.uint64(slot)] != edge) & (edges[np.uint64(slot)] != 0):
        slot = (slot + 1) & (len(edges) - 1)
    return slot


@helper
def child_of(edges: Ints, roots: int, node: int, symbol: int) -> int:
    """0 if there is none. That node has no flags and no rows."""
    if node == 0:
        return symbol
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
    openings: OutBytes,
    lasts: OutInts,
) -> None:
    for sequence in range(len(lasts)):
        node = 0
        for symbol in symbols[offsets[sequence] : offsets[sequence + 1]]:
            if 0 < node < roots:
                bit = _opening(openings, node, symbol)
                openings[bit >> 3] |= 1 << (bit & 7)
            if node:
                nodes[node] |= HAS_WILDCARD if symbol == wildcard else HAS_CHILDREN
                edge = node << 32 | symbol
                edges[_slot(edges, edge)] = edge
            node = child_of(edges, roots, node, symbol)
            nodes[node] |= IS_WILDCARD * (symbol == wildcard)
        lasts[sequence] = node


@kernel
def _hopeful(nodes: Ids, openings: Bytes, classes: Ints, size: int, places: OutInts) -> int:
    """Rules out most of the places where no match starts, with no branch to be guessed."""
    count = 0
    for at in range(size):
        first, second = classes[at], classes[np.uint64(min(at + 1, len(classes) - 1))]
        bit = _opening(openings, first, second)
        opens = signed(openings[np.uint64(bit >> 3)]) >> (bit & 7) & 1 != 0
        is_whole = signed(nodes[np.uint64(max(first, 0))]) >> FLAG_BITS != 0
        places[np.uint64(count)] = at
        count += opens | is_whole | (first < 0) | (first > 0) & (second < 0)
    return count


@kernel
def _among_tokens(
    edges: Ints,
    nodes: Ids,
    rows: Ints,
    roots: int,
    classes: Ints,
    lists: Ints,
    hopeful: Ints,
    open_nodes: OutInts,
    open_ends: OutInts,
    firsts: OutInts,
    ends: OutInts,
    found_rows: OutInts,
) -> int:
    """Gives the number of matches, or -1 if there is no room. Short ones come before long."""
    found = 0
    for first in hopeful:
        node, at, taken, waiting = 0, first, 0, 0
        while True:
            kind = classes[np.uint64(at)]
            symbol = kind if kind >= 0 else lists[np.uint64(-kind)]
            while symbol:
                child = child_of(edges, roots, node, symbol)
                row = signed(nodes[np.uint64(child)]) >> FLAG_BITS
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
                waiting += (nodes[np.uint64(child)] & HAS_CHILDREN != 0) & (at + 1 < len(classes))
                symbol = 0 if kind > 0 else lists[np.uint64(1 - kind)]
                kind -= 1
            if taken == waiting:
                break
            node, at, taken = open_nodes[np.uint64(taken)], open_ends[np.uint64(taken)], taken + 1
    return found
