"""How transforms give plain elements to users, and whole batches to each other.

Each transform works on a PCollection of batches, and returns the PCollection of their elements,
which remembers the batches. The next of our transforms takes those, so no runner can come between
and turn a batch into an object for each word. Elements are made only for a step that asks for them.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import apache_beam as beam
from apache_beam.typehints.batch import BatchConverter


def elements_of(batches: beam.PCollection, element_type: Any) -> beam.PCollection:
    elements = batches | "Elements" >> beam.ParDo(_Offer(element_type))
    elements.beamcount_batches = batches
    return elements


def batches_behind(elements: beam.PCollection, kind: type) -> beam.PCollection | None:
    """The batches that these elements come from, if there are any and they are of this kind."""
    batches = getattr(elements, "beamcount_batches", None)
    return batches if batches is not None and issubclass(batches.element_type, kind) else None


def batches_of(
    elements: beam.PCollection, kind: type, gather: Callable[[list[Any]], Any]
) -> beam.PCollection:
    """Batches of this kind: those behind the elements, or new ones that `gather` makes."""
    if (batches := batches_behind(elements, kind)) is not None:
        return batches
    if hasattr(elements, "beamcount_batches"):  # Or Beam would warn that it converts batches.
        elements |= "Unbatch" >> beam.Map(lambda element: element)
    return elements | "Gather" >> beam.ParDo(_Gather(gather)).with_output_types(kind)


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
    """Beam gathers up to 4,096 elements that have the same window and timestamp."""

    def __init__(self, gather: Callable[[list[Any]], Any]) -> None:
        self._gather = gather

    def get_input_batch_type(self, element_type: Any) -> Any:
        return beam.typehints.List[element_type]

    @beam.DoFn.yields_elements
    def process_batch(self, elements):  # type: ignore[no-untyped-def]  # Beam would read the hints.
        yield self._gather(elements)
