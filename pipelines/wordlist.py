"""Counts only the words, or the phrases, of a list."""

from typing import Unpack

from beamcount.pipelines.job import Job, Options, Path, Report
from beamcount.transforms import (
    CountTokens,
    FilterBySideInput,
    FindPhrases,
    ReadText,
    Tokenize,
    UsageError,
    WriteCounts,
)
from beamcount.transforms.io.listing import Paths


def run(
    inputs: Paths,
    output: Path,
    *,
    wordlist: Path | None = None,
    phrases: Path | None = None,
    zeros: bool = False,
    **options: Unpack[Options],
) -> Report:
    if (wordlist is None) == (phrases is None):
        raise UsageError("wordlist needs one list: --wordlist FILE or --phrases FILE")
    job = Job("wordlist", output, options)
    with job as pipeline:
        lines = pipeline | ReadText(inputs, **job.reading)
        listed = job.read_list("list", wordlist or phrases or "")
        splitting = {"stopwords": job.stopwords(), **job.tokenizing}
        if phrases is None:
            entries = listed | "Entries" >> Tokenize(**splitting)
            found = lines | Tokenize(**splitting) | FilterBySideInput(entries)
        else:
            # Each phrase is found in its own line of the list, spelled as the counts will be.
            entries = listed | "Entries" >> FindPhrases(listed, **splitting)
            found = lines | FindPhrases(listed, **splitting)
        counts = found | CountTokens(zeros=entries if zeros else None, **job.counting)
        counts | WriteCounts(output, **job.writing)
    return job.report
