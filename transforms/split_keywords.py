from typing import Any

import apache_beam as beam

from ._engine.groups import KEY_TYPE
from ._engine.verbs import WordVerb
from .kernels.tokenizers.keywords import Keywords
from .settings.lists import Matching
from .settings.words import Delimiting


class _KeywordOptions(Delimiting, Matching):
    def check(self) -> None:
        self.refuse(["stop_edges"], "for keywords")


@beam.typehints.with_input_types(KEY_TYPE)
class SplitKeywords(WordVerb):
    """Takes lines and gives their delimited fields, trimmed and unquoted, as `str`.

    With no `delimiter` it is a comma, and a file that seems to use another is refused.
    `(group, line)` gives `(group, keyword)`.
    """

    _options = _KeywordOptions

    def __init__(self, delimiter: str | None = None, **options: Any):
        super().__init__(delimiter=delimiter, **options)

    def _splitter(self, given: Matching) -> Keywords:
        return Keywords(**given.given(Delimiting))
