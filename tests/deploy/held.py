"""The beamcount command, with reading held up part-way for as long as the file ./held is there."""

import itertools
import time
from pathlib import Path

from beamcount.pipelines.cli.main import main
from beamcount.transforms.io.files import splits

read, calls = splits.read, itertools.count(1)


def held_read(*arguments):
    if next(calls) == 4:
        Path("held").touch()
    while Path("held").exists():
        time.sleep(0.05)
    return read(*arguments)


if __name__ == "__main__":
    splits.read = held_read
    main()
