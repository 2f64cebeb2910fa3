"""What is known of a count as a whole."""

from collections import Counter
from dataclasses import dataclass, field

from ...kernels.table.totals import Totals
from ...kernels.text.units import Remarks


@dataclass(frozen=True)
class Summary:
    totals: Totals = field(default_factory=Totals)
    distinct: int = 0  # The keys before any were dropped, once they have been counted.
    remarks: Remarks = field(default_factory=Counter)
    keys: dict[str, object] = field(default_factory=dict)  # How they were made, if that is known.
    reading: dict[str, object] = field(default_factory=dict)

    def __add__(self, other: "Summary") -> "Summary":
        return Summary(
            Totals.add([self.totals, other.totals]),
            self.distinct + other.distinct,
            self.remarks + other.remarks,
            _settled(self.keys, other.keys),
            _settled(self.reading, other.reading),
        )


def _settled(ours: dict[str, object], theirs: dict[str, object]) -> dict[str, object]:
    """The same in whatever order workers finish."""
    if not (ours and theirs):
        return ours or theirs
    return {
        name: min(ours.get(name), theirs.get(name), key=repr)
        for name in ours.keys() | theirs.keys()
    }
