import shutil
import signal
from contextlib import suppress

from kombu import Connection
from redis import RedisError

from tests.conftest import missing
from tests.services import Redis


def test_a_worker_takes_the_next_message_if_redis_froze_as_it_took_the_last(settings):
    if not shutil.which("redis-server"):
        missing("redis-server is not installed")
    with Redis() as redis, Connection(redis.url, transport_options=settings.REDIS_OPTIONS) as connection:
        queue = connection.SimpleQueue("jobs")
        queue.consumer.qos(prefetch_count=settings.CELERY_WORKER_PREFETCH_MULTIPLIER)
        for job in 1, 2:
            queue.put(job)
        first = queue.get(timeout=10)
        redis.process.send_signal(signal.SIGSTOP)
        with suppress(RedisError):  # Celery logs it and goes on
            first.ack()
        redis.process.send_signal(signal.SIGCONT)
        assert queue.get(timeout=10).payload == 2
