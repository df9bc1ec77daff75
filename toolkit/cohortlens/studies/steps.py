"""A study's steps: each runs on first use, and a notebook can put its own result in its place."""

from collections.abc import Callable, Hashable
from typing import Any, Generic, TypeVar

Result = TypeVar("Result")


class step(Generic[Result]):
    """Like `cached_property`, but to assign a step is to forget all that finished after it.

    Whatever rests on a step finishes later, so no stale result survives. Results are kept in the
    study's `_results`, which it shares with the same study under its other methods.
    """

    def __init__(self, compute: Callable[[Any], Result]) -> None:
        self.compute, self.__doc__ = compute, compute.__doc__

    def key(self, study: Any) -> Hashable:
        return study.method_name, self.compute.__name__

    def __get__(self, study: Any, owner: type | None = None) -> Result:
        if study is None:
            return self  # type: ignore[return-value]
        if self.key(study) not in study._results:
            self.__set__(study, self.compute(study))
        return study._results[self.key(study)]

    def __set__(self, study: Any, result: Result) -> None:
        keys, own = list(study._results), self.key(study)
        for key in keys[keys.index(own) :] if own in keys else ():
            if self.may_feed(key):
                del study._results[key]
        study._results[own] = study.accept(result)

    def may_feed(self, key: Hashable) -> bool:
        """No shared step rests on a method, so another method costs no distance twice."""
        return isinstance(key, tuple)


class shared_step(step[Result]):
    """A step whose result is the same under every method."""

    def key(self, study: Any) -> Hashable:
        return self.compute.__name__

    def may_feed(self, key: Hashable) -> bool:
        return True
