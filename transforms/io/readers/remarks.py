"""Words what the readers left out."""

from ...kernels.text.units import Remarks

_NAMED = 3
_WORDINGS = {
    "as_text": "read JSON and CSV as text, since they are a small part of the input: {names}",
    "bad_records": "skipped {count:,} bad record{s} in {names}",
    "hidden": "skipped {count:,} name{s} starting with _, which `include='_*'` reads: {names}",
    "not_records": "left out {count:,} file{s} with no records, and so no `field`: {names}",
    "pictured_pages": "found no text on {count:,} page{s} of {names}, which may be scans",
    "comments": "left out the comments in {names}",
    "embedded": "left out {count:,} chart{s}, diagram{s} or embedded page{s} in {names}",
    "links": "left out {count:,} link{s} in {names}",
    "other_sheets": "left out {count:,} sheet{s}, hidden or without the field, in {names}",
    "not_pages": "left out {count:,} response{s} with no page, such as a picture, in {names}",
    "bad_pages": "left out {count:,} page{s} that could not be unpacked, in {names}",
    "mended_pages": "replaced bytes that are not valid in {count:,} page{s} of {names}",
    "unwrapped": "took each item of the list as a record, since {names} has so large an object",
    "result": "passed over {count:,} earlier result{s}: {names}",
    "no_text": "found no text in {names}",
}


def sentences(remarks: Remarks) -> list[str]:
    said = []
    for kind in sorted({kind for kind, _ in remarks}):
        counts = {name: count for (of, name), count in sorted(remarks.items()) if of == kind}
        if kind == "lacking":
            said += [
                _worded("{count:,} record{s} had no field {names}", *each)
                for each in counts.items()
            ]
            continue
        more = f" and {len(counts) - _NAMED:,} more" if len(counts) > _NAMED else ""
        names = ", ".join(list(counts)[:_NAMED]) + more
        said.append(_worded(_WORDINGS[kind], names, sum(counts.values())))
    return said


def _worded(wording: str, names: str, count: int) -> str:
    return wording.format(names=names, count=count, s="s" * (count != 1))
