from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest
from django.db import connection

from core import throttle
from core.models import Tally
from core.throttle import Throttle, address_of


@pytest.fixture(autouse=True)
def clock(monkeypatch):
    clock = SimpleNamespace(now=6010)
    monkeypatch.setattr(throttle, "time", SimpleNamespace(time=lambda: clock.now))
    return clock


def test_each_caller_gets_so_many_hits_a_window(db, clock):
    limit = Throttle("test", 2, 60)
    assert [limit.hit("ann") for _ in range(3)] == [0, 0, 50]
    assert limit.hit("bob") == Throttle("other", 1, 60).hit("ann") == 0
    clock.now += 50
    assert limit.hit("ann") == 0
    assert "ann" not in Tally.objects.get().key


def test_forgiving_starts_the_count_again(db):
    limit = Throttle("test", 1, 60)
    limit.hit("ann")
    limit.forgive("ann")
    assert [limit.hit("ann"), limit.hit("ann")] == [0, 50]


def test_connections_share_one_count(transactional_db):
    def allowed(_):
        try:
            return sum(not Throttle("test", 25, 60).hit("ann") for _ in range(10))
        finally:
            connection.close()

    with ThreadPoolExecutor(4) as pool:
        assert sum(pool.map(allowed, range(4))) == 25


@pytest.mark.parametrize(
    ("remote", "caller"),
    [("192.0.2.1",) * 2, ("::ffff:192.0.2.1", "192.0.2.1"), ("2001:db8::7", "2001:db8::/64"), ("", "")],
)
def test_the_caller_is_the_connection_and_not_a_header(rf, remote, caller):
    assert address_of(rf.get("/", REMOTE_ADDR=remote, HTTP_X_FORWARDED_FOR="192.0.2.9")) == caller
