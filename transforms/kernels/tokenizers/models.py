"""A model's tokens, from Hugging Face's `tokenizers`."""

import functools
import hashlib
import itertools
import json
import threading
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import numpy as np
import pyarrow as pa
from tokenizers import Tokenizer

from ...base.errors import BeamcountError, UsageError
from ...base.limits import MAX_TOKEN_BYTES, MIB
from ..compiler.jit import Ints, OutInts, kernel
from ..text.blocks import at_least, take_whole
from ..text.spans import Spans
from ..text.units import WRITTEN_END, Text
from .splitter import Splitter
from .words import SpacedWords

# The library's threads spin at the end of each call, so calls should be few.
BATCH_BYTES = 8 * MIB

# Parts of a tokenizer for which a word's tokens do not depend on what is before its leading space.
_LOCAL_NORMALIZERS = {
    *("NFC", "NFD", "NFKC", "NFKD", "Lowercase", "StripAccents", "BertNormalizer", "Precompiled")
}
_SPLITS_AT_SPACES = {"BertPreTokenizer", "Whitespace", "WhitespaceSplit"}
_LOCAL_SPLITS = {"Digits", "Punctuation"}
_GPT2_PATTERN = r"'s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+"

_loading = threading.Lock()


@dataclass(frozen=True, kw_only=True)
class ModelTokens(Splitter):
    digest: str
    packed: bytes = field(compare=False, repr=False)  # The tokenizer's JSON, in Zstandard.

    @classmethod
    def load(cls, name: str) -> Self:
        """From a file or from hf:NAME, less all that does not make the tokens of the text."""
        try:
            tokenizer = _read(name)
            tokenizer.truncation = tokenizer.padding = None
            tokenizer.post_processor = tokenizer.decoder = None
            if getattr(tokenizer.model, "dropout", None):  # It picks tokens at random.
                tokenizer.model.dropout = None  # type: ignore[attr-defined]
            content, packed = tokenizer.to_str().encode(), pa.BufferOutputStream()
            with pa.CompressedOutputStream(packed, "zstd") as stream:
                stream.write(content)
            splitter = cls(
                digest=hashlib.sha256(content).hexdigest(), packed=packed.getvalue().to_pybytes()
            )
            splitter._model()
        except UsageError:
            raise
        except Exception as error:  # The Hub's client has many kinds.
            why = getattr(error, "strerror", None) or str(error).strip().partition("\n")[0]
            raise UsageError(f"cannot load the `tokenizer` {name}: {why}") from error
        return splitter

    def settings(self) -> dict[str, object]:
        return {"kind": self.kind, "tokenizer": f"sha256:{self.digest}"}

    @property
    def entries_are_keys(self) -> bool:
        return True

    def for_entries(self) -> Splitter:
        return SpacedWords(hadoop=True)  # Which changes no text.

    def cut(self, text: Text, *, unit_ends: bool) -> Iterator[Spans]:
        model = self._model()
        for ids in model.encode(text, unit_ends):
            yield Spans.of(model.spellings.select(ids).strings())

    def gather(self, text: Text) -> Iterator[tuple[Spans, Ints | None]]:
        model = self._model()
        times = np.zeros(model.spellings.size, np.int64)
        for ids in model.encode(text, unit_ends=False):
            _count(ids, times)
        used = np.flatnonzero(times)
        yield model.spellings.select(used), times[used]

    def _model(self) -> "_Model":
        with _loading:
            return _compiled(self)


def _read(name: str) -> Tokenizer:
    if name.startswith("hf:"):
        return Tokenizer.from_pretrained(name.removeprefix("hf:"))
    path = Path(name, "tokenizer.json") if Path(name).is_dir() else Path(name)
    if path.suffix != ".json" and not path.exists():
        raise UsageError(
            f"`tokenizer` must be whitespace, unicode, a FILE.json or hf:NAME, not {name!r}"
        )
    return Tokenizer.from_str(path.read_text(encoding="utf-8-sig"))


class _Model:
    def __init__(self, content: str) -> None:
        tokenizer = Tokenizer.from_str(content)
        self._compiled = tokenizer.compile()
        self._cuts_at_spaces = _cuts_at_spaces(tokenizer, self._compiled.added_tokens.values())
        self.spellings = _spellings(self._compiled.get_vocab())

    def encode(self, text: Text, unit_ends: bool) -> Iterator[Ints]:
        """The ids in each block. With `unit_ends`, the last of the spellings ends each unit."""
        limit = text.limit("text that this `tokenizer` must see whole", MAX_TOKEN_BYTES)
        end = np.full(int(unit_ends), self.spellings.size - 1)
        for units in take_whole(at_least(BATCH_BYTES, text.written()), self._units, limit):
            try:
                encoded = self._compiled.encode_batch(units, add_special_tokens=False)
            except Exception as error:
                raise BeamcountError(f"`tokenizer` failed{text.whereabouts}: {error}") from error
            ids = (np.from_dlpack(unit.ids_dlpack) for unit in encoded)
            yield np.concatenate([*itertools.chain(*zip(ids, itertools.repeat(end)))][:-1])

    def _units(self, block: bytes, _is_last: bool) -> tuple[list[str], int]:
        """The whole units, then as much of the next as has the same tokens without the rest."""
        *units, rest = block.split(WRITTEN_END)
        cut = _last_space_in_a_sentence(rest) if self._cuts_at_spaces else 0
        return [*map(bytes.decode, units), rest[:cut].decode()], len(block) - len(rest) + cut


@functools.lru_cache(maxsize=4)
def _compiled(splitter: ModelTokens) -> _Model:
    with pa.input_stream(pa.py_buffer(splitter.packed), "zstd") as stream:
        return _Model(stream.read().decode())


@kernel
def _count(ids: Ints, times: OutInts) -> None:
    for number in ids:
        times[np.uint64(number)] += 1


def _spellings(vocabulary: dict[str, int]) -> Spans:
    """By id, and then LF. No key can hold a line end, so its picture stands for it."""
    spellings = [""] * (max(vocabulary.values(), default=0) + 1)
    for token, number in vocabulary.items():
        spelling = token.replace("\n", "␊").replace("\r", "␍")
        while spelling != token and spelling in vocabulary:
            spelling = f"\\{spelling}"
        spellings[number] = spelling
    return Spans.of(pa.array([*spellings, "\n"], pa.large_string()))


def _last_space_in_a_sentence(text: bytes) -> int:
    """The last that has a letter or digit on each side, or 0."""
    at = len(text)
    while (at := text.rfind(b" ", 0, at)) > 0:
        before = text[max(at - 4, 0) : at].decode(errors="ignore")
        if before[-1:].isalnum() and text[at + 1 : at + 5].decode(errors="ignore")[:1].isalnum():
            return at
    return 0


def _cuts_at_spaces(tokenizer: Tokenizer, added_tokens: Any) -> bool:
    """Whether a text may be cut before a space between two words, and keep its tokens."""
    normalizers, splits = _steps(tokenizer.normalizer), _steps(tokenizer.pre_tokenizer)
    spaces = _steps(tokenizer.piece_normalizer)
    if any(step["type"] not in _LOCAL_NORMALIZERS for step in normalizers) or any(
        " " in token.content or (token.rstrip and token.content[-1:].isalnum())
        for token in added_tokens
    ):
        return False
    if spaces:  # SentencePiece's way: a mark stands for each space, and starts a word.
        mark = {"String": spaces[0].get("replacement")}
        before_marks = {"type": "Split", "pattern": mark, "behavior": "MergedWithNext"}
        wanted = [before_marks | {"invert": False}]
        return [step["type"] for step in spaces] == ["Metaspace"] and splits == wanted
    gpt2 = {"Regex": {"pattern": _GPT2_PATTERN, "syntax": "fancy_regex"}}
    others = [step for step in splits if step["type"] not in _LOCAL_SPLITS]
    return bool(others) and all(
        step["type"] in _SPLITS_AT_SPACES or step == {"type": "Split", "pattern": gpt2}
        for step in others
    )


def _steps(component: Any) -> list[dict[str, Any]]:
    """A part of a tokenizer, which may be none or a sequence, as JSON."""
    if component is None:
        return []
    step = json.loads(component.__getstate__())
    return step.get("normalizers") or step.get("pretokenizers") or [step]
