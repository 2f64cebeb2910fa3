"""Where a job runs, and in how much memory."""

import re

from ...transforms.settings.declaring import Settings, option

MAX_WORKERS = 1024


def size(text: str) -> int:
    if not (match := re.fullmatch(r"(\d+(?:\.\d+)?) ?([KMGT])(?:I?B)?", text.upper())):
        raise ValueError(f"{text} is not a size such as 512M or 4G")
    return int(float(match[1]) * 1024 ** " KMGT".index(match[2]))


class Running(Settings):
    section = "running"

    workers: int | None = option(
        "(default: all cores)", default=None, metavar="N", between=(1, MAX_WORKERS)
    )
    shared_files: bool = option("a cluster's workers see this machine's paths", default=False)
    beam_args: tuple[str, ...] = option("", default=(), repeats=True)


class Memory(Settings):
    section = "running"

    memory: int | None = option(
        "for tables, such as 4G; the rest goes to disk",
        default=None,
        metavar="SIZE",
        between=(1,),
        parse=size,
    )
