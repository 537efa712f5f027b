"""Dates in Java's SimpleDateFormat patterns, as ARFF declares them. Without a zone, UTC."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta

from pycore.errors import Refusal

DAY_PATTERN = "yyyy-MM-dd"
DEFAULT_PATTERN = "yyyy-MM-dd'T'HH:mm:ss"
EXACT_PATTERN = "yyyy-MM-dd'T'HH:mm:ss.SSS"

_EPOCH = datetime(1970, 1, 1)
_MILLISECOND = timedelta(milliseconds=1)
_MONTHS = ["January", "February", "March", "April", "May", "June", "July", "August", "September"]
_MONTHS += ["October", "November", "December"]
_DAYS = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"]
_ZONES = {"Z": 0, "UT": 0, "UTC": 0, "GMT": 0, "CET": 1, "CEST": 2, "EST": -5, "EDT": -4}
_ZONES |= {"CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}
_PIECE = re.compile(r"([A-Za-z])\1*|''|'(?:[^']|'')*+'|[^A-Za-z']+|'")
_ISO = re.compile(r"yyyy-MM-dd(?:('T'| )HH:mm(?::ss(?:\.SSS)?)?)?")
_LETTERS = "yMdDHkKhmsSaEzZX"
_LONGEST_PATTERN = 200


class DateFormat:
    """Reads and writes milliseconds since 1970.

    >>> DateFormat("d MMM yyyy").parse("2 Jan 1970")
    86400000.0
    """

    def __init__(self, pattern: str | None) -> None:
        self.pattern = pattern or DEFAULT_PATTERN
        if len(self.pattern) > _LONGEST_PATTERN:
            raise Refusal(f"a date format may have at most {_LONGEST_PATTERN} characters.")
        self._pieces = [match[0] for match in _PIECE.finditer(self.pattern)]
        self._fields = [piece for piece in self._pieces if _is_field(piece)]
        if "'" in self._pieces or any(field[0] not in _LETTERS for field in self._fields):
            raise Refusal(
                f"the date format {self.pattern!r} is not understood. Use the letters "
                f"{_LETTERS}, as in yyyy-MM-dd, and put other letters in single quotes."
            )
        following = [*self._pieces[1:], " "]
        self._regex = re.compile("".join(map(_piece_regex, self._pieces, following)), re.I | re.A)
        # ISO patterns, by far the commonest, have a shortcut through `datetime`.
        iso = self.pattern.replace("'", "") if _ISO.fullmatch(self.pattern) else ""
        self._iso_length, self._iso_separator = len(iso), iso[10:11] or "T"
        self._iso_regex = re.compile(
            re.sub("[yMdmsS]", "[0-9]", re.escape(iso)).replace("HH", "(?!24)[0-9]{2}")
        )

    def parse(self, text: str) -> float:
        """The date that fills the whole text."""
        value, rest = self.parse_start(text)
        if rest:
            raise self._mismatch(text)
        return value

    def parse_start(self, text: str) -> tuple[float, str]:
        """The date that the text starts with, which is all that Weka reads, and the rest."""
        try:
            if text and self._iso_regex.fullmatch(text):
                return (datetime.fromisoformat(text) - _EPOCH) / _MILLISECOND, ""
            if not (match := self._regex.match(text)):
                raise ValueError
            moment = _moment(zip(self._fields, match.groups(), strict=True))
        except (ValueError, KeyError, OverflowError):
            raise self._mismatch(text) from None
        return moment / _MILLISECOND, text[match.end() :].strip()

    def format(self, milliseconds: float) -> str:
        moment = _EPOCH + round(milliseconds) * _MILLISECOND
        if self._iso_length:
            return moment.isoformat(self._iso_separator, "milliseconds")[: self._iso_length]
        return "".join(
            _field_text(piece, moment) if _is_field(piece) else _literal(piece)
            for piece in self._pieces
        )

    def fits(self, text: str) -> bool:
        try:
            self.parse(text)
        except ValueError:
            return False
        return True

    def keeps(self, values: Iterable[float]) -> bool:
        """Whether these dates come back unchanged when written and read."""
        try:
            return all(self.parse(self.format(value)) == value for value in values)
        except ValueError:
            return False

    def _mismatch(self, text: str) -> Refusal:
        return Refusal(f"{text[:60]!r} is not a date of the form {self.pattern}.")


def _is_field(piece: str) -> bool:
    return piece.isascii() and piece.isalpha()


def _literal(piece: str) -> str:
    return "'" if piece == "''" else re.sub("^'|'$", "", piece).replace("''", "'")


def _piece_regex(piece: str, following: str) -> str:
    if not _is_field(piece):
        return re.escape(_literal(piece))
    if piece[0] in "zZX":
        return r" *+((?:GMT|UTC)?[+-]\d\d?(?::?\d\d)?+|[a-z]++)"
    if piece[0] in "aE" or piece.startswith("MMM"):
        return r" *+([a-z]++)"
    abuts_number = _is_field(following) and following[0] not in "zZXaE" and following[:3] != "MMM"
    return rf" *+(\d{{1,{len(piece)}}}+)" if abuts_number else r" *+(\d{1,9}+)"


def _moment(fields: Iterable[tuple[str, str]]) -> timedelta:
    """The time since 1970; an impossible date raises."""
    part = {"y": 1970, "M": 1, "d": 1, "H": 0, "m": 0, "s": 0, "S": 0}
    offset = timedelta()
    for field, text in fields:
        letter = field[0]
        if letter in "zZX":
            offset = _zone_offset(text.upper())
        elif letter == "a":
            part["a"] = {"am": 0, "pm": 12}[text.lower()]
        elif field.startswith("MMM"):
            names = [name if len(text) > 3 else name[:3] for name in _MONTHS]
            part["M"] = names.index(text.title()) + 1
        elif letter == "y" and len(field) <= 2 and len(text) == 2:
            part["yy"] = int(text)
        elif letter != "E":
            part[letter] = int(text)
    if not (1 <= part.get("h", 1) <= 12 and 1 <= part.get("k", 1) <= 24 and part.get("K", 0) < 12):
        raise ValueError
    if "h" in part or "K" in part:
        part["H"] = part.get("h", part.get("K", 0)) % 12 + part.get("a", 0)
    elif "k" in part:
        part["H"] = part["k"] % 24
    if "yy" in part:
        part["y"] = _full_year(part["yy"], part["M"], part["d"])
    year, month, day, hour, minute, second, millisecond = (part[letter] for letter in "yMdHmsS")
    moment = datetime(year, month, day, hour, minute, second, millisecond * 1000)
    if "D" in part:
        moment = moment.replace(month=1, day=1) + timedelta(days=part["D"] - 1)
        if moment.year != year:
            raise ValueError
    return moment - offset - _EPOCH  # overflows outside the years 1 to 9999


def _full_year(two_digits: int, month: int, day: int) -> int:
    """As in Java, the date falls in the hundred years that began eighty years ago."""
    today = datetime.now(UTC)
    year = today.year - 80 + (two_digits - today.year + 80) % 100
    return year + 100 * ((year, month, day) <= (today.year - 80, today.month, today.day))


def _zone_offset(text: str) -> timedelta:
    match = re.search(r"([+-])(\d\d?):?(\d\d)?$", text)
    if not match:
        return timedelta(hours=_ZONES[text])
    offset = timedelta(hours=int(match[2]), minutes=int(match[3] or 0))
    return -offset if match[1] == "-" else offset


def _field_text(field: str, moment: datetime) -> str:
    letter, hour = field[0], moment.hour
    if letter == "E" or field.startswith("MMM"):
        name = _DAYS[moment.weekday()] if letter == "E" else _MONTHS[moment.month - 1]
        return name if len(field) > 3 else name[:3]
    if letter in "azZX":
        return {"a": "AM" if hour < 12 else "PM", "z": "UTC", "Z": "+0000", "X": "Z"}[letter]
    number = {
        "y": moment.year % 100 if field == "yy" else moment.year,
        "M": moment.month,
        "d": moment.day,
        "D": moment.timetuple().tm_yday,
        "H": hour,
        "k": hour or 24,
        "K": hour % 12,
        "h": hour % 12 or 12,
        "m": moment.minute,
        "s": moment.second,
        "S": moment.microsecond // 1000,
    }[letter]
    return str(number).zfill(len(field))
