"""Names and descriptions as words."""

import re
from functools import lru_cache

_CAMEL_HUMP = re.compile(r"[A-Z](?:(?<=[a-z\d].)|(?<=[A-Z].)(?=[a-z]{2}))")  # The capital that begins one.
# Chinese and Japanese have no spaces, so each of their characters counts as a word.
_WORD = re.compile(r"[\u3040-\u9fff]|[^\W_\u3040-\u9fff]+")
_QUALIFIER = re.compile(r"\s[(\[]|,|\s(?:of|in|for|at|on|by|from|with|to|de)\s", re.IGNORECASE)
_IDENTIFIER = re.compile(r"[A-Za-z][\w.-]*[:_ ][A-Z]?\d{4,}|[A-Z]?\d+|\w+://\S+")  # As "PATO:0001450" and "Q42" are.
_ARTICLES = "a an the this that these those it its he she his her they their them which who whom whose what there s"
_LINKING = "and or but as at by for from in into of on to with than also such not any some if when where while"
_AUXILIARIES = "is are was were be been being has have had do does can may will would"
_NOT_PLURAL = ("ss", "us", "is", "ics", "species", "series", "aves", "lves", "ooves")  # Or irregular.
_SPACES_IN_PROSE = 3
STOP_WORDS = frozenset(f"{_ARTICLES} {_LINKING} {_AUXILIARIES}".split())


@lru_cache(maxsize=1 << 17)
def singular(word: str) -> str:
    """Strips English plurals and no more, so that the word stays fit to quote in a reason."""
    if len(word) < 4 or word in STOP_WORDS or word[-1] != "s" or word.endswith(_NOT_PLURAL):
        return word
    if word.endswith("ies") and len(word) > 4:
        return word[:-3] + "y"
    return word[:-2] if word.endswith(("sses", "shes", "ches", "xes")) else word[:-1]


def words(text: str) -> list[str]:
    """In order, lowered and singular, with camelCase split and stop words kept."""
    return list(map(singular, _WORD.findall(spaced(text).lower())))


def is_identifier(text: str) -> bool:
    return bool(_IDENTIFIER.fullmatch(text))


def is_prose(text: str) -> bool:
    return text.count(" ") >= _SPACES_IN_PROSE


def head_noun(name: str) -> str:
    """The word that says what kind of thing a name stands for: "bank" in "Central Bank of Chile"."""
    return next(reversed(words(_QUALIFIER.split(spaced(name), maxsplit=1)[0])), "")


def spaced(text: str) -> str:
    """With camelCase split."""
    return _CAMEL_HUMP.sub(lambda capital: " " + capital[0], text)
