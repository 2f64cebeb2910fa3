"""Applies `where` to values that are text."""

import operator
from collections.abc import Sequence
from decimal import Decimal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...base.errors import BeamcountError, UsageError
from ...kernels.text.spans import Strings
from ...settings.fields import NUMBER, Condition
from .fields import Mask, as_mask

_COMPARISONS = {
    "=": (pc.equal, operator.eq),
    "!=": (pc.not_equal, operator.ne),
    "<": (pc.less, operator.lt),
    "<=": (pc.less_equal, operator.le),
    ">": (pc.greater, operator.gt),
    ">=": (pc.greater_equal, operator.ge),
}


def check_conditions(conditions: Sequence[Condition]) -> None:
    for condition in conditions:
        try:
            _test(condition, pa.array([""], pa.large_string()))
        except (pa.ArrowInvalid, UnicodeError) as error:
            raise UsageError(f"`where={condition.written!r}` cannot be used: {error}") from None


def passing(conditions: Sequence[Condition], columns: Sequence[Strings], name: str) -> Mask:
    """A value that cannot be compared is an error, unless another condition drops its record."""
    outcomes = [_test(*pair) for pair in zip(conditions, columns, strict=True)]
    kept: Mask = np.logical_and.reduce([passes | unclear for passes, unclear in outcomes])
    for condition, values, (_, unclear) in zip(conditions, columns, outcomes, strict=True):
        for row in np.flatnonzero(kept & unclear)[:1]:
            raise BeamcountError(
                f"{name}: `where={condition.written!r}` compares numbers, but "
                f"{condition.selector.name} is {values[row].as_py()[:60]!r}. "
                "Take a slice such as [:4], or drop such records with another `where`"
            )
    return kept


def _test(condition: Condition, values: Strings) -> tuple[Mask, Mask]:
    """Which values pass, and which are not the numbers that they would have to be."""
    none = np.zeros(len(values), bool)
    if condition.operator == "~":
        return as_mask(pc.match_substring_regex(values, condition.value)), none
    compare_text, compare = _COMPARISONS[condition.operator]
    if not condition.is_numeric:
        return as_mask(compare_text(values, pa.scalar(condition.value, values.type))), none

    values = pc.ascii_trim_whitespace(values)
    is_number = as_mask(pc.match_substring_regex(values, f"^{NUMBER}$"))
    others = ~is_number & (pc.binary_length(values).to_numpy() > 0)
    numbers = values.filter(is_number)
    floats, wanted = numbers.cast(pa.float64()).to_numpy(), float(condition.value)
    passes = compare(floats, wanted)
    # Long numbers, such as ids, can differ and be the same float.
    close = numbers.filter(floats == wanted).dictionary_encode()
    exact = [compare(Decimal(n), Decimal(condition.value)) for n in close.dictionary.to_pylist()]
    passes[floats == wanted] = np.array(exact, bool)[close.indices.to_numpy()]

    outcome = others & (condition.operator == "!=")
    outcome[is_number] = passes
    return outcome, none if condition.operator in ("=", "!=") else others
