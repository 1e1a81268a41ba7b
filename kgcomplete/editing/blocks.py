"""A file's text as statements that can be changed one by one, while all that lies between them stays."""

import re
from bisect import bisect
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

_REST_OF_LINE = re.compile(r"[ \t]*(?:#[^\r\n]*)?(?:\r\n?|\n)|")


@dataclass(eq=False, slots=True)
class Block:
    """One statement, and the text around it. The text fields stand in the order of the file."""

    lead: str  # Since the previous block: empty lines, comments, directives.
    indent: str
    body: str
    rest: str  # Of its last line, if no other statement follows there: a comment, and the line end.
    tail: str = ""  # What was inserted after it.
    kind: str = ""  # Its tag, keyword or predicate.
    value: str = ""  # Its object as written, by which statements of one kind may be sorted.

    def __str__(self) -> str:
        if self.body or self.rest.strip():
            return self.lead + self.indent + self.body + (self.rest if self.body else self.rest.lstrip()) + self.tail
        return self.lead + self.tail

    def insert_before(self, body: str, newline: str) -> None:
        self.lead += self._beside(body, newline)

    def insert_after(self, body: str, newline: str) -> None:
        self.tail += self._beside(body, newline)

    def _beside(self, body: str, newline: str) -> str:
        return f"{self.indent}{body}{newline}" if self.rest else f" {body}"


def cut(text: str, spans: Iterable[tuple[int, int]]) -> tuple[list[Block], str]:
    """A block for each span, and the text after the last."""
    blocks, done = [], 0
    for start, end in spans:
        before = text[done:start]
        lead = before.rstrip(" \t")
        rest = _REST_OF_LINE.match(text, end)
        assert rest
        blocks.append(Block(lead, before[len(lead) :], text[start:end], rest[0]))
        done = rest.end()
    return blocks, text[done:]


class Order:
    """The order in which a file puts the kinds of statement about one subject."""

    def __init__(self, usual: Sequence[str] = ()) -> None:
        self._usual = list(usual)
        self._seen: Counter[tuple[str, ...]] = Counter()
        self._leads: dict[str, Counter[str]] = {}

    def learn(self, kinds: Iterable[str]) -> None:
        self._seen[tuple(dict.fromkeys(kinds))] += 1

    def place(self, kind: str, present: Sequence[str]) -> int | None:
        """The first of the kinds present that comes after this one; their number if all come before; else None."""
        leads = [self._lead(kind, other) for other in present]
        first_later = next((place for place, lead in enumerate(leads) if lead > 0), None)
        return len(present) if first_later is None and all(leads) else first_later

    def _lead(self, kind: str, other: str) -> int:
        """Positive if `kind` comes before `other`, and 0 if nothing shows which does."""
        if kind not in self._leads:
            self._leads[kind] = Counter()
            for kinds, count in self._seen.items():
                if kind in kinds:
                    place = kinds.index(kind)
                    self._leads[kind].subtract(dict.fromkeys(kinds[:place], count))
                    self._leads[kind].update(dict.fromkeys(kinds[place + 1 :], count))
        if not self._leads[kind][other] and kind in self._usual and other in self._usual:
            return self._usual.index(other) - self._usual.index(kind)
        return self._leads[kind][other]


def sorted_place(values: list[str], new: str) -> int:
    """Keeps a sorted list sorted, and otherwise appends."""
    keys = list(map(_sort_key, values))
    return bisect(keys, _sort_key(new)) if keys == sorted(keys) else len(values)


def _sort_key(value: str) -> tuple[bool, str]:
    """Tools write named things before anonymous ones."""
    is_anonymous = value.startswith(("_:", "[")) or value.endswith(")")
    return is_anonymous, "" if is_anonymous else value


def insert_among(blocks: list[Block], kind: str, value: str, body: str, order: Order, newline: str) -> None:
    """Adds a statement to those about one subject: with others of its kind, or else where that kind belongs."""
    if siblings := [block for block in blocks if block.kind == kind]:
        blocks, place = siblings, sorted_place([block.value for block in siblings], value)
    else:
        known = order.place(kind, [block.kind for block in blocks])
        place = len(blocks) if known is None else known
    if place:
        blocks[place - 1].insert_after(body, newline)
    else:
        blocks[0].insert_before(body, newline)
