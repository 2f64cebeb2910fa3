import dataclasses
import itertools
from collections import Counter
from collections.abc import Iterable
from functools import partial
from typing import Any

import apache_beam as beam

from ._engine.batches import elements_of, leave_unmeasured
from ._engine.lineage import Fact, notes
from ._engine.listing import Listing, as_patterns
from .base.progress import Notices, Progress
from .io.files.finding import File
from .io.files.splits import Split
from .io.readers import kinds, presence
from .io.readers.conditions import check_conditions
from .io.readers.reading import FileText
from .io.readers.remarks import sentences
from .kernels.text import icu
from .kernels.text.units import Remarks
from .settings.declaring import Paths
from .settings.reading import Reading

leave_unmeasured(FileText)


class ReadText(beam.PTransform):
    """Gives the lines of files, folders, globs or "-", as `str`.

    From records it gives each value of `field`, for those that pass `where`. `scope` makes each
    element a line, a sentence, a paragraph or a document, which is a value or a whole plain file.
    With `by` it gives `(group, text)`, where the group is a `str`, or a tuple for several `by`.
    """

    def __init__(self, paths: Paths, **options: object):
        self._patterns = as_patterns(paths)
        self._reading = Reading.parse(options, "ReadText")
        check_conditions(self._reading.conditions)
        if self._reading.scope == "sentence" and self._reading.locale:
            icu.language(self._reading.locale)

    def expand(self, begin: Any) -> beam.PCollection:
        pipeline, reading = begin.pipeline, self._reading
        remarks: Remarks = Counter()
        listing = Listing(pipeline, self._patterns, partial(kinds.find_inputs, reading, remarks))
        has_pipes = any(file.size is None for file in listing.files)
        peeked = presence.Search([]) if has_pipes else presence.peek(reading, listing.files)
        for sentence in sentences(remarks):
            Notices.of(pipeline).say(sentence)
        remarks.clear()  # It is about to go into the graph.

        splittable, copied = partial(kinds.can_split, reading), partial(_with_pipes, reading)
        batches = listing.spread(
            begin, splittable, FileText, reading, Progress.of(pipeline), copied=copied
        )
        if peeked.missing:
            searches = batches | "Look for fields" >> beam.Map(FileText.search, peeked.missing)
            search = searches | "Join" >> beam.CombineGlobally(presence.Search.joined)
            batches |= "Check fields" >> beam.Map(_checked, beam.pvalue.AsSingleton(search))
        if reading.numbered:
            lengths = batches | "Measure" >> beam.FlatMap(_lengths)
            before = lengths | beam.GroupByKey() | beam.FlatMap(_running_totals)
            batches |= "Number" >> beam.Map(_numbered, beam.pvalue.AsDict(before))
        notes(batches).groups = reading.group_names + ("file", "line") * reading.numbered or None
        notes(batches).facts = {Fact.FILES}
        several = peeked.has_lists or reading.text_fields[1:] or "[]" in reading.text_fields[0]
        if several and reading.scope in (None, "document"):
            notes(batches).facts.add(Fact.UNITS)
        return elements_of(batches, _element_type(reading))


def _element_type(reading: Reading) -> object:
    items = [str] * len(reading.by) + [str, int] * reading.numbered
    return tuple[tuple[*items] if items[1:] else str, str] if items else str  # type: ignore


def _with_pipes(reading: Reading, files: list[File]) -> list[File]:
    """What a pipe holds is known only once it has been copied."""
    files = kinds.with_formats(reading, files)
    presence.peek(reading, files, to_the_end=True)
    return files


def _checked(text: FileText, search: presence.Search) -> FileText:
    search.check(text.reading)
    return text


def _lengths(text: FileText) -> Iterable[tuple[bytes, tuple[int, int]]]:
    for split, length in text.lengths():
        yield _key(split), (split.start, length)


def _running_totals(
    lengths: tuple[bytes, Iterable[tuple[int, int]]],
) -> Iterable[tuple[bytes, dict[int, int]]]:
    starts, counts = zip(*sorted(lengths[1]), strict=True)
    yield lengths[0], dict(zip(starts, itertools.accumulate(counts, initial=0), strict=False))


def _numbered(text: FileText, totals: dict[bytes, dict[int, int]]) -> FileText:
    before = {split: totals[_key(split)][split.start] for split in text.splits if split.start}
    return dataclasses.replace(text, before=before)


def _key(split: Split) -> bytes:
    return split.file.path.encode(errors="surrogateescape")
