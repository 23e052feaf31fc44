"""Times as people and programs write them, to seconds since 1970."""

import re
from collections.abc import Collection, Sequence
from datetime import UTC, datetime, timedelta, tzinfo
from zoneinfo import ZoneInfo

lazy from dateutil import parser

from core.errors import InputError
from propagation.reading.interpretation import Interpretation

NUMERIC_DATE = re.compile(r"(\d{1,4})([./-]) ?(\d{1,2})\2 ?(\d{1,4})\.?(?:(?:T|,? ++)(.+))?")
CLOCK = re.compile(r"(\d{1,2})(:\d\d(?::\d\d(?:[.,]\d+)?)?)\s*+(?:([ap])\.?m\.?)?\s*+(.*)", re.IGNORECASE)
NUMBER = re.compile(r"-?\d+(?:[.,]\d+)?")
UNIX_SECONDS = re.compile("[0-9]{9,10}")
COMPACT_DATE = re.compile(r"((?:19|20)\d\d(?:0[1-9]|1[0-2])[0-3]\d)(\d{6})?")
YEAR_OR_MONTH = re.compile(r"((?:1[6-9]|20)\d\d)(?:-(\d\d))?")
EARLIEST, LATEST = (datetime(year, 1, 1, tzinfo=UTC).timestamp() for year in (1000, 3000))
UNIX_EPOCH = datetime(1970, 1, 1)
SPREADSHEET_EPOCH = datetime(1899, 12, 30)


class TimeParser:
    def __init__(self, interpretation: Interpretation) -> None:
        self.format = interpretation.time_format
        self.order = interpretation.date_order
        self.zone: tzinfo = UTC if interpretation.zone in ("", "UTC") else ZoneInfo(interpretation.zone)

    def all_at_once(self, texts: Sequence[str]) -> list[float] | None:
        """The same results sooner, if every text is Unix seconds or every one a sound ISO time."""
        if not texts or self.format not in ("", "unix"):
            return None
        if all(map(UNIX_SECONDS.fullmatch, texts)):
            return list(map(float, texts))
        if any(text[4:5] != "-" for text in texts):
            return None
        try:
            seconds = list(map(self._seconds, map(datetime.fromisoformat, texts)))
        except ValueError, ArithmeticError, OSError:
            return None
        return seconds if min(seconds) >= EARLIEST and max(seconds) < LATEST else None

    def __call__(self, text: str) -> float:
        try:
            seconds = self._seconds(self._moment(text))
        except InputError:
            raise
        except (ValueError, ArithmeticError, OSError, re.error) as error:
            example = self.format if "%" in self.format else "2024-12-31 18:30"
            raise InputError(f"is not a time such as {example}") from error
        if not EARLIEST <= seconds < LATEST:
            raise InputError("is not between the years 1000 and 3000")
        return seconds

    def _seconds(self, moment: datetime) -> float:
        if moment.tzinfo:
            return moment.timestamp()
        if self.zone is UTC:  # the usual case, and far quicker
            return (moment - UNIX_EPOCH).total_seconds()
        return moment.replace(tzinfo=self.zone).timestamp()

    def _moment(self, text: str) -> datetime:
        if "%" in self.format:
            return datetime.strptime(text, self.format)
        if text[4:5] == "-":
            try:
                return datetime.fromisoformat(text)
            except ValueError:
                pass
        if not self.format and (period := YEAR_OR_MONTH.fullmatch(text)):
            return datetime(int(period[1]), int(period[2] or 1), 1)
        if not self.format and (compact := COMPACT_DATE.fullmatch(text)):
            return datetime.fromisoformat(f"{compact[1]}T{compact[2] or '00'}")
        if NUMBER.fullmatch(text):
            return self._count(float(text.replace(",", ".")))
        if date := NUMERIC_DATE.fullmatch(text):
            return datetime.fromisoformat(f"{self._iso_date(date)}T{_iso_clock(date[5] or '0:00')}")
        return _spelled_out(text)

    def _count(self, number: float) -> datetime:
        if self.format == "spreadsheet":
            return SPREADSHEET_EPOCH + timedelta(seconds=round(number * 86400))
        # Seconds, milliseconds, microseconds or nanoseconds: since 1973 only one gives a sane year.
        unit = next((unit for unit in (1, 1e3, 1e6) if abs(number) < 1e11 * unit), 1e9)
        return datetime.fromtimestamp(number / unit, UTC)

    def _iso_date(self, date: re.Match[str]) -> str:
        orders = possible_orders(date)
        if len(date[1]) == 4 or (not self.order and len(set(orders.values())) == 1):
            return next(iter(orders.values()), "")
        if not self.order and orders:
            raise InputError(f"could be {' or '.join(orders.values())}; write the year first")
        if self.order not in orders and orders:
            raise InputError(f"is not a {self.order} date like the others")
        return orders.get(self.order, "")


def possible_orders(date: re.Match[str]) -> dict[str, str]:
    """The ISO date under each order of day, month and year that could give these three numbers."""
    first, separator, second, third = date.group(1, 2, 3, 4)
    candidates = {}
    if len(first) <= 2 and len(third) in (2, 4):
        candidates = {"day-first": (third, second, first), "month-first": (third, first, second)}
    if len(first) == 4 or (separator == "-" and len(first) == len(third) == 2):
        candidates["year-first"] = (first, second, third)
    return {
        order: f"{year if len(year) == 4 else ('20' if year < '69' else '19') + year}-{month:0>2}-{day:0>2}"
        for order, (year, month, day) in candidates.items()
        if 1 <= int(month) <= 12 and 1 <= int(day) <= 31
    }


def evident_order(texts: Collection[str]) -> tuple[str, re.Match[str] | None]:
    """The order that these dates prove or, if it matters and they prove none, a date to ask about."""
    dates = (NUMERIC_DATE.fullmatch(text) for text in texts if not text[:4].isdigit())
    days = {date.group(1, 2, 3, 4): date for date in dates if date}
    options = [(orders, date) for _, date in sorted(days.items()) if (orders := possible_orders(date))]
    if not options:
        return "", None
    common = set.intersection(*(set(orders) for orders, _ in options))
    if len(common) == 1:
        return common.pop(), None
    if "day-first" in common and all(date[2] == "." for _, date in options):
        return "day-first", None  # no country writes month.day.year
    return "", next((date for orders, date in options if len(set(orders.values())) > 1), None)


def may_be_spreadsheet_days(texts: Collection[str]) -> bool:
    """Day counts between 1954 and 2119, which as Unix times would all fall on the first day of 1970."""
    return bool(texts) and all(
        NUMBER.fullmatch(text) and 20_000 < float(text.replace(",", ".")) < 80_000 for text in texts
    )


def _iso_clock(text: str) -> str:
    clock = CLOCK.fullmatch(text)
    if not clock:
        raise ValueError(text)
    hour = int(clock[1])
    if clock[3] and hour <= 12:
        hour = hour % 12 + (12 if clock[3] in "pP" else 0)
    offset = re.sub("^(UTC|GMT|Z)", "", clock[4].upper()).strip()
    if offset[:1].isalpha():
        _refuse_zone(offset, None)
    offset = re.sub(r"^([+-])(\d)\b", r"\g<1>0\2", offset)
    return f"{hour:02}{clock[2]}{offset or ('Z' if clock[4] else '')}"


def _refuse_zone(name: str | None, offset: int | None) -> int | None:
    if name and offset is None:
        raise InputError(f"has the zone {name}, which can mean several; write an offset such as +01:00")
    return offset


def _spelled_out(text: str) -> datetime:
    """A date with the month's name. Two defaults reveal a part that dateutil would fill in unasked."""
    if len(text) > 100 or not re.search("jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec", text.lower()):
        return datetime.fromisoformat(text)
    text = re.sub(r"(?:UTC|GMT)(?=[+-])| \(.*\)$", "", text)  # dateutil reads GMT+1 as one hour behind
    one, other = (
        parser.parse(text, default=datetime(year, 1, 1), tzinfos=_refuse_zone) for year in (2000, 2004)
    )
    if one != other:
        raise ValueError(text)
    return one
