"""Turns the parameters of the Flex Template into a beamcount command."""

import argparse
import os
import shlex
import sys

from beamcount.pipelines.cli.main import main
from beamcount.pipelines.cli.parsing import beam_flags


def command_line(arguments: list[str]) -> list[str]:
    parser = argparse.ArgumentParser(allow_abbrev=False)
    for name in ("command", "input", "output"):
        parser.add_argument(f"--{name}", required=True)
    parser.add_argument("--arguments", default="")
    given, added = parser.parse_known_args(arguments)
    # Dataflow adds --name=value options, not all of which are for Python's Beam.
    known = beam_flags()
    beams = [word for word in added if not word.startswith("--") or word.split("=")[0] in known]
    if image := os.environ.get("BEAMCOUNT_IMAGE"):
        beams.insert(0, f"--sdk_container_image={image}")
    paths = [f"--input={given.input}", f"--output={given.output}"]
    return [given.command, *paths, *beams, *shlex.split(given.arguments)]


if __name__ == "__main__":
    sys.argv[1:] = command_line(sys.argv[1:])
    main()
