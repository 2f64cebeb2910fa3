"""TSV, in which a quote may be only text."""

import functools

from ...files import splits
from . import csv

BOUNDARY = splits.AFTER_LINE
HAS_HEADER = True

read = functools.partial(csv.read, delimiters="\t")
