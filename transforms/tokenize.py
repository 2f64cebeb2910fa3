from ._engine.verbs import WordVerb


class Tokenize(WordVerb):
    """Takes lines and gives their words, both as `str`.

    `stopwords` are lines of words to leave out, or a name such as "lang:en". `map` is pairs of a
    form and what it counts as. Both are split and cased as the text is.
    """
