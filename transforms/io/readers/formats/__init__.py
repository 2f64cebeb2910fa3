"""One module for each format in settings/formats.py, which says what its `read` gives.

lines     `read(source)` gives blocks of UTF-8 whose lines all end with LF.
records   `read(source, fields)` gives Arrow record batches, with a row for each record. `fields`
          are the top-level names that are wanted. Others may come too. Values may be nested.
members   `read(source)` gives a Member for each file in an archive, in order.

A module with no `BOUNDARY` is read whole, by one worker.
"""
