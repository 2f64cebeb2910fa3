"""Find the words that mark a text out from another."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from .. import transforms as bc
from ..transforms.settings.columns import CONTINGENCY
from ..transforms.settings.declaring import option
from ..transforms.settings.lists import Lists
from ..transforms.settings.words import Tokenizing
from .job import Job, SecondInput, TableJob
from .lists import splitting
from .ngrams import lengths

if TYPE_CHECKING:
    from .job import PCollection, Pipeline


class Settings(Tokenizing, Lists, TableJob, SecondInput):
    section = "what to count"
    examples = ("ours/ --with theirs/ --case fold --top 50", "posts.jsonl --by author --top 10")
    marginals = CONTINGENCY

    with_: tuple[str, ...] = option(
        "the reference: text, or a result folder", default=(), metavar="INPUT", repeats=True
    )
    with_counts: str | None = option(
        "the reference, as a published frequency list", default=None, metavar="FILE"
    )
    with_total: int | None = option(
        "the size of that list's corpus", default=None, metavar="N", between=(1,)
    )
    n: int | tuple[int, int] = option(
        "compare n-grams, such as 2 or 1-3", default=1, metavar="N", parse=lengths
    )
    columns: Sequence[str] | str = option(
        "any of count, reference, g2 and log-ratio (default: all)",
        default="count,reference,g2,log-ratio",
        metavar="LIST",
    )
    ranking: str | None = option("", default="g2")

    def check(self) -> None:
        if bool(self.with_) == bool(self.with_counts) and (self.with_ or not self.by):
            raise bc.UsageError("compare needs one of `with_` and `with_counts`, or else `by`")
        if not self.with_counts:
            self.refuse(["with_total"], "without `with_counts`")
        elif not isinstance(self.n, int) and len(set(self.n)) > 1:
            raise bc.UsageError("a frequency list has one total, so `n` must be one number")
        if not self.with_:
            self.refuse(["with_field"], "without `with_`")


def build(pipeline: Pipeline, settings: Settings) -> PCollection:
    from .references import are_results, published_counts, stored_counts

    options, memory = splitting(pipeline, settings), settings.memory_of_worker(pipeline)
    split = bc.NGrams(settings.n, **options)

    def counter() -> Any:
        return split | bc.CountTokens(memory=memory)

    counts, reference = settings.read(pipeline) | "Count" >> counter(), None
    # Of the keys that a group lacks, only the rarest can be among its top.
    absent = 0 if settings.min_count else settings.top if settings.ranked_by == "g2" else None
    how: dict[str, Any] = {"absent": absent, "memory": memory}
    if settings.with_counts:
        reference, how["total"] = published_counts(pipeline, settings, split)
    elif are_results(settings.with_):
        reference, how["alike"] = stored_counts(pipeline, settings.with_, split), True
    elif settings.with_:
        reference = settings.read_other(pipeline, settings.with_) | "Count reference" >> counter()
    return counts | bc.Compare(reference, **how)


run = Job(Settings, build)
