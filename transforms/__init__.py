"""Beam transforms that count text. They take and give plain elements, and run on batches."""

from beamcount.transforms.count_chars import CountChars
from beamcount.transforms.count_tokens import CountTokens
from beamcount.transforms.describe_text import DescribeText, Statistics
from beamcount.transforms.errors import BeamcountError, UsageError
from beamcount.transforms.filter_by_side_input import FilterBySideInput
from beamcount.transforms.find_phrases import FindPhrases
from beamcount.transforms.ngrams import Bigrams, NGrams
from beamcount.transforms.read_counts import ReadCounts
from beamcount.transforms.read_text import ReadText
from beamcount.transforms.split_chars import SplitChars
from beamcount.transforms.split_keywords import SplitKeywords
from beamcount.transforms.sum_counts import SumCounts
from beamcount.transforms.tokenize import Tokenize
from beamcount.transforms.write_counts import WriteCounts

__all__ = [
    "BeamcountError",
    "Bigrams",
    "CountChars",
    "CountTokens",
    "DescribeText",
    "FilterBySideInput",
    "FindPhrases",
    "NGrams",
    "ReadCounts",
    "ReadText",
    "SplitChars",
    "SplitKeywords",
    "Statistics",
    "SumCounts",
    "Tokenize",
    "UsageError",
    "WriteCounts",
]
