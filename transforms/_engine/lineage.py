"""What is known of a PCollection from the steps before it, when the pipeline is built.

Batches know more than their elements do, such as the line that a word was in. A step of the user's
drops that. So no answer may rest on it unchecked: a transform that needs it calls `require`.
"""

import enum
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import apache_beam as beam

from ..base.errors import UsageError
from ..kernels.text.units import Text


class Fact(enum.Enum):
    """Each value is what a step in between would lose."""

    UNITS = "which line or document each came from"
    TOTALS = "how many words the text had before its lists and filters"
    FILES = "which files the lines came from, and their order"
    WORDS = ""  # That each string is one word already.


@dataclass
class Notes:
    """Kept on a PCollection."""

    facts: set[Fact] = field(default_factory=set)  # On batches: what they alone know.
    batches: beam.PCollection | None = None  # On elements: the batches that they are made from.
    are_elements: bool = False  # Made from batches.
    summary: beam.PCollection | None = None  # On batches of counts: their Summary, if any.
    groups: tuple[str, ...] | None = None  # The names of the groups, from here on.
    detached: bool = False  # Nothing that is known of earlier steps counts after this one.


def notes(collection: beam.PCollection) -> Notes:
    return vars(collection).setdefault("_beamcount", Notes())


def group_names(collection: beam.PCollection) -> tuple[str, ...]:
    named = (notes(earlier).groups for earlier in _back_from(collection))
    return next((names for names in named if names is not None), ())


def require(fact: Fact, batches: beam.PCollection, user: str) -> None:
    """Refuses batches whose answer would be another if no step had come between two of ours."""
    if _is_lost(fact, batches):
        raise UsageError(
            f"{user} needs to know {fact.value}, which only our own transforms pass on. Move your "
            "step before them, or put Detach() after it to take its elements as they stand"
        )


def require_more_than_words(batches: beam.PCollection) -> None:
    if _is_lost(Fact.WORDS, batches):
        raise UsageError(
            "n-grams and phrases are found in lines, and these elements are single words: leave "
            "out Tokenize() and give its options here, or put Detach() after a step that joins them"
        )


def _is_lost(fact: Fact, batches: beam.PCollection) -> bool:
    # Each with whether elements have been made since, and whether those were taken for new text.
    waiting, seen = [(batches, False, False)], set()
    while waiting:
        step = collection, broken, reread = waiting.pop()
        known, is_text = notes(collection), _is_text(collection.element_type)
        rejoined = fact is Fact.WORDS and isinstance(collection.producer.transform, beam.GroupByKey)
        if step in seen or known.detached or rejoined:
            continue
        seen.add(step)
        if broken and fact in known.facts and (is_text or not reread or fact is Fact.WORDS):
            return True
        since = broken or known.are_elements, reread or is_text
        waiting += [(earlier, *since) for earlier in _inputs(collection)]
    return False


def _is_text(kind: Any) -> bool:
    return isinstance(kind, type) and issubclass(kind, Text)


def _back_from(collection: beam.PCollection) -> Iterator[beam.PCollection]:
    """Itself and all that it is made from, the nearest first."""
    found = [collection]
    for later in found:
        yield later
        found += [earlier for earlier in _inputs(later) if earlier not in found]


def _inputs(collection: beam.PCollection) -> list[beam.PCollection]:
    inputs = collection.producer.inputs if collection.producer else ()
    return [value for value in inputs if isinstance(value, beam.PCollection) and value.producer]
