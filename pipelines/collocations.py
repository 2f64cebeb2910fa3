"""Find the words that go together."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from .. import transforms as bc
from ..transforms.base.limits import MAX_N
from ..transforms.settings.columns import CONTINGENCY
from ..transforms.settings.declaring import option
from ..transforms.settings.lists import Lists
from ..transforms.settings.words import Tokenizing
from .job import Job, ReadingJob, TableJob
from .lists import splitting

if TYPE_CHECKING:
    from .job import PCollection, Pipeline


class Settings(Tokenizing, Lists, TableJob, ReadingJob):
    section = "what to count"
    examples = (
        "corpus/ --tokenizer unicode --case fold --stopwords lang:en --top 50",
        "corpus/ --of tea --window 3",
    )
    marginals = CONTINGENCY

    of: str | None = option("the words near this one, not pairs", default=None, metavar="WORD")
    window: int = option(
        "how near, on either side (default: 5)", default=5, metavar="N", between=(1, MAX_N)
    )
    columns: Sequence[str] | str = option(
        "any of count, g2 and log-dice (default), pmi, npmi and t",
        default="count,g2,log-dice",
        metavar="LIST",
    )
    ranking: str | None = option("", default="g2")

    def check(self) -> None:
        if self.of is None:
            self.refuse(["window"], "without `of`")


def build(pipeline: Pipeline, settings: Settings) -> PCollection:
    lines, options = settings.read(pipeline), splitting(pipeline, settings)
    memory = settings.memory_of_worker(pipeline)

    def count(label: str, keys: Any) -> PCollection:
        return lines | label >> (keys | bc.CountTokens(memory=memory))

    if settings.of is not None:
        near = count("Near", bc.Neighbours(settings.of, settings.window, **options))
        far = count("Far", bc.Neighbours(settings.of, settings.window, outside=True, **options))
        return near | bc.Compare(far, absent=0, memory=memory)
    # A stop list drops pairs, but the scores of the others are those of the whole text.
    wanted = (
        count("Wanted pairs", bc.Bigrams(**options))
        if settings.stopwords or settings.stop_languages
        else None
    )
    unstopped = {name: value for name, value in options.items() if not name.startswith("stop")}
    return count("Pairs", bc.Bigrams(**unstopped)) | bc.AssociatePairs(only=wanted, memory=memory)


run = Job(Settings, build)
