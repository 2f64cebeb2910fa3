"""What format a file has, and which formats may share a folder."""

import json
import os
import re
from collections.abc import Iterable, Iterator

from ...base.ahead import work_ahead
from ...base.errors import UsageError
from ...base.limits import MAX_RECORD_BYTES, MIB
from ...kernels.text.units import Remarks
from ...settings.formats import INPUT_FORMATS
from ...settings.reading import Reading, is_utf8
from ..files import compression, splits
from ..files.finding import File, Finder
from ..files.globs import Filter
from ..files.splits import Split
from ..stores import storage
from .formats import reader_of
from .source import Source, SplitReader, compression_of

_BY_SUFFIX = {end: name for name, form in INPUT_FORMATS.items() for end in form.suffixes.split()}
_SAYS_NOTHING = re.compile(r"\.log|\.out|(?!\.[^\W\d_]+\d*$).*", re.DOTALL)
_REMOTE_THREADS = 16
LARGE_OBJECT_BYTES = 32 * MIB  # A JSON object of more is taken to be a wrapper for records.
ALSO_TEXT = ("json", "jsonl", "csv", "tsv")  # As in a source tree.


def find_inputs(reading: Reading, remarks: Remarks, patterns: list[str], base: str) -> list[File]:
    """The files to read. Each has its format, unless it is a pipe or is empty."""
    finder = Finder(base, Filter(reading.include, reading.exclude), not reading.hadoop, remarks)
    chosen = []
    for pattern, found in finder.find(patterns).items():
        files = with_formats(reading, found)
        found_kinds = set(map(gives, files)) if reading.field else set()
        if "records" in found_kinds or (reading.own_field and "members" in found_kinds):
            remarks.update(("not_records", file.name) for file in files if is_plain(file))
            files = [file for file in files if not is_plain(file)]
        elif reads_all_as_text(pattern, files):
            remarks.update(("as_text", file.name) for file in files if gives(file) == "records")
            files = [f._replace(format="text") if gives(f) == "records" else f for f in files]
        chosen += files
    return chosen


def with_formats(reading: Reading, files: list[File]) -> list[File]:
    def settled(file: File) -> File:
        if file.format or file.size is None:
            return file
        form = named_format(reading, file.name, file.size)
        form = form or format_of(SplitReader(Split(file, 0, file.size), reading))
        return File(*file[:-1], form)

    if files and storage.is_remote(files[0].path):
        return list(work_ahead(settled, files, _REMOTE_THREADS, _REMOTE_THREADS))
    return list(map(settled, files))


def named_format(reading: Reading, name: str, size: int, *, is_member: bool = False) -> str | None:
    """None if that takes a look inside."""
    if reading.hadoop:
        return "text"
    suffix = compression.extensions(name)[0]
    form, given = _BY_SUFFIX.get(suffix), reading.input_format
    if given and not (is_member and INPUT_FORMATS[given].gives == "members"):
        is_archive = form and INPUT_FORMATS[form].gives == "members"
        return None if is_archive and INPUT_FORMATS[given].gives != "members" else given
    if form in ("csv", "tsv") and reading.for_keywords and not reading.field:
        return "text" if size else None
    if not size and form in (None, *ALSO_TEXT):
        return None
    if form == "json" and size >= splits.MIN_SPLIT_BYTES and not is_member:
        return None  # As JSON Lines it could be split.
    return form or (None if _SAYS_NOTHING.fullmatch(suffix) else "text")


def format_of(source: Source) -> str:
    """For a pipe, and where `named_format` cannot tell. It is "" if there is only white space."""
    form, given = (
        _BY_SUFFIX.get(compression.extensions(source.name)[0]),
        source.reading.input_format,
    )
    if form and INPUT_FORMATS[form].gives == "members":  # Then `input_format` is for its members.
        return form if b"\0" in source.first_bytes() else given or form
    if form == "json" and source.size:
        return "jsonl" if has_json_lines(source) else "json"
    first = next(_first_lines(source, MAX_RECORD_BYTES), None)
    return "" if first is None else "jsonl" if _is_record(first) else "text"


def has_json_lines(source: Source) -> bool:
    """One broken line at the start does not hide that."""
    lines = _first_lines(source, LARGE_OBJECT_BYTES)
    first = next(lines, b"[")
    if first.lstrip().startswith(b"[") or first.strip() == b"{":
        return False
    second = next(lines, None)
    return second is not None and any(
        line[:1] == b"{" and _is_record(line) for line in (first, second)
    )


def _first_lines(source: Source, longest: int) -> Iterator[bytes]:
    """Those that are not blank. After one that cannot be a record, there may be no more."""
    pending: list[bytes] = []
    for block in source.first_lines():
        start = 0
        while end := block.find(b"\n", start) + 1:
            if (line := b"".join([*pending, block[start:end]])).strip():
                yield line
            pending, start = [], end
        if pending or block[start:].strip():
            pending.append(block[start:])
            if pending[0].lstrip()[:1] != b"{" or sum(map(len, pending)) > longest:
                yield pending[0]
                return


def _is_record(line: bytes) -> bool:
    try:
        text = line.decode(errors="replace").strip()
        return text.startswith("{") and bool(json.loads(text, parse_int=str, strict=False))
    except (ValueError, RecursionError):
        return False


def gives(file: File) -> str:
    return INPUT_FORMATS[file.format or "text"].gives


def is_plain(file: File) -> bool:
    """A file with nothing in it is of no kind."""
    return bool(file.format and file.size) and gives(file) == "lines"


def reads_all_as_text(folder: str, files: list[File]) -> bool:
    """With no `field`, records beside plain text are either a small part of it, or refused."""
    records = [file for file in files if file.size and gives(file) == "records"]
    if not records or not (plain := list(filter(is_plain, files))):
        return False
    if all(file.format in ALSO_TEXT for file in records) and 9 * _size(records) < _size(plain):
        return True
    picks = list(dict.fromkeys(map(_glob_for, records)))[:5]
    raise UsageError(
        f"{folder} has both records ({_kinds(records)}) and text ({_kinds(plain)}). "
        f"For the records give `field='text'` or {' '.join(f'`include={p!r}`' for p in picks)}, "
        f"for the text {' '.join(f'`exclude={p!r}`' for p in picks)}, "
        "or to read all as lines `input_format='text'`"
    )


def _size(files: Iterable[File]) -> int:
    return sum(file.size or 0 for file in files)


def _kinds(files: list[File]) -> str:
    first = {file.format: file.name for file in reversed(files)}
    return ", ".join(f"{INPUT_FORMATS[form].title} such as {first[form]}" for form in sorted(first))


def _glob_for(file: File) -> str:
    name = os.path.basename(file.name)
    stem = os.path.splitext(name)[0] if compression.extensions(name)[1] else name
    if compression.extensions(name)[0] in _BY_SUFFIX:
        return "*" + name[len(os.path.splitext(stem)[0]) :]
    return re.sub(r"\d+", "*", name)


def scope_of(reading: Reading, file: File) -> str:
    return reading.scope or ("document" if gives(file) == "records" else reading.plain_scope)


def boundary(reading: Reading, file: File) -> re.Pattern[bytes] | None:
    """What a split of this file may end after. None if the file must be read whole."""
    form = file.format or "text"
    found: re.Pattern[bytes] | None = getattr(reader_of(form), "BOUNDARY", None)
    if compression_of(file) or not (found is splits.ANYWHERE or is_utf8(reading.encoding)):
        return None
    if form != "text" or (scope := scope_of(reading, file)) == "line":
        return found
    return None if scope == "document" else splits.AFTER_PARAGRAPH


def can_split(reading: Reading, file: File) -> bool:
    return boundary(reading, file) is not None
