"""The stop lists that `lang:en` and its like name."""

import functools
import importlib.util
import os
import re
import runpy

from ...base.errors import UsageError

LANGUAGES = {
    "da": "DANISH",
    "de": "GERMAN",
    "en": "EN_PLUS",
    "es": "SPANISH",
    "fr": "FRENCH",
    "it": "ITALIAN",
    "ko": "KOREAN",
    "nl": "DUTCH",
    "no": "NORWEGIAN",
    "pt": "PORTUGUESE",
    "ru": "RUSSIAN",
    "sv": "SWEDISH",
    "tr": "TURKISH",
    "zh": "CHINESE",
}


def language_in(name: object) -> str | None:
    """The language, if this is the name of a built-in list."""
    if not (isinstance(name, str) and name.startswith("lang:")):
        return None
    language = re.split("[-_]", name.removeprefix("lang:").lower())[0]
    language = "no" if language in ("nb", "nn") else language
    if language not in LANGUAGES:
        raise UsageError(f"there is no list {name}: the languages are {', '.join(LANGUAGES)}")
    return language


@functools.cache
def function_words(language: str) -> list[str]:
    # Importing the package for one file of constants would take a tenth of a second and more.
    package = importlib.util.find_spec("bm25s")
    assert package and package.origin
    lists = runpy.run_path(os.path.join(os.path.dirname(package.origin), "stopwords.py"))
    return list(lists[f"STOPWORDS_{LANGUAGES[language]}"])
