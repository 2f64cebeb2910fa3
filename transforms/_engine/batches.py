"""How transforms give plain elements to users, and whole batches to each other.

Each transform works on a PCollection of batches, and returns the PCollection of their elements,
which remembers the batches. The next of our transforms takes those, so no runner can come between
and turn a batch into an object for each word. Elements are made only for a step that asks for them.
"""

import pickle
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import apache_beam as beam
from apache_beam.options.pipeline_options import StandardOptions
from apache_beam.typehints.batch import BatchConverter
from apache_beam.utils.windowed_value import WindowedValue

from ..base.limits import MIB
from .lineage import notes

GATHERED_BYTES = 2 * MIB


def elements_of(batches: beam.PCollection, element_type: Any) -> beam.PCollection:
    offer = beam.FlatMap(iter) if _may_lack_batches(batches) else beam.ParDo(_Offer(element_type))
    elements = batches | "Elements" >> offer.with_output_types(element_type)
    notes(elements).batches, notes(elements).are_elements = batches, True
    return elements


def _may_lack_batches(batches: beam.PCollection) -> bool:
    """The DirectRunner's engine for streams has no batched DoFns, and makes elements anyway."""
    runners = {kind.__name__ for kind in type(batches.pipeline.runner).__mro__}
    streams = batches.pipeline.options.view_as(StandardOptions).streaming or not batches.is_bounded
    return "BundleBasedDirectRunner" in runners or ("SwitchingDirectRunner" in runners and streams)


def batches_behind(elements: beam.PCollection, kind: type) -> beam.PCollection | None:
    """The batches that these elements come from, if there are any and they are of this kind."""
    batches = notes(elements).batches
    return batches if batches is not None and issubclass(batches.element_type, kind) else None


def batches_of(
    elements: beam.PCollection,
    kind: type,
    gather: Callable[[list[Any]], Any],
    takes: Any = Any,
    *,
    one_each: bool = False,
) -> beam.PCollection:
    """Batches of this kind: those behind the elements, or new ones that `gather` makes."""
    if (batches := batches_behind(elements, kind)) is not None:
        return batches
    step = beam.Map(lambda element: gather([element])) if one_each else beam.ParDo(_Gather(gather))
    if not isinstance(elements.windowing.windowfn, beam.window.GlobalWindows):
        # Asking for the window makes Beam give an element once for each window that it is in.
        one_window = beam.Map(lambda element, _=beam.DoFn.WindowParam: element)
        elements |= "One window each" >> one_window.with_output_types(elements.element_type or Any)
    return elements | "Gather" >> step.with_input_types(takes).with_output_types(kind)


def leave_unmeasured(*kinds: type) -> None:
    """Beam samples the size of what each step gives, and would pickle these batches to do so."""
    for kind in kinds:
        beam.coders.registry.register_coder(kind, _UnmeasuredCoder)


class _UnmeasuredCoder(beam.coders.Coder):
    def encode(self, batch: Any) -> bytes:
        return pickle.dumps(batch, pickle.HIGHEST_PROTOCOL)

    def decode(self, encoded: bytes) -> Any:
        return pickle.loads(encoded)

    def estimate_size(self, batch: Any) -> int:
        return 1


class _Offered:
    def __init__(self, elements: Iterable[Any]) -> None:
        self.elements = elements


class _OfferedConverter(BatchConverter):
    """Beam calls `explode_batch` only when some step takes the elements."""

    def explode_batch(self, batch: _Offered) -> Iterator[Any]:
        return iter(batch.elements)

    def produce_batch(self, elements: Sequence[Any]) -> _Offered:
        return _Offered(elements)

    def get_length(self, batch: _Offered) -> int:
        return 1  # For Beam's counters alone. The true length would take a pass over the text.

    def estimate_byte_size(self, batch: _Offered) -> int:
        return 1


@BatchConverter.register(name="beamcount")
def _converter(element_type: Any, batch_type: Any) -> BatchConverter:
    if batch_type is not _Offered:
        raise TypeError("not one of beamcount's batches")
    return _OfferedConverter(batch_type, element_type)


class _Offer(beam.DoFn):
    def __init__(self, element_type: Any) -> None:
        self._element_type = element_type

    @beam.DoFn.yields_batches
    def process(self, batch: Any) -> Iterator[_Offered]:
        yield _Offered(batch)

    def infer_output_type(self, _: Any) -> Any:
        return self._element_type


class _Gather(beam.DoFn):
    """Makes a batch of the elements that have the same timestamp, window and pane.

    Beam's own batching keeps an object for each element, and so the garbage collector busy.
    """

    def __init__(self, gather: Callable[[list[Any]], Any]) -> None:
        self._gather = gather

    def start_bundle(self) -> None:
        self._groups: dict[WindowedValue, list[Any]] = {}
        self._stamp: object = None
        self._bytes = 0

    def process(self, element: Any, value: Any = beam.DoFn.WindowedValueParam) -> Any:
        stamp = value.timestamp_micros, value.windows, value.pane_info
        if stamp != self._stamp:  # Seldom, and comparing costs less than hashing.
            self._stamp, self._group = stamp, self._groups.setdefault(value.with_value(None), [])
        self._group.append(element)
        self._bytes += element.__sizeof__()
        if type(element) is tuple:  # A group and its text, or a key and its count.
            self._bytes += element[0].__sizeof__() + element[-1].__sizeof__()
        return self.finish_bundle() if self._bytes > GATHERED_BYTES else None

    def finish_bundle(self) -> Iterable[Any]:
        groups = self._groups.items()
        self.start_bundle()
        return [stamp.with_value(self._gather(elements)) for stamp, elements in groups]
