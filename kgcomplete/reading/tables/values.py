"""The numbers, dates and truth values in a table of records, however a spreadsheet spelt them.

A cell such as 1,234 or 01/02/2024 has two readings. The rest of its column decides, and then the rest of the table.
"""

import re
from collections.abc import Callable, Collection
from datetime import datetime
from decimal import Decimal
from functools import partial
from unicodedata import normalize

from kgcomplete.model.errors import RequestError
from kgcomplete.model.terms import Term
from kgcomplete.model.vocabulary import term

Literals = dict[str, Term]  # By cell.

DECIMAL_POINT = "a decimal point"

_NUMBER = r"""(?x) (?P<sign>[-+]?)
    (?P<whole> 0 | [1-9][0-9]{{0,40}} | [1-9][0-9]{{0,2}} ([{gaps}][0-9]{{3}}){{1,10}} )?
    ([{mark}] (?P<fraction>[0-9]{{1,40}}))? (?P<exponent>[eE][-+]?[0-9]{{1,2}})? \ ? (?P<percent>%?)"""
_TIME = r"""(?: (?:T|,?\ ) (?P<hour>\d\d?) : (?P<minute>\d\d) (?: : (?P<second>\d\d) (?P<fraction>\.\d{1,9})? )?
    \ ? (?P<half>[ap]m)? (?P<zone>Z|[-+](?:0\d|1[0-3]):[0-5]\d|[-+]14:00)? )?"""
_MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
_PLAIN_DATES = (
    r"(?P<year>\d{4}) [-/.] (?P<month>\d\d?) [-/.] (?P<day>\d\d?)",
    r"(?P<day>\d\d?) \.\ ? (?P<month>\d\d?) \.\ ? (?P<year>\d{4})",
    r"(?P<day>\d\d?) [-\ ] (?P<month>[a-z]{3,9}) [-\ ] (?P<year>\d{4}|\d\d)",
    r"(?P<month>[a-z]{3,9}) \.?\ (?P<day>\d\d?) ,?\ (?P<year>\d{4})",
)
_DAY_FIRST = r"(?P<day>\d\d?) [-/] (?P<month>\d\d?) [-/] (?P<year>\d{4}|(?<=/)\d\d)"
_MONTH_FIRST = r"(?P<month>\d\d?) [-/] (?P<day>\d\d?) [-/] (?P<year>\d{4}|(?<=/)\d\d)"
#: Digits that name something, such as the postcode 01234 or a telephone number.
_CODE = re.compile(r"0[0-9]+|\+[0-9]{8,}")
_CURRENCY = re.compile("[$€£¥₹]")
#: Full-width characters, and the spaces that locales put between thousands.
_ASCII_FORMS = {code: normalize("NFKC", chr(code)) for code in (*range(0xFF01, 0xFF5F), 0xA0, 0x2009, 0x202F)}
#: What people put in a column of numbers or dates for "unknown".
_UNKNOWN = re.compile(r"(?i)n/?a|nan|nat|none|null|unknown|[-–—?.]")


class AmbiguousValueError(RequestError):
    def __init__(self, cell: str, cause: str) -> None:
        super().__init__(f"{cell[:60]!r} {cause}")
        self.cell = cell


def _typed(text: str, datatype: str) -> Term:
    return f'"{text}"^^{term(datatype)}'


def _number(pattern: re.Pattern[str], cell: str) -> Term | None:
    """By value, so that 12, 12.0 and 1.2E+01 are one literal."""
    parts = pattern.fullmatch(cell)
    if not parts:
        return None
    whole = re.sub(r"\D", "", parts["whole"] or "")
    if not whole and not parts["fraction"]:
        return None
    number = Decimal(f"{parts['sign']}{whole or 0}.{parts['fraction'] or 0}{parts['exponent'] or ''}")
    if parts["percent"]:
        number = number.scaleb(-2)
    if number == int(number):
        return _typed(str(int(number)), "xsd:integer")
    digits = f"{number:f}".rstrip("0")
    # The database computes with decimals of 18 places.
    return _typed(digits, "xsd:decimal" if len(digits.partition(".")[2]) <= 18 else "xsd:double")


def _date(patterns: list[re.Pattern[str]], cell: str) -> Term | None:
    parts = next(filter(None, (pattern.fullmatch(cell) for pattern in patterns)), None)
    if not parts:
        return None
    hour = int(parts["hour"] or 0)
    if parts["half"]:
        is_afternoon = parts["half"].lower() == "pm"
        if hour > (23 if is_afternoon else 12):
            return None
        hour = hour % 12 + 12 * is_afternoon
    has_century = len(parts["year"]) > 2
    try:
        day = int(parts["year"]) + (0 if has_century else 2000), _month(parts["month"]), int(parts["day"])
        moment = datetime(*day, hour, int(parts["minute"] or 0), int(parts["second"] or 0))
    except ValueError:
        return None
    if not has_century:
        raise AmbiguousValueError(cell, "has no century. Write dates as 2024-01-31.")
    if not parts["hour"]:
        return _typed(moment.date().isoformat(), "xsd:date")
    return _typed(f"{moment.isoformat()}{parts['fraction'] or ''}{(parts['zone'] or '').upper()}", "xsd:dateTime")


def _month(text: str) -> int:
    """0 for a word that is no month."""
    if text.isdigit():
        return int(text)
    return next((number for number, month in enumerate(_MONTHS, 1) if month.startswith(text.lower())), 0)


def _boolean(cell: str) -> Term | None:
    return _typed(cell.lower(), "xsd:boolean") if cell.lower() in ("true", "false") else None


def _dates(*forms: str) -> list[re.Pattern[str]]:
    return [re.compile(form + _TIME, re.ASCII | re.IGNORECASE | re.VERBOSE) for form in forms]


_CONVENTIONS: dict[str, Callable[[str], Term | None]] = {
    DECIMAL_POINT: partial(_number, re.compile(_NUMBER.format(mark=".", gaps=", '’"))),
    "a decimal comma": partial(_number, re.compile(_NUMBER.format(mark=",", gaps=". '’"))),
    "the day first": partial(_date, _dates(*_PLAIN_DATES, _DAY_FIRST)),
    "the month first": partial(_date, _dates(*_PLAIN_DATES, _MONTH_FIRST)),
    "true or false": _boolean,
}
#: Pairs of rival conventions, and how to write what is clear under both.
_CHOICES = {
    (DECIMAL_POINT, "a decimal comma"): "Write 1234 with no separator, and 1.234 as 1.2340.",
    ("the day first", "the month first"): "Write dates as 2024-01-31.",
}
_RIVAL = {one: other for pair in _CHOICES for one, other in (pair, pair[::-1])}


def is_unknown(cell: str) -> bool:
    return bool(_UNKNOWN.fullmatch(cell))


def _unformatted(cells: list[str]) -> dict[str, str]:
    """Each cell without what a spreadsheet's format adds: brackets for a minus, and the column's one currency."""
    currencies = set(_CURRENCY.findall("".join(cells)))
    plain = {}
    for cell in cells:
        text = cell.replace("\N{MINUS SIGN}", "-").translate(_ASCII_FORMS)
        if len(currencies) == 1:
            text = _CURRENCY.sub("", text).strip()
        plain[cell] = f"-{text[1:-1]}" if text.startswith("(") and text.endswith(")") else text
    return plain


class Readings:
    """The ways to read one column's cells as literals. There is none if most of the cells are something else."""

    def __init__(self, cells: Collection[str]) -> None:
        known = _unformatted([cell for cell in cells if not is_unknown(cell)])
        self._literals: dict[str, Literals] = {}
        if any(map(_CODE.fullmatch, known)):
            return
        for convention, read in _CONVENTIONS.items():
            self._literals[convention] = {cell: literal for cell, text in known.items() if (literal := read(text))}
        read_at_all = set().union(*self._literals.values())
        if 2 * len(read_at_all) < len(known):
            self._literals = {}

    def conventions(self) -> set[str]:
        """Those that the column must follow, because their rival cannot read one of its cells."""
        return {convention for convention in _RIVAL if self._needing(convention)}

    def literals(self, elsewhere: Collection[str]) -> Literals:
        """`elsewhere` holds the conventions that the rest of the table follows."""
        if not self._literals:
            return {}
        literals = dict(self._literals["true or false"])
        for (one, other), advice in _CHOICES.items():
            literals |= self._choose(one, other, elsewhere, advice)
        return literals

    def _choose(self, one: str, other: str, elsewhere: Collection[str], advice: str) -> Literals:
        needing_one, needing_other = self._needing(one), self._needing(other)
        if needing_one and needing_other:
            raise AmbiguousValueError(needing_other, f"has {other}, but {needing_one[:60]!r} has {one}. {advice}")
        if needing_one or needing_other:
            return self._literals[one if needing_one else other]
        if (one in elsewhere) != (other in elsewhere):
            return self._literals[one if one in elsewhere else other]
        for cell, literal in self._literals[one].items():
            if self._literals[other][cell] != literal:
                raise AmbiguousValueError(cell, f"may have {one} or {other}. {advice}")
        return self._literals[one]

    def _needing(self, convention: str) -> str | None:
        """A cell that this convention reads and its rival does not."""
        rival = self._literals.get(_RIVAL[convention], {})
        return next((cell for cell in self._literals.get(convention, {}) if cell not in rival), None)
