"""Finds the cause of a failure in the tracebacks that a runner has wrapped it in."""

import re

_OURS = re.compile(r"beamcount\.transforms\.[a-z_.]+[A-Z]\w+: (.*)")
_ANY = re.compile(r"(?m)^[\w.]+(?:Error|Exception): .*")
_STEP = re.compile(r" \[while running '.*")


def our_message(text: str) -> str | None:
    """An exception from a worker in another process arrives as the text of its traceback."""
    found = _OURS.findall(text)
    return without_step(found[-1]) if found else None


def last_cause(text: str) -> str | None:
    found = _ANY.findall(text)
    return without_step(found[-1]) if found else None


def first_line(text: str) -> str:
    return without_step(text.strip().partition("\n")[0])


def without_step(text: str) -> str:
    return _STEP.sub("", text)
