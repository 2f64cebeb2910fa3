"""Each codec gives all of a file or an error, wherever its chunks end."""

import bz2
import gzip
import random
import struct
import zlib

import cramjam
import pyarrow as pa
import pytest

from beamcount.transforms import BeamcountError
from beamcount.transforms.io.files import bzip2
from beamcount.transforms.io.files.compression import decompress, extensions
from beamcount.transforms.io.files.finding import File
from tests.support import ROOT

FIXTURES = ROOT / "tests/fixtures/formats"
TEXT = (ROOT / "examples/harbour.txt").read_bytes()


def gzip_with(flags):
    optional = {4: b"\4\0XY\0\0", 8: b"harbour.txt\0", 16: b"a comment\0"}
    header = b"\x1f\x8b\x08" + bytes([flags, 0, 0, 0, 0, 0, 3])
    header += b"".join(field for flag, field in optional.items() if flags & flag)
    if flags & 2:
        header += struct.pack("<H", zlib.crc32(header) & 0xFFFF)
    return header + gzip.compress(TEXT)[10:]


# Hadoop 3.5.0 wrote these, with a buffer so small that a block has several pieces.
HADOOP = {
    name: (FIXTURES / name).read_bytes()
    for name in ("harbour.deflate", "harbour.snappy", "harbour.lz4")
}
CHECKSUMMED = {
    "frames.snappy": bytes(cramjam.snappy.compress(TEXT)),
    "frames.sz": bytes(cramjam.snappy.compress(TEXT)),
    "frames.lz4": bytes(cramjam.lz4.compress(TEXT)),
    "harbour.deflate": HADOOP["harbour.deflate"],
}
SAMPLES = {
    **HADOOP,
    **CHECKSUMMED,
    "arrow.lz4": pa.compress(TEXT, "lz4", asbytes=True),
    "skipping.lz4": b"\x50\x2a\x4d\x18\2\0\0\0hi" + bytes(cramjam.lz4.compress(TEXT)),
    **{f"flags{flags}.gz": gzip_with(flags) for flags in (2, 12, 20, 24, 30)},
}


def unpacked(name, data, step=2**20, size=100):
    chunks = (data[at : at + step] for at in range(0, len(data), step))
    blocks = list(decompress(chunks, name, size))
    assert all(0 < len(block) <= size for block in blocks)
    return b"".join(blocks)


@pytest.mark.parametrize("name", SAMPLES)
def test_joined_streams_in_chunks_of_any_size(name):
    for step in (*range(1, 40), 2**20):
        assert unpacked(name, SAMPLES[name] * 3, step) == TEXT * 3


@pytest.mark.parametrize("name", SAMPLES)
def test_a_cut_is_an_error(name):
    data = SAMPLES[name]
    # After a frame with no text in it, these are whole files.
    whole_at = 10 if name.startswith(("frames.s", "skipping")) else None
    whole_at = len(data) - 4 if name in HADOOP and data.endswith(bytes(4)) else whole_at
    for end in set(range(len(data))) - {whole_at}:
        with pytest.raises(BeamcountError, match=rf"{name} is (cut short|corrupt).* byte \d+"):
            unpacked(name, data[:end])


@pytest.mark.parametrize("name", [*CHECKSUMMED, "harbour.snappy", "harbour.lz4"])
def test_a_changed_byte_is_an_error_where_the_format_can_tell(name):
    data, refused = SAMPLES[name], 0
    for at in range(len(data)):
        try:
            text = unpacked(name, data[:at] + bytes([data[at] ^ 0x11]) + data[at + 1 :])
            assert text == TEXT if name in CHECKSUMMED else len(text) == len(TEXT)
        except BeamcountError:
            refused += 1
    assert refused > 10


def test_what_hadoop_writes_for_no_text():
    assert unpacked("a.snappy", bytes(4)) == unpacked("a.lz4", bytes(4)) == b""


@pytest.mark.parametrize("name", ["flags2.gz", "frames.lz4", *HADOOP])
def test_an_error_in_reading_is_not_called_corruption(name):
    def chunks():
        yield SAMPLES[name][:50]
        raise BeamcountError("the store is away")

    with pytest.raises(BeamcountError, match=r"^the store is away$"):
        list(decompress(chunks(), name, 100))


def test_short_names_for_compressed_tars():
    names = ["a.TGZ", "a.tbz2", "a.txz", "a.tzst", "a.tar.lz4"]
    ends = [".gz", ".bz2", ".xz", ".zst", ".lz4"]
    assert list(map(extensions, names)) == [(".tar", end) for end in ends]
    assert extensions("part-0.snappy.parquet") == (".parquet", "")


def test_a_large_bzip2_is_whole_or_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(bzip2, "_PAGE_BYTES", 10_000)
    text = random.Random(1).randbytes(125_000).hex().encode()
    one = bz2.compress(text, 1)

    def read(data):
        (path := tmp_path / "a.bz2").write_bytes(data)
        steps = []
        whole = b"".join(bzip2.read(File("a.bz2", str(path), len(data)), steps.append))
        assert sum(steps) == len(data)
        return whole

    for between in (b"", bytes(5), bz2.compress(b"")):
        assert read((one + between) * 2) == text * 2
    cuts = [
        one[:-1],
        one[:-10],
        one[:-11],
        one[:70_000],
        one + one[:2],
        one + one[:4],
        one + one[:20],
    ]
    changed = [one[:at] + b"XX" + one[at + 2 :] for at in (0, 4, 10, 70_000, len(one) - 4)]
    for damaged in (*cuts, *changed, *(one + second for second in changed), text):
        with pytest.raises(BeamcountError, match=r"a\.bz2 is (cut short|corrupt)"):
            read(damaged)
