"""Finds a table's header, below any title rows."""

import unicodedata
from collections.abc import Collection, Sequence
from typing import NamedTuple

from .records import BadRecord

MAX_TITLE_ROWS = 30


class Header(NamedTuple):
    row: int
    width: int
    columns: dict[str, int]  # By the names that were asked for.
    table: int  # Which of the tables it is in.


def find_header(fields: Collection[str], *tables: Sequence[Sequence[str]]) -> Header:
    """The row that names some of `fields`. With no `fields`, all its columns are given.

    `tables` are the same first rows, cut into cells in different ways. No row is looked at below
    the first that must be a header, or a value could be taken for a name.
    """
    places = [(row, at) for at, rows in enumerate(tables) for row in range(len(rows))]
    sure = [(row, at) for row, at in places if _must_be_header(tables[at], row)]
    last = min([MAX_TITLE_ROWS - 1, *(row for row, _ in sure)])

    def doubt(place: tuple[int, int]) -> tuple[object, ...]:
        row, rows = place[0], tables[place[1]]
        names, width = rows[row], len(rows[row])
        named = any(positions(field, names) for field in fields)
        uneven = row + 1 < len(rows) and len(rows[row + 1]) != width
        return not named, not named and place not in sure, not width, width < 2, uneven, row, -width

    if not places:
        return Header(0, 0, {}, 0)
    row, table = min((place for place in places if place[0] <= last), key=doubt)
    names = tables[table][row]
    if not fields:
        return Header(row, len(names), {name.strip(): at for at, name in enumerate(names)}, table)
    places_of = {field: found for field in fields if (found := positions(field, names))}
    for field, found in places_of.items():
        if len(found) > 1:
            raise BadRecord(row, f"the header has more than one column named {field}")
    return Header(row, len(names), {field: found[0] for field, found in places_of.items()}, table)


def _must_be_header(rows: Sequence[Sequence[str]], row: int) -> bool:
    names = rows[row][row == 0 :]  # pandas and R give their index no name.
    as_wide = row + 1 < len(rows) and len(rows[row + 1]) == len(rows[row])
    return as_wide and len(rows[row]) > 1 and all(name.strip() for name in names)


def positions(field: str, names: Sequence[str]) -> list[int]:
    """Case and outer spaces are ignored if there is no exact match."""
    for plain in (str, str.strip, _folded):
        if found := [at for at, name in enumerate(names) if plain(name) == plain(field)]:
            return found
    return []


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name.strip().casefold())
