"""The errors that beamcount words for its users.

A message names an option as Python has it, in backticks: `min_count`, or `errors='replace'`.
The command shows those as its flags.
"""

from collections.abc import Collection


class BeamcountError(Exception):
    """Something that the user can put right. The message is one line and names the cause."""


class UsageError(BeamcountError, ValueError):
    """A bad option or path, found before any work."""


def require_choice(option: str, value: object, choices: Collection[str]) -> None:
    if value not in choices:
        raise UsageError(f"`{option}` must be one of {', '.join(choices)}, not {value!r}")


def require_range(option: str, value: object, lowest: int, highest: int = 2**63 - 1) -> None:
    if not isinstance(value, int) or not lowest <= value <= highest:
        raise UsageError(f"`{option}` must be from {lowest} to {highest:,}, not {value!r}")
