"""What the counts should be, in the plainest Python."""

import re
import unicodedata
from collections import Counter

from icu4py.breakers import CharacterBreaker, SentenceBreaker, WordBreaker

SPACE = r"[\t-\r \x85\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000]"
INVISIBLE = r"[\xad\u061c\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff]"
FRENCH_ELIDED = "(?i:[cçdjlmnst]|(?:jus|lors|puis|quoi)?qu)'"


def nfc(text):
    return unicodedata.normalize("NFC", text)


def normalized(text, normalize="nfc", strip_accents=False):
    text = unicodedata.normalize(normalize.upper(), text)
    return unicodedata.normalize(normalize.upper(), bare(text)) if strip_accents else text


def bare(text):
    def is_latin_or_greek(letter):
        named = re.search(
            "LATIN|GREEK", unicodedata.name(unicodedata.normalize("NFKD", letter)[0], "")
        )
        return letter.isalpha() and named

    kept = ""
    for character in text:
        name, is_mark = unicodedata.name(character, ""), unicodedata.category(character) == "Mn"
        is_vowel = (
            is_mark and re.match("ARABIC|HEBREW", name) and character not in "\u0653\u0654\u0655"
        )
        is_accent = "\u0300" <= character <= "\u036f" and kept and is_latin_or_greek(kept[-1])
        if is_latin_or_greek(character):
            kept += unicodedata.normalize("NFD", character)[0]
        elif not (is_vowel or is_accent or name == "ARABIC TATWEEL"):
            kept += character
    return kept


def tidied(text, **form):
    return normalized(re.sub(INVISIBLE, "", text).replace("\u200b", " "), **form)


def lines(text):
    found = re.split("\r\n|\r|\n", text.removeprefix("\ufeff"))
    return found if found[-1] else found[:-1]


def units(text, scope="line", locale=None):
    """Each unit as a list of its lines."""
    if scope == "line":
        return [[line] for line in lines(text)]
    if scope == "sentence":
        paragraphs = units(text, "paragraph")
        return [unit for each in paragraphs for unit in sentences("\n".join(each), locale)]
    found = [[]]
    for line in lines(text):
        found[-1].append(line)
        if scope == "paragraph" and re.fullmatch(f"{SPACE}*", line):
            found.append([])
    return found


def sentences(paragraph, locale):
    rules = f"{locale}@ss=standard" if locale else "root"
    characters, spaced = iter(paragraph), paragraph.replace("\n", " ")
    found = ("".join(next(characters) for _ in each) for each in SentenceBreaker(spaced, rules))
    return [sentence.split("\n") for sentence in found]


def recased(token, case="keep"):
    return nfc({"keep": str, "lower": str.lower, "fold": str.casefold}[case](token))


def words(line, tokenizer="whitespace", pattern=None, case="keep", locale=None, **form):
    line = tidied(line, **form)
    found = re.findall(pattern, line) if pattern else re.split(SPACE, line)
    if tokenizer == "unicode":
        found = [word for piece in found for word in unicode_words(piece, locale)]
    return [recased(word, case) for word in found if word]


def unicode_words(piece, locale):
    segments = list(WordBreaker(re.sub("[\u2019\u02bc]", "'", piece), "root"))
    for segment, following in zip(segments, [*segments[1:], ""], strict=False):
        if any(unicodedata.category(c)[0] in "LN" for c in segment):
            word = segment.strip("_")
            closed = following[:1] == "'" and not segment.endswith("_")
            while locale == "fr" and (form := re.match(FRENCH_ELIDED, word + "'" * closed)):
                yield form[0]
                word = word[form.end() :]
            yield word


def ngrams(tokens, least, most, stopwords=()):
    runs = (
        tokens[at : at + n] for n in range(least, most + 1) for at in range(len(tokens) - n + 1)
    )
    return [" ".join(run) for run in runs if not set(run) & set(stopwords)]


def keywords(text, delimiter=None, case="keep", **form):
    """Each row's keywords. A quoted cell may run over lines."""
    end = f"{re.escape(delimiter) if delimiter else '[,，、،]'}|\n"
    cell = re.compile(f'(?:[ \ufeff]*"((?:[^"]|"")*+)" *(?={end})|(.*?)(?={end}))({end})')
    rows = [[]]
    for quoted, plain, after in cell.findall("".join(f"{line}\n" for line in lines(text))):
        written = tidied(plain or quoted.replace('""', '"'), **form)
        keyword = " ".join(filter(None, re.split(SPACE, written)))
        rows[-1] += [recased(keyword, case)] if keyword else []
        rows += [[]] if after == "\n" else []
    return rows


def java_split(line, delimiter=","):
    fields = line.split(delimiter)
    while line and fields and not fields[-1]:
        fields.pop()
    return fields


def characters(line, unit="chars", **form):
    line = normalized(line, **form)
    return list(line if unit == "chars" else CharacterBreaker(line, "root"))


def rows(keys_by_unit):
    """(key, count, docs) in UTF-8 byte order."""
    counts, docs = Counter(), Counter()
    for keys in keys_by_unit:
        counts.update(keys)
        docs.update(set(keys))
    return [(key, counts[key], docs[key]) for key in sorted(counts, key=str.encode)]
