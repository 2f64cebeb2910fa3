"""Steps that use every core inside one bundle, when the pipeline runs on this machine.

Beam's batch engine sets its workers up one by one and deals work to them in turn, and Prism seldom
makes a second bundle. Threads start at once, and each takes the next batch when it is free.
"""

import copy
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import apache_beam as beam
from apache_beam.pvalue import TaggedOutput
from apache_beam.utils.windowed_value import WindowedValue

from ..base.ahead import share_out
from ..base.workers import Workers

_Call = tuple[WindowedValue, dict[str, Any]]


class ThreadedStep(beam.DoFn):
    """Each thread calls `begin`, `take` and `end` on a copy of its own.

    Batches wait for the end of the bundle, so Prism has none to split off into further threads and
    tables. A batch that `holds_data` would fill the memory, and is taken at once.
    """

    def __init__(self, workers: Workers) -> None:
        self._workers = workers

    def begin(self) -> None:
        pass

    def take(self, batch: Any, window: Any, /, **sides: Any) -> Iterable[Any]:
        raise NotImplementedError

    def end(self) -> Iterable[WindowedValue]:
        return ()

    def start_bundle(self) -> None:
        self._threads = self._workers.threads
        self._waiting: list[_Call] = []
        self.begin()

    def process(
        self,
        batch: Any,
        window: Any = beam.DoFn.WindowParam,
        value: Any = beam.DoFn.WindowedValueParam,
        **sides: Any,
    ) -> Iterable[Any]:
        if self._threads == 1 or getattr(batch, "holds_data", False):
            return self.take(batch, window, **sides)
        self._waiting.append((value, sides))
        return ()

    def finish_bundle(self) -> Iterator[Any]:
        yield from self.end()
        yield from share_out(self._work, self._waiting, self._threads)

    def _work(self, calls: Iterator[_Call]) -> Iterator[Any]:
        step = copy.copy(self)
        step.begin()
        for value, sides in calls:
            for output in step.take(value.value, *value.windows, **sides):
                yield _stamped(output, value)
        yield from step.end()


def _stamped(output: Any, like: WindowedValue) -> Any:
    """With the time and window of its input, as Beam gives them to the outputs of `process`."""
    if isinstance(output, TaggedOutput):
        return TaggedOutput(output.tag, _stamped(output.value, like))
    return output if isinstance(output, WindowedValue) else like.with_value(output)


class ThreadedMap(beam.PTransform):
    """As `FlatMap`, for a function that gives the type `gives` and mostly releases the GIL."""

    def __init__(self, function: Callable[..., Iterable[Any]], gives: Any, **arguments: Any):
        self._function, self._gives, self._arguments = function, gives, arguments

    def expand(self, batches: beam.PCollection) -> beam.PCollection:
        step = _Apply(self._function, Workers.of(batches.pipeline))
        return batches | beam.ParDo(step, **self._arguments).with_output_types(self._gives)


class _Apply(ThreadedStep):
    def __init__(self, function: Callable[..., Iterable[Any]], workers: Workers) -> None:
        super().__init__(workers)
        self._function = function

    def take(self, batch: Any, window: Any, /, **sides: Any) -> Iterable[Any]:
        return self._function(batch, **sides)
