"""Each case as a user would write it with the transforms.

python own_pipeline.py CASE INPUT OUTPUT [LIST]
"""

import sys

import apache_beam as beam

from beamcount import transforms as bc
from beamcount.pipelines.runners import local_pipeline


def main(case: str, source: str, target: str, entries: str = "") -> None:
    # Beam's own reader works a line at a time in Python, so it needs a process for each core.
    mode = "multi_processing" if case == "beam-reader" else "in_memory"
    with local_pipeline(beam_args=[f"--direct_running_mode={mode}"]) as pipeline:
        if case == "merge":
            pipeline | bc.ReadCounts(source) | bc.SumCounts() | bc.WriteCounts(target)
            return
        read = bc.ReadText(source, by="group" if case == "by" else None)
        lines = pipeline | (beam.io.ReadFromText(source) if case == "beam-reader" else read)
        listed = pipeline | "List" >> bc.ReadText(entries) if entries else None
        if case in ("chars", "code-points"):
            total = lines | bc.CountChars() | beam.WithKeys("Total Characters in file are ")
            total | bc.WriteCounts(target)
            return
        if case in ("collocations", "top-pairs"):
            pairs = lines | bc.Bigrams() | bc.CountTokens() | bc.AssociatePairs()
            top = {"top": 100, "columns": "count,g2"} if case == "top-pairs" else {}
            pairs | bc.WriteCounts(target, order="g2", **{"columns": "count,g2,log-dice"} | top)
            return
        if case == "compare":
            reference = listed | "Reference" >> (bc.Tokenize() | bc.CountTokens())
            keys = lines | bc.Tokenize() | bc.CountTokens() | bc.Compare(reference)
            keys | bc.WriteCounts(target, columns="count,reference,g2,log-ratio", order="g2")
            return
        if case == "stats":
            figures = (
                lines | bc.DescribeText() | beam.FlatMap(lambda s: list(s._asdict().items())[:-1])
            )
            rows = figures | beam.MapTuple(lambda name, value: f"{name}\t{round(value, 4)}")
            rows | beam.io.WriteToText(f"{target}/part", num_shards=1)
            return
        split = {
            "bigrams": bc.Bigrams,
            "trigrams": lambda: bc.NGrams(3),
            "wordlist": lambda: bc.Tokenize() | bc.FilterBySideInput(listed),
            "phrases": lambda: bc.FindPhrases(listed),
            "keywords": bc.SplitKeywords,
            "unicode": lambda: bc.Tokenize(tokenizer="unicode", case="fold"),
            "unicode-bigrams": lambda: bc.Bigrams(tokenizer="unicode", case="fold"),
            "each": bc.SplitChars,
            "fold": lambda: bc.Tokenize(case="fold"),
            "pattern": lambda: bc.Tokenize(pattern="[A-Za-z]+"),
        }.get(case, bc.Tokenize)
        writing = {"top": {"top": 100}, "docs": {"columns": "count,docs"}}.get(case, {})
        lines | split() | bc.CountTokens(docs=case == "docs") | bc.WriteCounts(target, **writing)


if __name__ == "__main__":
    main(*sys.argv[1:])
