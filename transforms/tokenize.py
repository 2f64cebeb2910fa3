import apache_beam as beam

from ._engine.groups import KEY_TYPE
from ._engine.verbs import WordVerb


@beam.typehints.with_input_types(KEY_TYPE)
class Tokenize(WordVerb):
    """Takes lines and gives their words, both as `str`. `(group, line)` gives `(group, word)`.

    `stopwords` are lines of words to leave out, or a name such as "lang:en". `map` is pairs of a
    form and what it counts as. Both are split and cased as the text is.
    """
