"""Reads files as ReadText does, but with no pipeline, so that many forms can be tried quickly."""

import contextlib
import tempfile
from collections import Counter
from functools import partial
from typing import NamedTuple

from beamcount.transforms.io.files import splits
from beamcount.transforms.io.readers import kinds, presence
from beamcount.transforms.io.readers.reading import FileText
from beamcount.transforms.settings.reading import Reading
from tests.support import write_files


class Read(NamedTuple):
    elements: list
    remarks: Counter


@contextlib.contextmanager
def texts_of(files, inputs=None, remarks=None, **options):
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        write_files(".", files)
        inputs = inputs or list(dict.fromkeys(name.split("/")[0] for name in files))
        reading = Reading(**options)
        found = kinds.find_inputs(
            reading, Counter() if remarks is None else remarks, inputs, folder
        )
        presence.peek(reading, found, to_the_end=True)
        groups = splits.plan(found, partial(kinds.can_split, reading))
        yield [FileText(group, reading) for group in groups]


def read(files, inputs=None, **options):
    result = Read([], Counter())
    with texts_of(files, inputs, result.remarks, **options) as texts:
        for text in texts:
            result.elements.extend(text)
            result.remarks.update(text.remarks())
    return result
