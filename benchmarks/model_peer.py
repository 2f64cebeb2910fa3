"""Counts a model's tokens with the library's own batch call, which uses all cores.

    python benchmarks/model_peer.py TOKENIZER.json PATH... > counts.tsv

Each file is one document. A folder stands for the files in it.
"""

import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer

BATCH_BYTES = 2**25


def batches(files: list[Path]) -> Iterator[list[str]]:
    batch: list[str] = []
    size = 0
    for file in files:
        content = file.read_bytes()
        batch.append(content.decode("utf-8-sig"))
        size += len(content)
        if size >= BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def main(tokenizer: str, *paths: str) -> None:
    model = Tokenizer.from_file(tokenizer).compile()
    vocabulary = model.get_vocab()
    found = (file for path in map(Path, paths) for file in [path, *path.rglob("*")])
    counts = np.zeros(max(vocabulary.values()) + 1, np.int64)
    for batch in batches([file for file in found if file.is_file()]):
        encoded = model.encode_batch(batch, add_special_tokens=False, padding=None, truncation=None)
        ids = np.concatenate([np.from_dlpack(document.ids_dlpack) for document in encoded])
        counts += np.bincount(ids, minlength=len(counts))
    for token, number in sorted(vocabulary.items()):
        if counts[number]:
            sys.stdout.buffer.write(f"{token}\t{counts[number]}\n".encode())


if __name__ == "__main__":
    main(*sys.argv[1:])
