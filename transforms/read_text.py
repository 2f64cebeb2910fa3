from functools import partial
from typing import Any

import apache_beam as beam

from ._engine.batches import elements_of, leave_unmeasured
from ._engine.listing import Listing, as_patterns
from .base.errors import UsageError
from .base.progress import Progress
from .io.files import compression
from .io.files.finding import File
from .io.readers.reading import FileText, can_split, format_of
from .settings.declaring import Paths
from .settings.reading import Reading

leave_unmeasured(FileText)


class ReadText(beam.PTransform):
    """Gives the lines of files, folders, globs or "-", as `str`.

    From JSON Lines, Parquet, CSV and TSV it gives the `field` of each record. `scope` makes each
    element a line, a paragraph or a document, which is a record or a whole plain file.
    """

    def __init__(self, paths: Paths, **options: object):
        self._patterns = as_patterns(paths)
        self._reading = Reading.parse(options, "ReadText")

    def expand(self, begin: Any) -> beam.PCollection:
        listing, reading = Listing(begin.pipeline, self._patterns), self._reading
        _check_formats(listing.files, reading)
        progress, splittable = Progress.of(begin.pipeline), partial(can_split, reading)
        batches = listing.spread(begin, splittable, FileText, reading, progress)
        return elements_of(batches, str)


def _check_formats(files: list[File], reading: Reading) -> None:
    if reading.field and all(format_of(reading, file) == "text" for file in files):
        raise UsageError(
            f"`field` has no meaning for plain text such as {files[0].name}: "
            "name the format with `input_format`"
        )
    for file in files:
        if compression.extensions(file.name)[1] and format_of(reading, file) == "parquet":
            raise UsageError(f"{file.name} must be decompressed first: Parquet is read in place")
