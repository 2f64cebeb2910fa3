"""The jobs, one to a module. Each has `Settings`, `build(pipeline, settings)` and `run`."""

JOBS = (
    "words",
    "bigrams",
    "ngrams",
    "wordlist",
    "keywords",
    "chars",
    "collocations",
    "compare",
    "find",
    "overlap",
    "stats",
    "merge",
)
