"""Reads the lists that a job's settings name."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from .. import transforms as bc
from ..transforms.settings.lists import Lists
from ..transforms.settings.reading import Decoding, Reading
from ..transforms.settings.words import Delimiting, Tokenizing

if TYPE_CHECKING:
    from .job import PCollection, Pipeline


def splitting(pipeline: Pipeline, settings: Lists) -> dict[str, Any]:
    """The keywords for Tokenize and its like: what a token is, and the lists."""
    paths = settings.stopwords
    stopwords = read_list(pipeline, settings, "stopwords", paths) if paths else None
    return {"stopwords": stopwords} | settings.given(Tokenizing, Delimiting)


def read_list(
    pipeline: Pipeline, settings: Lists, role: str, paths: tuple[str, ...]
) -> PCollection:
    """The lines of a list, which must have something in it."""
    from ..transforms._engine.listing import copy_pipes
    from ..transforms.io.files.inputs import Inputs
    from ..transforms.io.files.splits import Split
    from ..transforms.io.readers.reading import FileText
    from ..transforms.io.scratch import Scratch
    from ..transforms.kernels.keys.recipe import Recipe
    from ..transforms.kernels.tokenizers.keywords import Keywords
    from ..transforms.kernels.tokenizers.words import word_splitter

    options = settings.given(Decoding)
    # Hadoop's job reads its list with Java's `Files.readString`, which keeps a BOM.
    options |= {"input_format": "text", "keep_bom": options.get("hadoop", False)}
    lines = pipeline | f"Read {role}" >> bc.ReadText(paths, **options)
    copy_pipes(files := Inputs.of(pipeline).listings[-1], Scratch.of(pipeline))
    text = FileText(tuple(Split(file, 0, file.size or 0) for file in files), Reading(**options))
    if isinstance(settings, Delimiting):
        splitter = Keywords(**settings.given(Delimiting))
    else:
        splitter = word_splitter(**settings.given(Tokenizing))
    if not any(found.keys.size for found in Recipe(splitter).extractor().find(text)):
        raise bc.UsageError(f"the list {', '.join(paths)} has no entries")
    return lines
