"""From the words of a command line to a job's name and options."""

import argparse
import difflib
import functools
import re
from collections.abc import Iterable, Sequence
from typing import Any, NoReturn

from beamcount.pipelines.cli.options import COMMANDS, Command

_ABOUT = "Counts words, n-grams, listed words, keywords and characters in text of any size."
_INPUTS = "files, folders, globs, gs://, s3:// or hdfs:// paths, or - for standard input"
_BEAM = "Beam's own options, such as --runner, pass through."

# Flink's runner learns these from its job server, so Beam's Python parser does not list them.
_JAVA_SIDE_OPTIONS = (
    "--execution_mode_for_batch",
    "--execution_retry_delay",
    "--flink_conf_dir",
    "--number_of_execution_retries",
    "--use_data_stream_for_batch",
)


class BadArguments(Exception):
    pass


class _Parser(argparse.ArgumentParser):
    def __init__(self, **settings: Any) -> None:
        super().__init__(
            allow_abbrev=False,
            argument_default=argparse.SUPPRESS,
            formatter_class=argparse.RawDescriptionHelpFormatter,
            **settings,
        )

    def error(self, message: str) -> NoReturn:
        raise BadArguments(message)


def parse(arguments: Sequence[str]) -> tuple[str, dict[str, Any]]:
    """Only the options that were given. `--help` and `--version` print and exit."""
    if not arguments or arguments[0] not in COMMANDS:
        _refuse_or_explain(arguments[0] if arguments else "--help")
    name, *rest = arguments
    parser = _command_parser(name)
    ours, beam_args = _set_beam_options_apart(name, rest, _flags([COMMANDS[name]]))
    options = vars(parser.parse_intermixed_args(ours))
    options["inputs"] = options.pop("inputs", []) + options.pop("input", [])
    if not options["inputs"]:
        raise BadArguments(f"{name} needs an input: a file, a folder, a glob, or -")
    if name == "ngrams" and "n" not in options:
        raise BadArguments("ngrams needs -n, such as -n 3 or -n 1-5")
    for option in sorted({"overwrite", "shards"} & options.keys()):
        if "output" not in options:
            raise BadArguments(f"--{option} has no meaning without -o DIR")
    return name, options | ({"beam_args": beam_args} if beam_args else {})


def _refuse_or_explain(word: str) -> NoReturn:
    if word == "--version":
        from importlib.metadata import version

        print("beamcount", version("beamcount"))
    elif word in ("-h", "--help", "help"):
        commands = [f"  {name:10}{command.summary}" for name, command in COMMANDS.items()]
        examples = [
            f"  beamcount {name} {command.examples[0]}" for name, command in COMMANDS.items()
        ]
        print("usage: beamcount COMMAND INPUT... [OPTION...]", "", _ABOUT, "", sep="\n")
        print("commands:", *commands, "", "examples:", *examples, "", sep="\n")
        print("`beamcount COMMAND --help` lists a command's options. --version prints the version.")
    else:
        raise BadArguments(f"{word} is not a command: start with one of {', '.join(COMMANDS)}")
    raise SystemExit(0)


def _command_parser(name: str) -> _Parser:
    command = COMMANDS[name]
    examples = "".join(f"\n  beamcount {name} {example}" for example in command.examples)
    parser = _Parser(
        prog=f"beamcount {name}",
        usage="%(prog)s INPUT... [OPTION...]",
        description=f"{command.summary.capitalize()}.",
        epilog=f"{_BEAM}\n\nexamples:{examples}",
    )
    parser.add_argument("inputs", nargs="*", metavar="INPUT", help=_INPUTS)
    for title, options in command.groups.items():
        group = parser.add_argument_group(title)
        for option in options:
            group.add_argument(*option.flags, **option.settings)
    return parser


def _flags(commands: Iterable[Command]) -> dict[str, bool]:
    """Whether each flag takes a value."""
    options = [option for c in commands for group in c.groups.values() for option in group]
    flags = {flag: o.settings.get("action") != "store_true" for o in options for flag in o.flags}
    return flags | {"--help": False}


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
        elif flag in _flags(COMMANDS.values()):
            raise BadArguments(f"{flag} has no meaning for {name}")
        elif flag in (known := beam_flags()):
            value = next(words, None) if known[flag] and not equals else None
            beams.append(word if value is None else f"{word}={value}")
        else:
            close = difflib.get_close_matches(flag, [*flags, *known], 1, 0.8)
            hint = f": did you mean {close[0]}?" if close else ""
            raise BadArguments(f"{flag} is not an option of beamcount or of Beam{hint}")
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
