"""Rate limits that hold across processes, counted in the database."""

import time
from contextlib import suppress
from dataclasses import dataclass
from ipaddress import IPv6Address, ip_address, ip_network

from django.db.models import F
from django.http import HttpRequest
from django.utils.crypto import salted_hmac

from core.models import Tally


@dataclass(frozen=True)
class Throttle:
    """Allows each caller `most` hits in each window of `seconds`.

    A caller is stored only as a keyed hash that changes with the window.
    """

    name: str
    most: int
    seconds: int

    def hit(self, caller: str) -> int:
        """Count one attempt. Returns 0 if it may go ahead, or else the seconds to wait.

        Call it outside transactions, or a rollback takes the hit back.
        """
        now = int(time.time())
        key, expires = self._window(caller, now)
        with_room = Tally.objects.filter(key=key, count__lt=self.most)
        if with_room.update(count=F("count") + 1):
            return 0
        if Tally.objects.get_or_create(key=key, defaults={"expires": expires})[1]:
            Tally.objects.filter(expires__lte=now).delete()
        return 0 if with_room.update(count=F("count") + 1) else expires - now

    def wait(self, caller: str) -> int:
        """What `hit` would return, without counting."""
        now = int(time.time())
        key, expires = self._window(caller, now)
        return expires - now if Tally.objects.filter(key=key, count__gte=self.most).exists() else 0

    def forgive(self, caller: str) -> None:
        """Start the caller's count again, as after a successful sign-in."""
        Tally.objects.filter(key=self._window(caller, int(time.time()))[0]).delete()

    def _window(self, caller: str, now: int) -> tuple[str, int]:
        expires = (now // self.seconds + 1) * self.seconds
        return salted_hmac(f"throttle {self.name} {expires}", caller, algorithm="sha256").hexdigest(), expires


def address_of(request: HttpRequest) -> str:
    """The connection's address or, behind a proxy, its caller's. For IPv6, a subscriber's whole /64."""
    text = str(request.META.get("REMOTE_ADDR", ""))
    with suppress(ValueError):
        if isinstance(address := ip_address(text), IPv6Address):
            return str(address.ipv4_mapped or ip_network((int(address), 64), strict=False))
    return text
