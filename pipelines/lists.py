"""Reads the lists that a job's settings name."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from ..transforms.settings.lists import Lists, Matching
from ..transforms.settings.reading import Decoding, Reading
from ..transforms.settings.words import Delimiting, Tokenizing

if TYPE_CHECKING:
    from ..transforms._engine.read_list import ReadList
    from .job import PCollection, Pipeline


def splitting(pipeline: Pipeline, settings: Lists) -> dict[str, Any]:
    """The keywords for Tokenize and its like: what a token is, and the lists."""
    options = settings.given(Tokenizing, Delimiting, Matching)
    if settings.map:
        options["map"] = read_list(pipeline, settings, "map", settings.map)
    if settings.stopwords:
        options |= _stop_lists(pipeline, settings)
    return options


def read_list(
    pipeline: Pipeline, settings: Lists, role: str, paths: tuple[str, ...]
) -> PCollection:
    """The entries of the files that the option `role` names. Each must have some."""
    return pipeline | f"Read {role}" >> list_reader(settings, role, paths)


def list_reader(settings: Lists, role: str, paths: tuple[str, ...]) -> ReadList:
    from ..transforms._engine.read_list import ReadList
    from ..transforms.kernels.tokenizers.keywords import Keywords
    from ..transforms.kernels.tokenizers.words import word_splitter

    make: Any = Keywords if isinstance(settings, Delimiting) else word_splitter
    splitter = make(**settings.given(Tokenizing, Delimiting))
    return ReadList(paths, role, Reading(**settings.given(Decoding)), splitter, settings.wildcards)


def _stop_lists(pipeline: Pipeline, settings: Lists) -> dict[str, object]:
    from ..transforms._engine.read_list import footnote
    from ..transforms.base.progress import Notices
    from ..transforms.kernels.keys.languages import function_words, language_in

    built_in = {name: language for name in settings.stopwords if (language := language_in(name))}
    for name, language in built_in.items():
        Notices.of(pipeline).footnotes.append(footnote(name, len(function_words(language))))
    paths = tuple(name for name in settings.stopwords if name not in built_in)
    return {
        "stop_languages": (*settings.stop_languages, *built_in.values()),
        "stopwords": read_list(pipeline, settings, "stopwords", paths) if paths else None,
    }
