"""Threads that want the same missing value."""

import time
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest

from core import memo
from core.memo import Memo


def test_it_is_computed_once():
    values, computed = Memo(size=2), []

    def compute():
        time.sleep(0.05)
        computed.append(object())
        return computed[-1]

    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(lambda _: values.get("key", compute), range(4))) == computed * 4


@pytest.mark.parametrize(("keys", "patience"), [("ab", 60), ("aa", 0.01)])
def test_nobody_waits_for_another_key_or_for_ever(monkeypatch, keys, patience):
    monkeypatch.setattr(memo, "PATIENCE_SECONDS", patience)
    values, both = Memo(size=2), Barrier(2, timeout=20)
    with ThreadPoolExecutor(2) as threads:
        assert sorted(threads.map(lambda key: values.get(key, both.wait), keys)) == [0, 1]


def test_a_failure_is_not_kept():
    values = Memo(size=2)
    with pytest.raises(ZeroDivisionError):
        values.get("key", lambda: 1 / 0)
    with ThreadPoolExecutor(1) as other:
        assert other.submit(values.get, "key", lambda: 7).result(timeout=5) == 7
