"""Names and descriptions as words."""

import re
from collections import defaultdict
from functools import lru_cache
from itertools import chain, count

import numpy as np
from scipy.sparse import csr_array

from kgcomplete.model.matrices import indicator
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.triples import Ids

_CAMEL_HUMP = re.compile(r"[A-Z](?:(?<=[a-z\d].)|(?<=[A-Z].)(?=[a-z]{2}))")  # The capital that begins one.
# Chinese and Japanese have no spaces, so each of their characters counts as a word.
_WORD = re.compile(r"[\u3040-\u9fff]|[^\W_\u3040-\u9fff]+")
_QUALIFIER = re.compile(r"\s[(\[]|,|\s(?:of|in|for|at|on|by|from|with|to|de)\s", re.IGNORECASE)
_IDENTIFIER = re.compile(r"[A-Za-z][\w.-]*[:_ ][A-Z]?\d{4,}|[A-Z]?\d+|\w+://\S+")  # As "PATO:0001450" and "Q42" are.
_ARTICLES = "a an the this that these those it its he she his her they their them which who whom whose what there s"
_LINKING = "and or but as at by for from in into of on to with than also such not any some if when where while"
_AUXILIARIES = "is are was were be been being has have had do does can may will would"
_NOT_PLURAL = ("ss", "us", "is", "ics", "species", "series", "aves", "lves", "ooves")  # Or irregular.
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
    return list(map(singular, _WORD.findall(_spaced(text).lower())))


def is_identifier(text: str) -> bool:
    return bool(_IDENTIFIER.fullmatch(text))


def head_noun(name: str) -> str:
    """The word that says what kind of thing a name stands for: "bank" in "Central Bank of Chile"."""
    return next(reversed(words(_QUALIFIER.split(_spaced(name), maxsplit=1)[0])), "")


def bags_of_words(graph: Snapshot) -> tuple[csr_array, csr_array]:
    """Resources × words: of their names, and of all their text. Trials that hide links share them."""
    return graph.terms.memo.get(_bags_of_words, graph, key=hash(graph.attributes.tobytes()))


def _bags_of_words(graph: Snapshot) -> tuple[csr_array, csr_array]:
    columns = defaultdict[str, int](count().__next__)

    def cells(owners: Ids, terms: Ids) -> Ids:
        found = [[columns[word] for word in words(graph.label(term))] for term in terms.tolist()]
        return np.stack([owners.repeat(list(map(len, found))), np.fromiter(chain.from_iterable(found), np.int32)])

    iris = np.flatnonzero(graph.terms.is_iri).astype(np.int32)
    named = cells(iris, iris)
    told, shape = np.hstack([named, cells(graph.attributes[:, 0], graph.attributes[:, 2])]), (graph.size, len(columns))
    return indicator(named[0], named[1], shape), indicator(told[0], told[1], shape)


def _spaced(text: str) -> str:
    return _CAMEL_HUMP.sub(lambda capital: " " + capital[0], text)
