"""Names that look alike because one denies the other: "aneuploid" and "euploid"."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array

from kgcomplete.methods.arrivals import per_subject
from kgcomplete.methods.subclasses.taxonomy import Taxonomy
from kgcomplete.methods.subclasses.texts import ClassTexts, asked_texts
from kgcomplete.methods.text import STOP_WORDS, words
from kgcomplete.model.matrices import indicator, ones_where
from kgcomplete.model.snapshot import Snapshot

_PREFIXES = ("non", "un", "anti", "pseudo", "an", "a", "ab", "dis", "in", "im", "ir", "il")
_SHORTEST_ROOT = 4  # So that an anion is still an ion.
_DENIED_BY_NEXT = re.compile(r"(\w+)[- ](?:alternative|free|independent|negative|less)\b|(\w{3,})less\b", re.IGNORECASE)
_DENIED_BY_PREVIOUS = frozenset(("non", "not", "un", "anti", "pseudo", "pre", "post", "without"))
_MOST_NAMESAKES = 20


@per_subject
def opposites(graph: Snapshot) -> csr_array:
    """From each class to those whose name it denies, or that deny its name, unless it is under them already."""
    return ones_where(graph.derive(asked_texts).derive(_opposed) - graph.derive(Taxonomy).up)


class _Labels:
    def __init__(self, texts: ClassTexts) -> None:
        labels = {c: texts.label(c)[:200] for c in texts.classes.tolist()}
        self.words = {c: set(words(label)) - STOP_WORDS for c, label in labels.items()}
        self.denied = {c: _denied(label) for c, label in labels.items()}
        self.having: dict[str, list[int]] = defaultdict(list)  # By word. The shortest names come first.
        self.denying: dict[str, list[int]] = defaultdict(list)
        for c in sorted(labels, key=lambda c: len(self.words[c])):
            for word in self.words[c]:
                self.having[word].append(c)
            for word in self.denied[c]:
                self.denying[word].append(c)


def _opposed(texts: ClassTexts) -> csr_array:
    own = texts.derive(_Labels)
    known = texts.known.derive(_Labels)
    pairs = [*_denials(own, known), *((affirmer, denier) for denier, affirmer in _denials(known, own))]
    first, second = np.array(pairs, np.int32).reshape(-1, 2).T
    return indicator(first, second, (texts.size, texts.size))


def _denials(deniers: _Labels, affirmers: _Labels) -> Iterator[tuple[int, int]]:
    """Pairs in which the first name has all the words of the second, and denies some."""
    for word in deniers.denying.keys() & affirmers.having.keys():
        affirming = [c for c in affirmers.having[word][:_MOST_NAMESAKES] if word not in affirmers.denied[c]]
        for denier in deniers.denying[word]:
            covered = deniers.words[denier] | deniers.denied[denier]
            yield from ((denier, c) for c in affirming if affirmers.words[c] <= covered)


def _denied(label: str) -> set[str]:
    parts = words(label)
    denied = {word for before, word in pairwise(parts) if before in _DENIED_BY_PREVIOUS}
    denied.update(words(" ".join(first or second for first, second in _DENIED_BY_NEXT.findall(label))))
    roots = (word.removeprefix(prefix) for word in parts for prefix in _PREFIXES if word.startswith(prefix))
    return denied | {root for root in roots if len(root) >= _SHORTEST_ROOT}
