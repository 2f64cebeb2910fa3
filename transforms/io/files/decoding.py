"""From a file's bytes to blocks of valid UTF-8 whose lines all end with LF."""

import codecs
import re
from collections.abc import Iterable, Iterator

import pyarrow as pa
from apache_beam.metrics import Metrics

from ...base.errors import BeamcountError
from ...kernels.text.spans import Strings, one_string
from ...kernels.text.unicode import with_plain_line_ends
from ...settings.reading import is_utf8

REPLACED = Metrics.counter("beamcount", "replaced_sequences")

# Java gives one U+FFFD for an encoded surrogate, where Python gives one for each of its bytes.
_SURROGATE = re.compile(rb"\xed[\xa0-\xbf][\x80-\xbf]?")


class InvalidBytes(BeamcountError):
    pass


def decode_lines(
    chunks: Iterable[bytes], name: str, offset: int, encoding: str, errors: str, *, keep_bom: bool
) -> Iterator[bytes]:
    return with_line_feeds(decode(chunks, name, offset, encoding, errors, keep_bom=keep_bom))


def decode(
    chunks: Iterable[bytes], name: str, offset: int, encoding: str, errors: str, *, keep_bom: bool
) -> Iterator[bytes]:
    """`errors` is one of Python's, "java" to replace as Hadoop does, or "keep"."""
    if not is_utf8(encoding):
        chunks = _transcode(chunks, name, encoding, errors.replace("keep", "ignore"))
    for raw in whole_lines(chunks):
        good = errors == "keep" or is_valid(one_string(raw))
        block = raw if good else mend(raw, name, offset, errors)
        if offset == 0 and not keep_bom:
            block = block.removeprefix(codecs.BOM_UTF8)
        offset += len(raw)
        if block:
            yield block


def with_line_feeds(blocks: Iterable[bytes]) -> Iterator[bytes]:
    """Ends each line of decoded text with LF, the last one too."""
    block = b"\n"
    for block in map(with_plain_line_ends, blocks):
        yield block
    if not block.endswith(b"\n"):
        yield b"\n"


def is_valid(strings: Strings) -> bool:
    try:
        strings.validate(full=True)
    except pa.ArrowInvalid:
        return False
    return True


def whole_lines(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """Cuts after a line end, or else between characters, but never inside a CRLF."""
    rest = b""
    for chunk in chunks:
        cut = chunk.rfind(b"\n") + 1 or chunk.rfind(b"\r", 0, -1) + 1
        if not cut:
            chunk, rest = rest + chunk, b""
            last_four = range(len(chunk) - 1, max(len(chunk) - 5, -1), -1)
            leads = (at for at in last_four if chunk[at] & 0xC0 != 0x80)
            cut = next(leads, len(chunk) if len(chunk) > 3 else 0)
        if cut == len(chunk) > 0 and not rest:
            yield chunk
        elif cut:
            yield b"".join([rest, memoryview(chunk)[:cut]])
        rest = chunk[cut:]
    if rest:
        yield rest


def mend(block: bytes, name: str, offset: int, errors: str) -> bytes:
    if errors == "java":
        block, errors = _SURROGATE.sub(b"\xff", block), "replace"
    return b"".join(_transcode([block], name, "utf-8", errors, offset))


def _transcode(
    chunks: Iterable[bytes], name: str, encoding: str, errors: str, offset: int = 0
) -> Iterator[bytes]:
    decoder = codecs.getincrementaldecoder(encoding)(errors)
    # What this one drops is what the other replaces, told apart from a U+FFFD in the text.
    dropper = codecs.getincrementaldecoder(encoding)("ignore")
    for chunk, last in _with_end(chunks):
        offset += len(chunk)
        try:
            text = decoder.decode(chunk, last)
        except UnicodeError as error:
            place = offset - len(error.object) + error.start if hasattr(error, "start") else 0  # type: ignore[attr-defined]
            raise InvalidBytes(
                f"{name} is not valid {encoding} at byte {place}: "
                "name its encoding with `encoding`, or go on with `errors='replace'`"
            ) from error
        if errors == "replace":
            REPLACED.inc(len(text) - len(dropper.decode(chunk, last)))
        if text:
            yield text.encode(errors="surrogatepass")


def _with_end(chunks: Iterable[bytes]) -> Iterator[tuple[bytes, bool]]:
    yield from ((chunk, False) for chunk in chunks)
    yield b"", True
