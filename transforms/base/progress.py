"""What a run has to tell the person who waits for it."""

import contextlib
import logging
from collections.abc import Iterator

from apache_beam.metrics import Metrics

from .errors import BeamcountError
from .per_pipeline import PerPipeline

LOG = logging.getLogger("beamcount")
SAID = "beamcount.said"


class Progress(PerPipeline):
    bytes_read = 0
    failure: BeamcountError | None = None

    def note_read(self, size: int) -> None:
        self.bytes_read += size

    @contextlib.contextmanager
    def noting_failure(self) -> Iterator[None]:
        """The local runner reports one worker's failure only when the others have finished."""
        try:
            yield
        except BeamcountError as error:
            self.failure = BeamcountError(*error.args)
            raise


class Notices(PerPipeline):
    """What is known when the pipeline is built. Options are named as in errors."""

    def __init__(self) -> None:
        super().__init__()
        self.said: list[str] = []  # For standard error: what was left out or assumed.
        self.footnotes: list[str] = []  # For the foot of a table on a terminal.

    def say(self, sentence: str) -> None:
        if sentence not in self.said:
            self.said.append(sentence)
            LOG.warning("%s", sentence)


def say_from_worker(sentence: str) -> None:
    """A counter is the one way back to the command that every runner has."""
    LOG.warning("%s", sentence)
    Metrics.counter(SAID, sentence).inc()
