"""What the counts should be, in the plainest Python."""

import re
import unicodedata
from collections import Counter

from icu4py.breakers import CharacterBreaker, WordBreaker

SPACE = r"[\t-\r \x85\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000]"


def nfc(text):
    return unicodedata.normalize("NFC", text)


def lines(text):
    found = re.split("\r\n|\r|\n", text.removeprefix("\ufeff"))
    return found if found[-1] else found[:-1]


def units(text, scope="line"):
    """Each unit as a list of its lines."""
    if scope == "line":
        return [[line] for line in lines(text)]
    found = [[]]
    for line in lines(text):
        found[-1].append(line)
        if scope == "paragraph" and re.fullmatch(f"{SPACE}*", line):
            found.append([])
    return found


def recased(token, case="keep"):
    return nfc({"keep": str, "lower": str.lower, "fold": str.casefold}[case](token))


def words(line, tokenizer="whitespace", pattern=None, case="keep"):
    found = re.findall(pattern, nfc(line)) if pattern else re.split(SPACE, nfc(line))
    if tokenizer == "unicode":
        pieces = [piece.replace("\u2019", "'") for piece in found]
        segments = [segment for piece in pieces for segment in WordBreaker(piece, "root")]
        found = [s for s in segments if any(unicodedata.category(c)[0] in "LN" for c in s)]
    return [recased(word, case) for word in found if word]


def ngrams(tokens, least, most, stopwords=()):
    runs = (
        tokens[at : at + n] for n in range(least, most + 1) for at in range(len(tokens) - n + 1)
    )
    return [" ".join(run) for run in runs if not set(run) & set(stopwords)]


def keywords(text, delimiter=",", case="keep"):
    """Each row's keywords. A quoted cell may run over lines."""
    end = f"(?={re.escape(delimiter)}|\n)"
    cell = re.compile(f'(?: *"((?:[^"]|"")*+)" *{end}|(.*?){end})({re.escape(delimiter)}|\n)')
    rows = [[]]
    for quoted, bare, after in cell.findall("".join(f"{line}\n" for line in lines(text))):
        keyword = " ".join(filter(None, re.split(SPACE, nfc(bare or quoted.replace('""', '"')))))
        rows[-1] += [recased(keyword, case)] if keyword else []
        rows += [[]] if after == "\n" else []
    return rows


def java_split(line, delimiter=","):
    fields = line.split(delimiter)
    while line and fields and not fields[-1]:
        fields.pop()
    return fields


def characters(line, unit="chars"):
    return list(nfc(line) if unit == "chars" else CharacterBreaker(nfc(line), "root"))


def rows(keys_by_unit):
    """(key, count, docs) in UTF-8 byte order."""
    counts, docs = Counter(), Counter()
    for keys in keys_by_unit:
        counts.update(keys)
        docs.update(set(keys))
    return [(key, counts[key], docs[key]) for key in sorted(counts, key=str.encode)]
