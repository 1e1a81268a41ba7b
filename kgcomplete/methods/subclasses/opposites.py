"""Names that look alike because one denies the other: "aneuploid" and "euploid"."""

import re
from collections import defaultdict
from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array

from kgcomplete.methods.subclasses.texts import ClassTexts
from kgcomplete.methods.text import STOP_WORDS, words
from kgcomplete.model.matrices import indicator, ones_where

_PREFIXES = ("non", "un", "anti", "pseudo", "an", "a", "ab", "dis", "in", "im", "ir", "il")
_SHORTEST_ROOT = 4  # So that an anion is still an ion.
_DENIED_BY_NEXT = re.compile(r"(\w+)[- ](?:alternative|free|independent|negative|less)\b|(\w{3,})less\b", re.IGNORECASE)
_DENIED_BY_PREVIOUS = frozenset(("non", "not", "un", "anti", "pseudo", "pre", "post", "without"))
_MOST_NAMESAKES = 20


def opposites(texts: ClassTexts) -> csr_array:
    """Both ways between two classes, where one's name has all the words of the other's, and denies some."""
    labels = {c: texts.label(c)[:200] for c in texts.classes.tolist()}
    names = {c: set(words(label)) - STOP_WORDS for c, label in labels.items()}
    having = defaultdict(list)
    for c in sorted(names, key=lambda c: len(names[c])):
        for word in names[c]:
            having[word].append(c)
    pairs = []
    for c, label in labels.items():
        denied = _denied(label)
        for word in denied & having.keys():
            affirming = (other for other in having[word][:_MOST_NAMESAKES] if word not in _denied(labels[other]))
            pairs += [(c, other) for other in affirming if names[other] <= names[c] | denied]
    first, second = np.array(pairs, np.int32).reshape(-1, 2).T
    one_way = indicator(first, second, (texts.size, texts.size))
    return ones_where(one_way + one_way.T)


def _denied(label: str) -> set[str]:
    parts = words(label)
    denied = {word for before, word in pairwise(parts) if before in _DENIED_BY_PREVIOUS}
    denied.update(words(" ".join(first or second for first, second in _DENIED_BY_NEXT.findall(label))))
    roots = (word.removeprefix(prefix) for word in parts for prefix in _PREFIXES if word.startswith(prefix))
    return denied | {root for root in roots if len(root) >= _SHORTEST_ROOT}
