from dataclasses import replace
from typing import Any

import apache_beam as beam

from ._engine.groups import KEY_TYPE
from ._engine.keys import find_keys
from ._engine.lists import Entries, Pairs
from ._engine.verbs import WordVerb
from .base.errors import UsageError


@beam.typehints.with_input_types(KEY_TYPE)
class FindPhrases(WordVerb):
    """Takes lines and gives each occurrence of each of the `phrases`, overlaps too, as `str`.

    The phrases are a side input, one to an element, and are split and cased as the text is. In
    their place may stand a `wordlist`, in which spaces part the entries, or `categories`: pairs
    of an entry and the category to give for it. `(group, line)` gives `(group, phrase)`.
    """

    def __init__(
        self,
        phrases: Entries | None = None,
        *,
        wordlist: Entries | None = None,
        categories: Pairs | None = None,
        **options: Any,
    ):
        lists = {"phrases": phrases, "wordlist": wordlist, "categories": categories}
        if sum(listed is not None for listed in lists.values()) != 1:
            raise UsageError("FindPhrases needs one of `phrases`, `wordlist` and `categories`")
        super().__init__(**options)
        self.lists |= lists

    def rows(self) -> beam.PTransform:
        """Takes the pipeline and gives each string that this transform can give, once."""
        return _Rows(self)


class _Rows(beam.PTransform):
    def __init__(self, finder: FindPhrases) -> None:
        self._recipe, self._lists = replace(finder.recipe, every_row=True), finder.lists

    def default_label(self) -> str:
        return "Rows"

    def expand(self, begin: Any) -> beam.PCollection:
        return find_keys(begin | beam.Create([""]), self._recipe, **self._lists)
