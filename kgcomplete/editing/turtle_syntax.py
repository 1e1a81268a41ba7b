"""Where the parts of valid Turtle stand in its text, and how to change its lists without disturbing their layout."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

_IRI = r"<[^<>\s]*+>"
_NAME = r"""(?:[^\s<>"'#;,.()\[\]{}|~\\]|\\.|\.++(?=[^\s<>"'#;,.()\[\]{}|~@]))++"""
_STRING = "|".join(
    rf"{quote * 3}(?:[^{quote}\\]|\\.|{quote}(?!{quote * 2}))*+{quote * 3}|{quote}(?:[^{quote}\\]|\\.)*+{quote}"
    for quote in "\"'"
)
_TOKEN = re.compile(
    rf"(?P<comment>#[^\r\n]*)|(?P<open><<|\{{\||[\[(])|(?P<close>>>|\|}}|[])])|{_IRI}"
    rf"|(?:{_STRING})(?:\s*@[\w-]+|\s*\^\^\s*(?:{_IRI}|{_NAME}))?|\.\d[\w+-]*|[.;,~]|{_NAME}",
    re.DOTALL,
)
#: The number of words in each directive that has no full stop.
_SPARQL_DIRECTIVES = {"prefix": 3, "base": 2, "version": 2}
_COMMENT_OR_MARK = re.compile(r"(#[^\r\n]*)|[;,]")


@dataclass(frozen=True, slots=True)
class Span:
    start: int
    end: int

    def of(self, text: str) -> str:
        return text[self.start : self.end]


@dataclass(frozen=True, slots=True)
class PredicateObjects:
    """A predicate and its objects."""

    predicate: Span
    objects: list[Span]  # Each with the annotations that RDF 1.2 lets it have.
    values: list[str]  # The objects alone, as written.

    @property
    def span(self) -> Span:
        return Span(self.predicate.start, self.objects[-1].end)


def words(text: str) -> Iterator[Span]:
    """Terms and punctuation, without comments. All that stands in brackets is one word."""
    depth = start = 0
    for token in _TOKEN.finditer(text):
        if not depth:
            start = token.start()
        if token.lastgroup == "open":
            depth += 1
        elif token.lastgroup == "close":
            depth -= 1
        if not depth and token.lastgroup != "comment":
            yield Span(start, token.end())


def comments(text: str) -> list[str]:
    return [token[0] for token in _TOKEN.finditer(text) if token.lastgroup == "comment"]


def statements(text: str) -> Iterator[list[Span]]:
    """The words of each statement and directive."""
    found: list[Span] = []
    length = None
    for word in words(text):
        if not found:
            length = _SPARQL_DIRECTIVES.get(word.of(text).lower())
        found.append(word)
        if word.of(text) == "." or len(found) == length:
            yield found
            found = []


def clauses(text: str, after_subject: Sequence[Span]) -> list[PredicateObjects]:
    found: list[PredicateObjects] = []
    expected = "predicate"
    for word in after_subject:
        written = word.of(text)
        if written in (";", "."):
            expected = "predicate"
        elif written == ",":
            expected = "object"
        elif expected == "predicate":
            found.append(PredicateObjects(word, [], []))
            expected = "object"
        elif expected == "object":
            found[-1].objects.append(word)
            found[-1].values.append(written)
            expected = "annotation"
        else:
            found[-1].objects[-1] = Span(found[-1].objects[-1].start, word.end)
    return found


@dataclass(frozen=True, slots=True)
class Layout:
    """What stands between the items of a list."""

    gap: str
    aligned: bool = False  # Each line's item stands under the first, wherever that is.

    @classmethod
    def of(cls, text: str, items: Sequence[Span]) -> "Layout | None":
        if len(items) < 2:
            return None
        gap = re.sub(r"[ \t]*#[^\r\n]*", "", text[items[0].end : items[1].start])
        gap = re.sub(r"[ \t]*(\r\n?|\n)(?:\s*[\r\n])?+", r"\1", gap)  # Without empty lines.
        follows_text = bool(_line_before(text, items[0].start).strip())
        same_column = len(_line_before(text, items[0].start)) == len(_line_before(text, items[1].start))
        if follows_text and same_column and gap.rstrip(" ").endswith(("\n", "\r")):
            return cls(gap.rstrip(" "), aligned=True)
        return cls(gap)

    def between(self, text: str, items: Sequence[Span]) -> str:
        if not self.aligned:
            return self.gap
        return self.gap + re.sub(r"[^\t]", " ", _line_before(text, items[0].start))


def _line_before(text: str, position: int) -> str:
    start = text.rfind("\n", 0, position) + 1
    return text[start:position].rpartition("\r")[2]


def with_item(text: str, items: Sequence[Span], place: int, new: str, gap: str) -> str:
    """A comment at the end of a line stays with the item that it follows."""
    if place == 0:
        return text[: items[0].start] + new + gap + text[items[0].start :]
    end = items[place - 1].end
    commented = re.compile(r"([ \t]*[.;,])([ \t]*#[^\r\n]*)").match(text, end)
    broken = re.fullmatch(r"([ \t]*[;,])([\r\n]\s*)", gap)
    if commented and broken:
        return text[:end] + broken[1] + commented[2] + broken[2] + new + commented[1] + text[commented.end() :]
    return text[:end] + gap + new + text[end:]


def without_item(text: str, items: Sequence[Span], place: int, newline: str) -> str:
    """For a list of several. Comments stay."""
    item = items[place]
    inside = "".join(comment + newline for comment in comments(item.of(text)))
    if place + 1 < len(items):
        following = items[place + 1].start
        kept = _COMMENT_OR_MARK.sub(r"\1", text[item.end : following]).lstrip()
        return text[: item.start] + inside + kept + text[following:]
    end = items[place - 1].end
    gap = text[end : item.start] + inside
    rest = text[item.end :]
    if "#" not in gap:
        return text[:end] + rest
    # The mark that closed the list moves up, to before the comment.
    closing = re.match(r"[ \t]*([.;])[ \t]*", rest)
    mark, rest = (closing[1], rest[closing.end() :]) if closing else ("", rest)
    gap = _COMMENT_OR_MARK.sub(lambda found: found[1] or mark, gap)
    return text[:end] + (gap.rstrip() if rest.startswith(("\r", "\n")) else gap) + rest
