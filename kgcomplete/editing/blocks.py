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
        if self.body:
            return self.lead + self.indent + self.body + self.rest + self.tail
        if self.rest.strip():  # The comment of a removed statement stays.
            return self.lead + self.indent + self.rest.lstrip() + self.tail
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
        self._precedences: dict[str, Counter[str]] = {}

    def learn(self, kinds: Iterable[str]) -> None:
        self._seen[tuple(dict.fromkeys(kinds))] += 1

    def place(self, kind: str, present: Sequence[str]) -> int | None:
        """Where a statement of this kind goes among those present. None if nothing shows it."""
        precedences = [self._precedence(kind, other) for other in present]
        for place, precedence in enumerate(precedences):
            if precedence > 0:
                return place
        return len(present) if all(precedence < 0 for precedence in precedences) else None

    def _precedence(self, kind: str, other: str) -> int:
        """Positive if `kind` comes before `other`, and 0 if nothing shows which does."""
        if kind not in self._precedences:
            self._precedences[kind] = Counter()
            for kinds, count in self._seen.items():
                if kind in kinds:
                    place = kinds.index(kind)
                    self._precedences[kind].subtract(dict.fromkeys(kinds[:place], count))
                    self._precedences[kind].update(dict.fromkeys(kinds[place + 1 :], count))
        if not self._precedences[kind][other] and kind in self._usual and other in self._usual:
            return self._usual.index(other) - self._usual.index(kind)
        return self._precedences[kind][other]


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
