"""Small in-process caches for values that can always be computed again."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from threading import Lock, RLock
from weakref import WeakValueDictionary

# After this a waiting thread goes ahead, since the one that it waits for may need a lock that it holds.
PATIENCE_SECONDS = 10


class Memo[Value]:
    """Keeps the most recently used values. A key must name every input of its value."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._values: dict[Hashable, Value] = {}
        self._lock = Lock()
        self._turns: WeakValueDictionary[Hashable, RLock] = WeakValueDictionary()

    def get(self, key: Hashable, compute: Callable[[], Value]) -> Value:
        """Threads that ask for a missing value together share one computation."""
        if (value := self.peek(key)) is not None:
            return self.put(key, value)
        with self.turn(key):
            value = self.peek(key)
            return self.put(key, compute() if value is None else value)

    @contextmanager
    def turn(self, key: Hashable) -> Iterator[None]:
        """Waits until no other thread is working on this key."""
        with self._lock:
            turn = self._turns.setdefault(key, RLock())
        is_held = turn.acquire(timeout=PATIENCE_SECONDS)
        try:
            yield
        finally:
            if is_held:
                turn.release()

    def peek(self, key: Hashable) -> Value | None:
        with self._lock:
            return self._values.get(key)

    def put(self, key: Hashable, value: Value) -> Value:
        with self._lock:
            self._values.pop(key, None)
            self._values[key] = value
            if len(self._values) > self._size:
                del self._values[next(iter(self._values))]
        return value
