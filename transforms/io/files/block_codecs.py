"""Snappy and LZ4, each in its standard frames or in the blocks that Hadoop writes."""

import re
from collections.abc import Callable, Iterator

import cramjam
import pyarrow as pa

from ...base.limits import MIB, too_long
from .streams import ChunkStream

_MAX_PIECE_BYTES = 64 * MIB  # Hadoop's are 256 KiB, unless a job sets another buffer size.
_SNAPPY_START = b"\xff\x06\0\0sNaPpY"
_LZ4_START = re.compile(rb"(?:\x04\x22\x4d|[\x50-\x5f]\x2a\x4d)\x18")  # A frame, or one to skip.
_LZ4_BEST_RATIO = 255


def snappy(stream: ChunkStream) -> Iterator[bytes]:
    framed = stream.peek(len(_SNAPPY_START)) == _SNAPPY_START
    return _checked(_snappy_frames(stream) if framed else _hadoop_blocks(stream, _snappy_piece))


def lz4(stream: ChunkStream, size: int) -> Iterator[bytes]:
    if not _LZ4_START.match(stream.peek(4)):
        return _checked(_hadoop_blocks(stream, _lz4_piece))
    frames = pa.CompressedInputStream(stream, "lz4")
    return iter(lambda: frames.read(size), b"")


def _checked(blocks: Iterator[bytes]) -> Iterator[bytes]:
    try:
        yield from blocks
    except cramjam.DecompressionError as error:
        raise ValueError(error) from error


def _snappy_frames(stream: ChunkStream) -> Iterator[bytes]:
    while stream.peek(1):
        head = stream.take(4)
        frame = head + stream.take(int.from_bytes(head[1:], "little"))
        yield bytes(cramjam.snappy.decompress(_SNAPPY_START + frame))


def _hadoop_blocks(stream: ChunkStream, unpack: Callable[[bytes, int], bytes]) -> Iterator[bytes]:
    """A block is its size when unpacked, and then pieces, each after its own size as stored."""
    while stream.peek(1):
        missing = int.from_bytes(stream.take(4))
        while missing:
            if (stored := int.from_bytes(stream.take(4))) > _MAX_PIECE_BYTES:
                raise ValueError(too_long("a block", _MAX_PIECE_BYTES))
            piece = unpack(stream.take(stored), min(missing, _MAX_PIECE_BYTES))
            missing -= len(piece)
            yield piece


def _snappy_piece(data: bytes, most: int) -> bytes:
    if not 0 < cramjam.snappy.decompress_raw_len(data) <= most:
        raise ValueError("a block is not of the size that it states")
    return bytes(cramjam.snappy.decompress_raw(data))


def _lz4_piece(data: bytes, most: int) -> bytes:
    room = bytearray(min(most, _LZ4_BEST_RATIO * len(data)))
    return bytes(memoryview(room)[: cramjam.lz4.decompress_block_into(data, room, len(room))])
