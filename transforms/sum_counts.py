import apache_beam as beam

from beamcount.transforms.batches import batches_behind, elements_of
from beamcount.transforms.counts import RangeCounts, count_batches
from beamcount.transforms.io.workspace import Workspace
from beamcount.transforms.kernels.tally import Pile
from beamcount.transforms.ranges import MakeRuns, SumRuns


class SumCounts(beam.PTransform):
    """Takes `(string, count)` or `(string, count, docs)`, and gives one sum for each string."""

    def expand(self, pairs: beam.PCollection) -> beam.PCollection:
        return elements_of(summed_ranges(pairs), pairs.element_type)


def summed_ranges(pairs: beam.PCollection) -> beam.PCollection:
    """RangeCounts for these pairs. Those that have been summed already are not shuffled again."""
    if (ranges := batches_behind(pairs, RangeCounts)) is not None:
        return ranges
    return count_batches(pairs) | "Tables" >> beam.FlatMap(lambda c: c.tables()) | SumTables()


class SumTables(beam.PTransform):
    """Takes tables in any order and gives RangeCounts."""

    def expand(self, tables: beam.PCollection) -> beam.PCollection:
        piles = MakeRuns(lambda _: Pile(), Workspace.of(tables.pipeline).token)
        return tables | beam.WithKeys(None) | "Sort" >> beam.ParDo(piles) | SumRuns()
