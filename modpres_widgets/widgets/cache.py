"""A bounded memory of results, each valid for the settings that were read to make it."""

from collections import deque
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from threading import Lock
from typing import Any

Values = Mapping[str, Any]

# Room for every step of the β slider.
RESULTS_PER_FUNCTION = 40


@dataclass(frozen=True, eq=False)
class Result:
    """A value, and the settings that it depends on."""

    value: Any
    reads: Values
    arguments: tuple[Any, ...] = ()

    def holds_for(self, values: Values) -> bool:
        return agrees(self.reads, values)


def agrees(reads: Values, values: Values) -> bool:
    # A copy, since another thread may still be reading.
    return all(values[name] == value for name, value in tuple(reads.items()))


class Cache:
    """The most recently used results of each function. Safe to share between threads."""

    def __init__(self) -> None:
        self._results: dict[Hashable, deque[Result]] = {}
        self._lock = Lock()

    def find(self, function: Hashable, arguments: tuple[Any, ...], values: Values) -> Result | None:
        with self._lock:
            results = self._results.get(function, deque())
            for result in results:
                if result.arguments == arguments and result.holds_for(values):
                    results.remove(result)
                    results.appendleft(result)
                    return result
        return None

    def add(self, function: Hashable, result: Result) -> None:
        with self._lock:
            results = self._results.setdefault(function, deque(maxlen=RESULTS_PER_FUNCTION))
            results.appendleft(result)

    def clear(self) -> None:
        with self._lock:
            self._results.clear()

    def __len__(self) -> int:
        with self._lock:
            return sum(map(len, self._results.values()))
