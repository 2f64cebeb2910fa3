"""One module for each format in settings/formats.py, which says what its `read` gives.

lines     `read(source)` gives blocks of UTF-8 whose lines all end with LF.
records   `read(source, fields)` gives Arrow record batches, with a row for each record. `fields`
          are the top-level names that are wanted, or none for all. Those that the file lacks are
          left out, and others may come too. Values may be nested.
members   `read(source)` gives a Member for each file in an archive, in order.

`BOUNDARY` matches where a split of the file may end, or is `splits.ANYWHERE` if the reader takes
its own share. A module that has none is read whole, by one worker. With `HAS_HEADER`, the first
batch has all the fields that the file has.
"""

import functools
import importlib
from types import ModuleType


@functools.cache
def reader_of(name: str) -> ModuleType:
    return importlib.import_module(f".{name}", __package__)
