"""What a pipeline keeps in the process that built it."""

import uuid
import weakref
from typing import Any, Self

import apache_beam as beam

_by_pipeline: weakref.WeakKeyDictionary[beam.Pipeline, dict[type, Any]] = (
    weakref.WeakKeyDictionary()
)
_by_token: weakref.WeakValueDictionary[str, Any] = weakref.WeakValueDictionary()


class PerPipeline:
    """One of each subclass for each pipeline. Steps may hold it.

    Unpickled in the same process, it is the same object. Elsewhere it is a new one, which has
    only the attributes that `travelling` gives.
    """

    def __init__(self) -> None:
        self._token = uuid.uuid4().hex

    @classmethod
    def of(cls, pipeline: beam.Pipeline) -> Self:
        kept = _by_pipeline.setdefault(pipeline, {})
        if cls not in kept:
            kept[cls] = new = cls()
            new.prepare(pipeline)
            _by_token[new._token] = new
        return kept[cls]

    @classmethod
    def all(cls) -> list[Self]:
        return [kept for kept in list(_by_token.values()) if isinstance(kept, cls)]

    def prepare(self, pipeline: beam.Pipeline) -> None:
        """Must not keep the pipeline, which could then never be freed."""

    def travelling(self) -> dict[str, object]:
        return {}

    def __reduce__(self) -> tuple[object, ...]:
        return _find, (type(self), self._token, self.travelling())


def _find(kind: type[PerPipeline], token: str, attributes: dict[str, object]) -> PerPipeline:
    if (found := _by_token.get(token)) is None:
        vars(found := kind()).update(attributes, _token=token)
    return found
