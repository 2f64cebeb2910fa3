"""Text made of the pieces that counters get wrong."""

from hypothesis import strategies as st

PIECES = [
    *[
        "a",
        "b",
        "ab",
        "A",
        "the",
        "The",
        "elevenbytes",
        "twelve_bytes",
        "a_rather_long_word_indeed",
    ],
    *[" ", " ", " ", " ", "  ", "\t", "\v", "\f", "\n", "\n", "\n\n", "\r\n", "\r", "\n \n"],
    *["\xa0", "\u2003", "\u2000", "\u3000", "\x85", "\u2028", "\x1c", "\x01", "\ufeff"],
    *["é", "e\u0301", "\u0301", "\u0323\u0307", "\u212b", "\u1100\u1161", "\u0958", "ß", "İ", "ΟΣ"],
    *["学生", "喜欢", "ภาษา", "किताब", "א", "👍", "\U0001f3fd", "\u200d", "🇫🇷", "\U0001d15e"],
    *[",", ",", ", ", ";", '"', '"', '""', "'", "\u2019", ".", ":", "-", "_", "3", "14", "#", "="],
    *["\xad", "\u200b", "\u200e", "\u02bc", "ﬁ", "Ａ", "¨", "ｶﾞ", "ά", "й", "كَ", "ـ", "，", "،"],
    *["l'", "Qu\u2019", ". ", ". The", "? ", "Mr. ", "。"],
]

pieced = st.lists(st.sampled_from(PIECES), min_size=20, max_size=150).map("".join)
texts = pieced | st.text(
    st.characters(exclude_categories=["Cs", "Cn"], exclude_characters="\0"), max_size=40
)
files = st.lists(texts, min_size=1, max_size=3)

scales = st.fixed_dictionaries({"block": st.integers(1, 200), "split": st.integers(8, 300)})
running = st.fixed_dictionaries(
    {
        "workers": st.integers(1, 4),
        # With that flag each worker has a bundle of its own, as on a cluster.
        "beam_args": st.sampled_from([[], ["--direct_num_workers=0"]]),
        "shards": st.integers(1, 4),
        "memory": st.sampled_from([1, 2000, 2**30]),
    }
)
cases = st.sampled_from(["keep", "lower", "fold"])
scopes = st.sampled_from(["line", "sentence", "paragraph", "document"])
forms = st.fixed_dictionaries(
    {}, optional={"normalize": st.just("nfkc"), "strip_accents": st.just(True)}
)
PATTERNS = ["[a-zé学#]+", "[a-z]+'?", "[ab ]*", "^[a-e]|b.?", "a(?P<key>[a-z]*)", "(?P<key>.) [ab]"]
tokenizing = st.builds(
    lambda how, form, case: how | form | {"case": case},
    st.sampled_from([{}, {"tokenizer": "unicode"}, {"tokenizer": "unicode", "locale": "fr"}])
    | st.sampled_from([{"pattern": pattern} for pattern in PATTERNS]),
    forms,
    cases,
)
