"""The step that reads a job's list. It is checked here, and read again by a worker."""

from collections.abc import Callable
from typing import Any

import apache_beam as beam
import pyarrow.compute as pc

from ..base.errors import UsageError
from ..base.progress import Notices
from ..io.files.finding import File
from ..io.results.lists import ListReader
from ..io.scratch import Scratch
from ..kernels.keys.entries import WILD, entries_of, have_several_words, joined
from ..kernels.keys.forms import map_of, other_spellings
from ..kernels.keys.languages import function_words, language_in
from ..kernels.keys.wordlist import WordList, as_strings, pack
from ..kernels.tokenizers.splitter import Splitter
from ..settings.reading import Reading
from .batches import elements_of
from .listing import Listing, as_patterns, copy_pipes


class ReadList(beam.PTransform):
    """Gives the entries of these files, as `str`. `role` is the name of their option.

    The graph holds only the files' names.
    """

    def __init__(
        self, paths: tuple[str, ...], role: str, reading: Reading, splitter: Splitter, wild: bool
    ) -> None:
        delimiter = getattr(splitter, "delimiter", None) or ","
        self._reader = ListReader(role, reading, delimiter if splitter.kind == "keywords" else None)
        self._paths, self._role, self._splitter, self._wildcards = paths, role, splitter, wild

    def expand(self, begin: Any) -> beam.PCollection:
        notices = Notices.of(begin.pipeline)
        sources: list[File | str] = []
        packs: tuple[bytes, ...] = ()
        for path in dict.fromkeys(self._paths):
            found = self._sources(begin.pipeline, path)
            listed = _read(found, self._reader, notices.say)
            self._describe(path, listed, notices)
            sources, packs = sources + found, packs + listed.packs
        self._listed = WordList(packs)
        if self._role == "map":
            map_of(self._listed, self._splitter)  # Two files may disagree.
        read = beam.Map(lambda _, *given: _read(*given), sources, self._reader)
        return elements_of(begin | beam.Impulse() | read.with_output_types(WordList), str)

    def has_plain_words(self) -> bool:
        """Whether each entry is one token, and matches only itself. Ask once this is applied."""
        phrases = entries_of(self._listed, self._role, self._splitter, self._wildcards).phrases
        tokens = phrases.flatten()
        wild = self._wildcards and pc.match_substring(tokens, WILD).true_count
        respelled = len(other_spellings(tokens, self._splitter)[0])
        return len(tokens) == len(phrases) and not (wild or respelled)

    def _sources(self, pipeline: beam.Pipeline, path: str) -> list[File | str]:
        if language := language_in(path):
            return [language]
        # The listing keeps its pipes, so that a cluster can refuse them.
        files = list(Listing(pipeline, as_patterns(path)).files)
        copy_pipes(files, Scratch.of(pipeline))
        return list(files)

    def _describe(self, path: str, listed: WordList, notices: Notices) -> None:
        if self._role == "map":
            table = map_of(listed, self._splitter)
            entries = table.forms
            if lost := len(table.left_out):
                example = table.left_out[0].as_py()
                notices.say(
                    f"left out {lost:,} of the rows of {path}, such as {example!r}: "
                    "a form must be one word, and count as at least one"
                )
        else:
            entries = joined(
                entries_of(listed, self._role, self._splitter, self._wildcards).phrases
            )
        if not len(entries):
            raise UsageError(f"the list {path} has no entries")
        notices.footnotes.append(footnote(path, pc.count_distinct(entries).as_py()))
        lines, values = listed.columns()
        parted = self._role == "wordlist" and not self._splitter.has_spaces
        if parted and have_several_words(lines.filter(values.is_valid())).true_count:
            notices.say(f"spaces part the entries of {path}: to count each whole, give `phrases`")


def footnote(path: str, entries: int) -> str:
    return f"{path} has {entries:,} {'entry' if entries == 1 else 'entries'}"


def _read(
    sources: list[File | str], reader: ListReader, say: Callable[[str], None] = lambda _: None
) -> WordList:
    """A source is a file, or the language of a built-in list."""
    packs: list[bytes] = []
    for source in sources:
        if isinstance(source, str):
            packs.append(pack(as_strings(function_words(source))))
        else:
            packs += reader.read(source, say)
    return WordList(tuple(packs))
