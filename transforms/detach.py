import apache_beam as beam

from ._engine.lineage import notes


class Detach(beam.PTransform):
    """Gives its elements unchanged, and has later transforms take them as they stand.

    Each string is then a unit of its own, rates divide by the sum of the rows, and lines are from
    no file. A transform asks for this where a step of yours would change its answer.
    """

    def expand(self, elements: beam.PCollection) -> beam.PCollection:
        same = elements | beam.Map(lambda element: element).with_output_types(elements.element_type)
        notes(same).detached = True
        return same
