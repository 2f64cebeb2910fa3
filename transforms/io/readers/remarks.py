"""Words what the readers left out."""

from ...kernels.text.units import Remarks

_NAMED = 3
_WORDINGS = {
    "no_text": "found no text in {names}",
}


def sentences(remarks: Remarks) -> list[str]:
    said = []
    for kind in sorted({kind for kind, _ in remarks}):
        counts = {name: count for (of, name), count in sorted(remarks.items()) if of == kind}
        more = f" and {len(counts) - _NAMED:,} more" if len(counts) > _NAMED else ""
        names = ", ".join(list(counts)[:_NAMED]) + more
        said.append(_WORDINGS[kind].format(count=sum(counts.values()), names=names))
    return said
