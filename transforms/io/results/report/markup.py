"""Users' text and numbers as HTML. Nothing of theirs reaches the page in another way."""

import html
import re
import shlex
from collections.abc import Iterable

from ....base.unseen import JOINERS, is_unseen

MAX_CHARACTERS = 1_000
_PASSWORD = re.compile(r"(://[^/:]*):[^/]*@")
_SIGNATURE = re.compile(r"(?i)([?&][\w-]*(?:sig|token|key|secret|passw|credential)[\w-]*=)[^&\s]+")


def text(value: str, most: int | None = MAX_CHARACTERS) -> str:
    """Isolated, so that right-to-left text cannot reorder its neighbours."""
    if not value:
        return '<span class="mark">empty</span>'
    shown = value[:most]
    is_blank = not shown.strip(JOINERS).strip()
    if shown.isprintable() and not is_blank:
        inner = html.escape(shown)
    else:
        inner = "".join(
            f'<span class="mark">U+{ord(c):04X}</span>'
            if is_blank or is_unseen(c)
            else html.escape(c)
            for c in shown
        )
    rest = len(value) - len(shown)
    return f"<bdi>{inner}</bdi>" + f'<span class="mark">{rest:,} more</span>' * bool(rest)


def group(names: Iterable[str], values: Iterable[str]) -> str:
    return " · ".join(map(cell, names, values))


def cell(name: str, value: str) -> str:
    return text(without_secrets(value) if name in ("file", "folder") else value)


def figure(number: float | None) -> str:
    if number is None or isinstance(number, int):
        return "" if number is None else f"{number:,}"
    return f"{number:,.2f}" if abs(number) >= 1 or not number else f"{number:#.3g}"


def heading(name: str) -> str:
    """Of one of our own columns, as `--columns` spells it."""
    return html.escape(name.replace("_", "-"))


def command(line: str) -> str:
    """A shell takes it as it is shown."""
    words = (shlex.quote(without_secrets(word)) for word in shlex.split(line))
    spelt = ("".join(_for_a_shell(c) if is_unseen(c) else c for c in word) for word in words)
    return " ".join(f'<bdi dir="ltr">{html.escape(word)}</bdi>' for word in spelt)


def without_secrets(value: str) -> str:
    return _SIGNATURE.sub(r"\1***", _PASSWORD.sub(r"\1@", value)) if "://" in value else value


def _for_a_shell(character: str) -> str:
    """Inside single quotes, which it closes and opens again."""
    codes = "".join(f"\\x{byte:02x}" for byte in character.encode(errors="surrogateescape"))
    return f"'$'{codes}''"
