"""The spoken text of SRT and WebVTT subtitles."""

import html
import itertools
import re
from collections.abc import Iterator

from ..source import Source
from ._common import as_blocks, paragraph_end, refusing_damage, whole

_TIME = r"\d+:\d+(?::\d+)?(?:[,.:]\d+)?"
_TIMING = rf"[ \t]*{_TIME}[ \t]*-->[ \t]*{_TIME}.*"
# In WebVTT a cue ends at an empty line. Names of cues, notes and styles come after one.
_VTT_CUE = re.compile(rf"\n{_TIMING}((?:\n(?!(?:[ \t]+\n\d+\n)?{_TIMING}).+)*)")
# In SRT all is text but the numbers and times: people leave empty lines in a cue, or none after.
_SRT_START = re.compile(rf"\n(?:[ \t\ufeff]*\d+[ \t]*\n)?{_TIMING}")
_MEANT_AS_TIMING = re.compile(rf"\n\n(?:\d+\n)?(?!{_TIMING})(\d\d:[\d:,. >-]*)\n")
_TAG = r"</?(?:[bcisuv]|font|span|lang|ruby|rt|em|strong)(?:[ .\t][^<>\n]*)?>"
# Also a ruby's reading, the time of a word, and a position such as {\an8}.
_MARKUP = re.compile(rf"<rt>[^<\0]*|{_TAG}|<\d+:[\d:.]+>|\{{\\[^{{}}\n]*\}}", re.IGNORECASE)
_ENTITY = re.compile(r"&#?\w{1,32};")


def read(source: Source) -> Iterator[bytes]:
    text = "\n" + whole(source.lines(), source.name).decode()
    with refusing_damage(source.name, "subtitles"):
        cues = _cues(text)
    spoken = _ENTITY.sub(lambda found: html.unescape(found[0]), _MARKUP.sub("", "\0".join(cues)))
    lines: Iterator[list[str]]
    lines = (list(filter(None, map(str.strip, cue.split("\n")))) for cue in spoken.split("\0"))
    if "><c>" in text:  # Words with times of their own, as in automatic captions.
        lines = _unrolled(lines)
    end = paragraph_end(source)
    return as_blocks(["".join(["\n".join(cue) + end for cue in lines if cue])])


def _cues(text: str) -> list[str]:
    if broken := _MEANT_AS_TIMING.search(text):
        raise ValueError(f"{broken[1]!r} is not a cue's times")
    if text.lstrip().startswith("WEBVTT"):
        return _VTT_CUE.findall(text)
    if re.search(r"\n\n\d+\n\Z", text[-20:]):
        raise EOFError("its last cue has only a number")
    cues = _SRT_START.split(text)
    if len(cues) == 1 and text.strip():
        raise ValueError("it has no cue")
    return cues


def _unrolled(cues: Iterator[list[str]]) -> Iterator[list[str]]:
    """Captions that roll up start each cue with the line that ended the one before."""
    for before, cue in itertools.pairwise(itertools.chain([[]], filter(None, cues))):
        yield cue[1:] if cue[:1] == before[-1:] else cue
