"""Triggers, late data and sessions act on each of Beam's keys, so there each word is one."""

from typing import Any

import apache_beam as beam
from apache_beam.transforms.trigger import DefaultTrigger

from ..base.errors import UsageError

_BITS = 64


def is_one_batch(collection: beam.PCollection) -> bool:
    return bool(collection.is_bounded and collection.windowing.is_default())


def require_one_batch(collection: beam.PCollection, user: str) -> None:
    if not is_one_batch(collection):
        raise UsageError(f"{user} needs all rows at once, so it takes the global window only")


def has_panes(collection: beam.PCollection) -> bool:
    """Whether sums by ranges of keys could differ, in value or in time, from sums by key."""
    windowing = collection.windowing
    return bool(
        windowing.windowfn.is_merging()
        or windowing.triggerfn != DefaultTrigger()
        or windowing.allowed_lateness != 0
        or windowing.timestamp_combiner != beam.window.TimestampCombiner.OUTPUT_AT_EOW
    )


class SumEachKey(beam.PTransform):
    """Takes rows of a key and `width` numbers, and adds them up as plain Beam does."""

    def __init__(self, width: int, gives: object) -> None:
        self._width, self._gives = width, gives

    def expand(self, rows: beam.PCollection) -> beam.PCollection:
        packed = beam.Map(_packed).with_output_types(
            beam.typehints.Tuple[beam.typehints.Any, object]
        )
        unpacked = beam.Map(_unpacked, self._width).with_output_types(self._gives)
        return rows | packed | beam.CombinePerKey(sum) | unpacked


def _packed(row: Any) -> tuple[object, int]:
    """Side by side in one integer, the numbers add up under `sum`, and an empty pane has zeros."""
    return row[0], sum(number << _BITS * at for at, number in enumerate(row[1:]))


def _unpacked(sum_: Any, width: int) -> tuple[object, ...]:
    key, packed = sum_
    if width == 1 and packed >> _BITS > 0:  # The rows had `docs`, though their type did not say so.
        width = 2
    return key, *(packed >> _BITS * at & 2**_BITS - 1 for at in range(width))
