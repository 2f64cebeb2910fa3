"""What the formats that a library reads have in common."""

import contextlib
import io
from collections.abc import Iterable, Iterator

from ....base.errors import BeamcountError
from ....base.limits import MIB, too_long
from ...files import splits
from ...files.decoding import whole_lines
from ..source import Source

MAX_PAGE_BYTES = 128 * MIB  # A web page, a chapter or a file of subtitles is held whole.


@contextlib.contextmanager
def refusing_damage(name: str, title: str, *errors: type[BaseException]) -> Iterator[None]:
    """Words what a library raises. `errors` are its own, beside those that any parser has."""
    errors += (EOFError, OSError, ValueError)
    try:
        yield
    except BeamcountError:
        raise
    except errors as error:
        why = " ".join(str(error).split())[:200] or "it ends too soon"
        why = "".join(filter(str.isprintable, why))  # It may quote the file.
        raise BeamcountError(f"{name} is cut short, corrupt or not {title}: {why}") from error
    except MemoryError as error:
        raise BeamcountError(f"{name} has a part that is too large for the memory") from error


def encrypted(name: str) -> BeamcountError:
    return BeamcountError(f"{name} is encrypted: save it with no password, or `exclude` it")


def whole(chunks: Iterable[bytes], name: str, limit: int = MAX_PAGE_BYTES) -> bytes:
    held = io.BytesIO()
    for chunk in chunks:
        if held.tell() + len(chunk) > limit:
            raise BeamcountError(too_long(name, limit))
        held.write(chunk)
    return held.getvalue()


def paragraph_end(source: Source) -> str:
    """A blank line, for the scopes that look for one. In the others it would count as a line."""
    return "\n" if source.reading.scope in (None, "line", "document") else "\n\n"


def as_blocks(texts: Iterable[str]) -> Iterator[bytes]:
    return in_steps(text.replace("\r", "\n").encode(errors="replace") for text in texts)


def in_steps(pieces: Iterable[bytes]) -> Iterator[bytes]:
    """Blocks of the usual size, from pieces of any size that are each of whole lines."""
    step = splits.BLOCK_BYTES
    for data in splits.coalesce(pieces):
        yield from whole_lines(data[at : at + step] for at in range(0, len(data), step))


def member_name(path: str) -> str:
    """Below the archive's own name, wherever the path points."""
    return "/".join(part for part in path.split("/") if part not in ("", ".", ".."))
