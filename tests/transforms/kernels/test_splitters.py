"""Each way to make tokens, below the pipeline, against the plain reference."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from beamcount.transforms import UsageError
from beamcount.transforms.kernels.keys.recipe import Recipe
from beamcount.transforms.kernels.text.sentences import as_sentences
from beamcount.transforms.kernels.text.units import Text
from beamcount.transforms.kernels.tokenizers.characters import Characters
from beamcount.transforms.kernels.tokenizers.keywords import Keywords
from beamcount.transforms.kernels.tokenizers.words import word_splitter
from tests import reference
from tests.strategies import cases, forms, pieced, tokenizing

steps = st.integers(1, 120)


class CutText(Text):
    """Lines, in blocks of so many characters."""

    wraps = True

    def __init__(self, text, step=2**20):
        self.text, self.step = "".join(f"{line}\n" for line in reference.lines(text)), step

    def blocks(self, **_):
        starts = range(0, len(self.text), self.step)
        return (self.text[at : at + self.step].encode() for at in starts)


def tokens(splitter, text, step=2**20):
    found = Recipe(splitter).extractor().find(CutText(text, step))
    return [key for each in found for key in each.keys.strings().to_pylist()]


@settings(max_examples=300)
@given(pieced, tokenizing, steps)
def test_words(text, options, step):
    expected = [word for line in reference.lines(text) for word in reference.words(line, **options)]
    assert tokens(word_splitter(**options), text, step) == expected


@settings(max_examples=150)
@given(pieced, forms, cases, steps)
def test_keywords_between_any_commas(text, form, case, step):
    expected = [keyword for row in reference.keywords(text, None, case, **form) for keyword in row]
    assert tokens(Keywords(case=case, **form), text, step) == expected


@settings(max_examples=150)
@given(pieced, st.sampled_from(["chars", "graphemes"]), forms, steps)
def test_characters(text, unit, form, step):
    lines = reference.lines(text)
    expected = [each for line in lines for each in reference.characters(line, unit, **form)]
    assert tokens(Characters(unit=unit, **form), text, step) == expected


PROSE = [
    *["Mr.", "Ph.D.", "z. B.", "v. u. Z.", "до н. э.", "Roe", "tide", "学生", "U.S.", "a", "Z"],
    *[".", ". ", "? ", "!", "。", ";", '"', ")", " ", " ", " ", "\n", "\n", "\n \n", "\u2029"],
    *["12 " * 12, "\u0301", "👍", "D.C", "an unbroken run of more than thirty-two bytes"],
]


@settings(max_examples=400)
@given(
    st.lists(st.sampled_from(PROSE), min_size=10, max_size=80).map("".join),
    st.sampled_from([None, "en", "de", "ru", "el", "pt"]),
    steps,
)
def test_sentences_are_those_of_whole_paragraphs_wherever_blocks_end(text, locale, step):
    source = CutText(text, step)
    found = b"".join(as_sentences(source.blocks(), locale)).decode()
    assert found.replace("\n", "").replace("\r", "\n") == source.text
    assert found.endswith("\n")
    expected = ("\r".join(unit).strip() for unit in reference.units(text, "sentence", locale))
    assert [*filter(None, map(str.strip, found.split("\n")))] == [*filter(None, expected)]


UNICODE = {"tokenizer": "unicode"}
FRENCH, BARE = UNICODE | {"locale": "fr"}, {"strip_accents": True}


@pytest.mark.parametrize(
    ("options", "text", "expected"),
    [
        ({}, "ti\xadde \u2066ti\u2060de\u2069 \u061c e\xad\u0301 a\u200bb", "tide tide é a b"),
        ({}, "a\u200cb 👩\u200d🚀 ❤\ufe0f", "a\u200cb 👩\u200d🚀 ❤\ufe0f"),
        ({"pattern": r"\w+"}, "ti\xadde", "tide"),
        (UNICODE, "__main__ _so,_ a_b ___ \u02bctis it\u02bcs", "main so a_b tis it's"),
        # Garay and Tolong Siki are newer than Python 3.11, and the second is newer than 3.14.
        (UNICODE | {"case": "fold"}, "\U00010d50 \U00011db0", "\U00010d70 \U00011db0"),
        ({}, "\U000105d2\u0307", "\U000105c9"),
        (
            FRENCH,
            "Jusqu’à j't'aime l'«eau» prud'homme 'oui'",
            "Jusqu' à j' t' aime l' eau prud'homme oui",
        ),
        (UNICODE | {"locale": "it_IT"}, "DELL'arte l'8 un po' c'è", "DELL' arte l' 8 un po c' è"),
        (UNICODE | {"locale": "cat"}, "l'home porta'l col·legi", "l' home porta'l col·legi"),
        (UNICODE | {"locale": "en"}, "d'Arcy", "d'Arcy"),
        (BARE, "Việt ἄνθρωπος q\u0301 שָׁלוֹם ـ", "Viet ανθρωπος q שלום"),
        (BARE, "йё がパ น้ำ क़ि أ ≠ ø", "йё がパ น้ำ क\u093cि أ ≠ ø"),
        (BARE | {"pattern": "[a-z]+"}, "naïve", "naive"),
        (BARE | {"case": "lower"}, "İz", "iz"),
        (BARE | {"case": "lower", "locale": "TR"}, "İÇİ ILIK", "ici ılık"),
        ({"case": "fold", "locale": "aze"}, "Iİ", "ıi"),
        ({"normalize": "nfkc", "case": "lower"}, "ﬂ™ ｶﾞ ²", "fltm ガ 2"),
        ({"pattern": r"\B(?<key>\d)|=(?P<other>x)"}, "1 a23 =x", "2 3"),
        ({"pattern": r"^(\w+) (?P<key>\w+)", "case": "fold"}, "GET Home now\nPUT it", "home it"),
    ],
)
def test_examples(options, text, expected):
    assert tokens(word_splitter(**options), text) == expected.split(" ")


@pytest.mark.parametrize("locale", ["xx", "jp", "turkish", "", "tr_TR.UTF-8", "en_US_POSIX"])
def test_a_locale_that_would_do_nothing_is_refused(locale):
    with pytest.raises(UsageError, match="`locale`"):
        word_splitter(case="lower", locale=locale)


def test_settings_differ_where_keys_do():
    same = [{}, {"tokenizer": "whitespace"}, {"locale": "tr"}, {"normalize": "nfc"}]
    assert [word_splitter(**options).settings() for options in same] == [{"kind": "words"}] * 4
    assert word_splitter(**UNICODE, locale="de").settings() == {"kind": "words", **UNICODE}
    assert word_splitter(**UNICODE, locale="fra-CA").settings() == {"kind": "words", **FRENCH}
    assert word_splitter(pattern="a+", **BARE).settings() == {
        "kind": "words",
        "pattern": "a+",
        **BARE,
    }
    assert Keywords(delimiter=";").settings() == {"kind": "keywords", "delimiter": ";"}
    assert Characters(unit="graphemes").settings() == {"kind": "chars", "unit": "graphemes"}


def test_entries():
    french = word_splitter(**FRENCH)
    assert [french.spellings(token) for token in ("l", "l'", "eau")] == [
        ["l", "l'"],
        ["l'"],
        ["eau"],
    ]
    named = word_splitter(pattern='by "(?<key>[^"]*)"', case="fold")
    assert tokens(named.for_entries(), " Ann Roe \nBo") == ["ann roe", "bo"]
    assert tokens(word_splitter(pattern="#(?<key>[a-z]+)").for_entries(), "a.b c") == ["a.b", "c"]
