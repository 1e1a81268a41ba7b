"""The grammar of OBO 1.0 to 1.4: stanzas of `tag: value {qualifiers} ! comment` lines."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from kgcomplete.reading.owl.constructs import STRING, MalformedError

Qualifiers = list[tuple[str, str]]

_WORD = r'(?:[^\s"!{\\]++|\\.)++'
_NAME = r'[^\s=,{}"]++'
_VALUE = rf'(?:{STRING}|[^,{{}}"]*+)'
_QUALIFIER = re.compile(rf"({_NAME})\s*=\s*({_VALUE})")
_QUALIFIERS = rf"\{{(?:\s*+{_NAME}\s*+=\s*+{_VALUE}\s*+,?)*+\s*+\}}"
_COMMENT = r"\s*+(?:!.*)?$"
_ENDING = rf"\s*+(?P<qualifiers>{_QUALIFIERS})?{_COMMENT}"

# A brace or a bracket that ends nothing is text, as in the names of chemicals and in DOIs.
_TEXT = re.compile(rf"(?P<text>(?:[^\\!{{]++|\\.?|(?!{_QUALIFIERS}{_COMMENT})\{{)*+){_ENDING}")
_XREFS = rf'(?:[^\]"\\]++|\\.|{STRING}|"|\](?!\s*+(?:{_QUALIFIERS})?{_COMMENT}))*+'
# People leave quotation marks unescaped. The one that closes a text has at most a scope and a type after it.
_SENTENCE = r'"(?:[^"\\]++|\\.|"(?!(?:\s*+\w[^\s"\[{!]*+){0,2}+\s*+(?:[\[{!]|$)))*+"'
_QUOTED = re.compile(rf'(?P<text>{_SENTENCE})(?P<words>[^\[{{!"]*+)(?:\[(?P<xrefs>{_XREFS})\])?{_ENDING}')
_WORDS = re.compile(rf"(?P<words>(?:\s*+(?:{STRING}|{_WORD}))*+){_ENDING}")
_DESCRIBED = re.compile(rf'(?P<id>(?:[^"\\!]++|\\.)++)(?P<description>{STRING}){_ENDING}')
_LISTED_XREF = re.compile(rf"(?:\\.|{STRING}|{_QUALIFIERS}|[^,])++")
#: In OBO 1.2 a backslash joins a line to the next. It must not swallow a clause or a stanza.
_LINE_END = re.compile(r"\n(?:(?<!\\\n)|(?=[\w-]+:\s|\[\w+\]))")
_OLD_TAGS = {
    "xref_analog": "xref",
    "xref_unknown": "xref",
    "xref_unk": "xref",
    "use_term": "consider",
    "typeref": "import",
    "version": "data-version",
    "is_class_level_tag": "is_class_level",
}
_ESCAPES = {"n": "\n", "t": "\t", "W": " "}


class Clause(NamedTuple):
    line: int
    tag: str
    value: str  # As written, with its qualifiers and comment. Empty if there is only a comment.


class Stanza(NamedTuple):
    line: int
    kind: str  # Such as "Term". The header's is "".
    clauses: list[Clause]


class Xref(NamedTuple):
    id: str
    description: str | None
    qualifiers: Qualifiers


class LineError(MalformedError):
    def __init__(self, cause: str, line: int) -> None:
        super().__init__(cause)
        self.line = line


def stanzas(text: str) -> Iterator[Stanza]:
    """The header, and then each stanza."""
    stanza = Stanza(1, "", [])
    for number, line in _joined_lines(text):
        if not line or line[0] == "!":
            continue
        if line[0] == "[" and (opening := re.fullmatch(r"\[\s*(\w+)\s*\]\s*(!.*)?", line)):
            yield stanza
            stanza = Stanza(number, opening[1].capitalize(), [])
            continue
        tag, colon, value = line.partition(":")
        if not (colon and tag):
            raise LineError(f"expected 'tag: value' or a stanza such as [Term], not {line[:100]!r}.", number)
        value = value.lstrip()
        stanza.clauses.append(Clause(number, _usual_spelling(tag), "" if value.startswith("!") else value))
    yield stanza


@lru_cache(maxsize=256)
def _usual_spelling(tag: str) -> str:
    tag = tag.rstrip().lower()
    return _OLD_TAGS.get(tag, tag)


def _joined_lines(text: str) -> Iterator[tuple[int, str]]:
    number = 1
    for line in _LINE_END.split(text):
        if "\n" in line:
            yield number, line.replace("\\\n", "").strip()
            number += line.count("\n")
        else:
            yield number, line.strip()
        number += 1


def unescape(text: str) -> str:
    return re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), text) if "\\" in text else text


def parse_text(value: str) -> tuple[str, Qualifiers]:
    """A value without quotes, such as a name."""
    if "{" not in value and "\\" not in value:
        return value.partition("!")[0].rstrip(), []
    parts = _matched(_TEXT, value, "text")
    return unescape(parts["text"].rstrip()), _qualifiers(parts)


def parse_words(value: str) -> tuple[list[str], Qualifiers]:
    """Ids and quoted strings. The strings keep their quotes, and all keep their escapes."""
    if "{" not in value and "\\" not in value and '"' not in value:
        return value.partition("!")[0].split(), []
    parts = _matched(_WORDS, value, 'ids, then perhaps {name="value"}')
    return re.findall(f"{STRING}|{_WORD}", parts["words"]), _qualifiers(parts)


def parse_quoted(value: str) -> tuple[str, list[str], list[Xref], Qualifiers]:
    """A definition or synonym: its text, the words after it, and its sources."""
    if not value.startswith('"'):
        text, qualifiers = parse_text(value)
        return text, [], [], qualifiers
    parts = _matched(_QUOTED, value, '"text" [sources], with both quotation marks')
    listed = parts["xrefs"] or ""
    if "!" in listed:
        listed = re.sub(r"\\?!", r"\\!", listed)  # No comment begins inside the brackets.
    xrefs = [parse_xref(item.strip()) for item in _LISTED_XREF.findall(listed) if item.strip()]
    return unquote(parts["text"]), parts["words"].split(), xrefs, _qualifiers(parts)


def parse_xref(value: str) -> Xref:
    if '"' in value and (parts := _DESCRIBED.fullmatch(value)):
        return Xref(unescape(parts["id"].rstrip()), unquote(parts["description"]), _qualifiers(parts))
    id, qualifiers = parse_text(value)
    return Xref(id, None, qualifiers)


def unquote(word: str) -> str:
    return unescape(word[1:-1] if word.startswith('"') else word)


def _matched(pattern: re.Pattern[str], value: str, expected: str) -> re.Match[str]:
    parts = pattern.fullmatch(value)
    if not parts:
        raise MalformedError(f"expected {expected}, not {value[:100]!r}.")
    return parts


def _qualifiers(parts: re.Match[str]) -> Qualifiers:
    if not parts["qualifiers"]:
        return []
    return [(name, unquote(value.strip())) for name, value in _QUALIFIER.findall(parts["qualifiers"])]
