"""From the words of a command line to a job's name and options."""

import argparse
import difflib
import functools
import itertools
import re
import sys
from collections.abc import Iterable, Sequence
from typing import Any, NoReturn

from ...transforms.base.errors import UsageError
from .. import JOBS
from .options import Flag, command, every_flag

_ABOUT = "Counts words, n-grams, listed words, keywords and characters in text of any size."
_INPUTS = "files, folders, globs, gs://, s3:// or hdfs:// paths, or - for standard input"
_LONGEST_METAVAR = 36
_BEAM = "Beam's own options, such as --runner, pass through."

# Flink's runner learns these from its job server, so Beam's Python parser does not list them.
_JAVA_SIDE_OPTIONS = (
    "--execution_mode_for_batch",
    "--execution_retry_delay",
    "--flink_conf_dir",
    "--number_of_execution_retries",
    "--use_data_stream_for_batch",
)


class _Parser(argparse.ArgumentParser):
    def __init__(self, **settings: Any) -> None:
        super().__init__(
            allow_abbrev=False,
            argument_default=argparse.SUPPRESS,
            formatter_class=argparse.RawDescriptionHelpFormatter,
            **settings,
        )

    def error(self, message: str) -> NoReturn:
        raise UsageError(message)


def parse(arguments: Sequence[str]) -> tuple[str, dict[str, Any], list[str]]:
    """The job, the options that were given, and their words. `--help` and `--version` exit."""
    if not arguments or arguments[0] not in JOBS:
        _refuse_or_explain(arguments[0] if arguments else "--help")
    name, *rest = arguments
    parser = _command_parser(name)
    ours, beam_args = _set_beam_options_apart(name, rest, _takes_value(command(name).flags))
    options = vars(parser.parse_intermixed_args(ours))
    options["inputs"] = options.pop("inputs", []) + options.pop("input", [])
    if not options["inputs"]:
        raise UsageError(f"{name} needs an input: a file, a folder, a glob, or -")
    for option in sorted({"overwrite", "shards"} & options.keys()):
        if "output" not in options:
            raise UsageError(f"--{option} has no meaning without -o")
    if "-" in options["inputs"] and not sys.stdin:
        raise UsageError("standard input is closed")
    return name, options | ({"beam_args": beam_args} if beam_args else {}), ours


def _refuse_or_explain(word: str) -> NoReturn:
    if word == "--version":
        from importlib.metadata import version

        print("beamcount", version("beamcount"))
    elif word in ("-h", "--help", "help"):
        commands = [f"  {name:14}{command(name).summary}" for name in JOBS]
        examples = [f"  beamcount {name} {command(name).job.settings.examples[0]}" for name in JOBS]
        print("usage: beamcount COMMAND INPUT... [OPTION...]", "", _ABOUT, "", sep="\n")
        print("commands:", *commands, "", "examples:", *examples, "", sep="\n")
        print("`beamcount COMMAND --help` lists a command's options. --version prints the version.")
    else:
        raise UsageError(f"{word} is not a command: start with one of {', '.join(JOBS)}")
    raise SystemExit(0)


def _command_parser(name: str) -> _Parser:
    summary, job = command(name)
    examples = "".join(f"\n  beamcount {name} {example}" for example in job.settings.examples)
    parser = _Parser(
        prog=f"beamcount {name}",
        usage="%(prog)s INPUT... [OPTION...]",
        description=summary,
        epilog=f"{_BEAM}\n\nexamples:{examples}",
    )
    parser.add_argument("inputs", nargs="*", metavar="INPUT", help=_INPUTS)
    parser.add_argument("--input", action="append", metavar="PATH", help="the same as INPUT")
    for title, flags in itertools.groupby(command(name).flags, lambda flag: flag.section):
        group = parser.add_argument_group(title)
        for flag in flags:
            group.add_argument(*flag.spellings, dest=flag.name, **_argument(flag))
    return parser


def _argument(flag: Flag) -> dict[str, Any]:
    option = flag.option
    if not flag.takes_value:
        return {"help": option.help, "action": "store_true"}

    def parse(text: str) -> object:
        try:
            return option.parse(text)
        except ValueError as error:
            why = f"{text} is not a whole number" if option.parse is int else str(error)
            raise argparse.ArgumentTypeError(why) from None

    names_data = not (option.choices or option.between)
    action = "append" if option.repeats else _Once if names_data else "store"
    metavar, help = option.metavar or "|".join(option.choices), option.help
    if len(metavar) > _LONGEST_METAVAR:
        metavar, help = "NAME", f"{help}: {', '.join(option.choices)}"
    return {"help": help, "action": action, "type": parse, "metavar": metavar}


class _Once(argparse.Action):
    """argparse would keep the last value, and drop the others in silence."""

    def __call__(self, _: object, found: object, value: object, flag: str | None = None) -> None:
        if vars(found).setdefault(self.dest, value) != value:
            raise UsageError(f"{flag} can be given only once")


def _takes_value(flags: Iterable[Flag]) -> dict[str, bool]:
    spelled = {spelling: flag.takes_value for flag in flags for spelling in flag.spellings}
    return spelled | {"--help": False, "--input": True}


def _set_beam_options_apart(
    name: str, arguments: list[str], flags: dict[str, bool]
) -> tuple[list[str], list[str]]:
    ours: list[str] = []
    beams: list[str] = []
    words = iter(arguments)
    for word in words:
        flag, equals, _ = word.partition("=")
        if word == "--":
            ours += [f"--input={path}" for path in words]
        elif not re.match(r"--\w", word):
            ours.append(word)
        elif flag in flags:
            # Joined, so that a value such as the pattern -?\d+ is not taken for an option.
            value = next(words, None) if flags[flag] and not equals else None
            if value is None:
                ours.append(word)
            else:
                ours += [word, value] if value in flags else [f"{word}={value}"]
        elif flag in _takes_value(every_flag().values()):
            raise UsageError(f"{flag} has no meaning for {name}")
        elif flag in (known := beam_flags()):
            value = next(words, None) if known[flag] and not equals else None
            beams.append(word if value is None else f"{word}={value}")
        else:
            close = difflib.get_close_matches(flag, [*flags, *known], 1, 0.8)
            hint = f": did you mean {close[0]}?" if close else ""
            raise UsageError(f"{flag} is not an option of beamcount or of Beam{hint}")
    if beams:
        _beam_parser().parse_known_args(beams)
    return ours, beams


def beam_flags() -> dict[str, bool]:
    """Whether each of Beam's flags takes a value."""
    actions = _beam_parser()._actions
    flags = {
        flag: action.nargs not in (0, "?") for action in actions for flag in action.option_strings
    }
    return dict.fromkeys(_JAVA_SIDE_OPTIONS, True) | flags


@functools.cache
def _beam_parser() -> argparse.ArgumentParser:
    from apache_beam.options import pipeline_options

    class Parser(pipeline_options._BeamArgumentParser):
        error = _Parser.error

    parser = Parser(allow_abbrev=False, conflict_handler="resolve")
    for kind in pipeline_options.PipelineOptions.__subclasses__():
        kind._add_argparse_args(parser)
    return parser
