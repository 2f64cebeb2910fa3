"""Beam transforms that count text. They take and give plain elements, and run on batches.

Each is imported when it is first used, so that the command can list its options without Beam.
"""

import importlib
from typing import TYPE_CHECKING

from .base.errors import BeamcountError as BeamcountError
from .base.errors import UsageError as UsageError

if TYPE_CHECKING:
    from ._engine.counts import Contingency as Contingency
    from ._engine.counts import Dispersion as Dispersion
    from .associate_pairs import AssociatePairs as AssociatePairs
    from .compare import Compare as Compare
    from .count_across import CountAcross as CountAcross
    from .count_chars import CountChars as CountChars
    from .count_tokens import CountTokens as CountTokens
    from .describe_text import DescribeText as DescribeText
    from .describe_text import Statistics as Statistics
    from .detach import Detach as Detach
    from .filter_by_side_input import FilterBySideInput as FilterBySideInput
    from .find_in_context import FindInContext as FindInContext
    from .find_in_context import Occurrence as Occurrence
    from .find_phrases import FindPhrases as FindPhrases
    from .measure_overlap import MeasureOverlap as MeasureOverlap
    from .measure_overlap import Overlap as Overlap
    from .neighbours import Neighbours as Neighbours
    from .ngrams import Bigrams as Bigrams
    from .ngrams import NGrams as NGrams
    from .read_counts import ReadCounts as ReadCounts
    from .read_text import ReadText as ReadText
    from .score import Score as Score
    from .split_chars import SplitChars as SplitChars
    from .split_keywords import SplitKeywords as SplitKeywords
    from .sum_counts import SumCounts as SumCounts
    from .tokenize import Tokenize as Tokenize
    from .write_counts import WriteCounts as WriteCounts

_MODULES = {
    "AssociatePairs": "associate_pairs",
    "Bigrams": "ngrams",
    "Compare": "compare",
    "Contingency": "_engine.counts",
    "CountAcross": "count_across",
    "CountChars": "count_chars",
    "CountTokens": "count_tokens",
    "DescribeText": "describe_text",
    "Detach": "detach",
    "Dispersion": "_engine.counts",
    "FilterBySideInput": "filter_by_side_input",
    "FindInContext": "find_in_context",
    "FindPhrases": "find_phrases",
    "MeasureOverlap": "measure_overlap",
    "NGrams": "ngrams",
    "Neighbours": "neighbours",
    "Occurrence": "find_in_context",
    "Overlap": "measure_overlap",
    "ReadCounts": "read_counts",
    "ReadText": "read_text",
    "Score": "score",
    "SplitChars": "split_chars",
    "SplitKeywords": "split_keywords",
    "Statistics": "describe_text",
    "SumCounts": "sum_counts",
    "Tokenize": "tokenize",
    "WriteCounts": "write_counts",
}
if not TYPE_CHECKING:
    __all__ = ["BeamcountError", "UsageError", *_MODULES]

    def __getattr__(name: str) -> type:
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(importlib.import_module(f".{_MODULES[name]}", __name__), name)

    def __dir__() -> list[str]:
        return __all__
