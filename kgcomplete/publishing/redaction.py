"""Reasons name things by their labels, and must not go on showing text that has left the sources."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from kgcomplete.model.inference import Review
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.terms import Term, datatype_of, is_iri, local_name, text_of
from kgcomplete.model.triples import ANY, Ids
from kgcomplete.model.vocabulary import LABELS
from kgcomplete.publishing.admit import background_facts, usable_as_evidence
from kgcomplete.store.draft import Draft

WITHHELD = "The reason is withheld, since it quoted text that is no longer in the sources."

_WORD = re.compile(r"\w+")
_SENTENCE_END = re.compile(r"(?<=\.) ")
_LONGEST_NAME = 500  # A longer text is quoted only as evidence, and a guess goes with its evidence.


class NameFinder:
    """Finds any of many names in a text, as whole words."""

    def __init__(self, names: Iterable[str]) -> None:
        self._phrases = {tuple(_WORD.findall(name)) for name in names} - {()}
        self._lengths = defaultdict[str, set[int]](set)
        for phrase in self._phrases:
            self._lengths[phrase[0]].add(len(phrase))

    def occur_in(self, text: str) -> bool:
        words = _WORD.findall(text) if self._phrases else []
        for start, word in enumerate(words):
            if any(tuple(words[start : start + length]) in self._phrases for length in self._lengths.get(word, ())):
                return True
        return False


def redact(draft: Draft, graph: Snapshot) -> None:
    """Marks the scored guesses, and rewrites the reviews and reports, that quote what this draft has unloaded."""
    digests = draft.manifest.digests
    earlier = {source.digest: source for generation in draft.earlier_generations for source in generation.sources}
    gone = [source for digest, source in earlier.items() if digest not in digests]
    if not gone or not (draft.manifest.runs or draft.history):
        return
    lost = NameFinder(name for source in gone for name in _lost_names(*draft.statements(source), graph))

    # A run that still has all its sources quotes only them.
    bereft = [task for task, run in draft.manifest.runs.items() if not draft.manifest.has_sources_of(run)]
    for task, guesses in draft.guesses(bereft).items():
        quoting = np.fromiter(map(lost.occur_in, guesses.reasons), bool, len(guesses))
        if quoting.any():
            draft.save_guesses(task, replace(guesses, quotes_unloaded=guesses.quotes_unloaded | quoting))

    for task, run in draft.manifest.runs.items():
        if lost.occur_in(run.report.summary):
            # Parts of the graph are named in the last sentences.
            sentences = _SENTENCE_END.split(run.report.summary)
            while lost.occur_in(" ".join(sentences)):
                sentences.pop()
            draft.manifest.runs[task] = replace(run, report=replace(run.report, summary=" ".join(sentences)))

    for place, review in enumerate(draft.history):
        if origin := review.origin:
            evidence = graph.terms.encode(origin.evidence)
            if lost.occur_in(origin.reason) or not usable_as_evidence(graph, evidence).all():
                draft.history[place] = without_reason(review)


def without_reason(review: Review) -> Review:
    if not review.origin:
        return review
    return replace(review, origin=replace(review.origin, reason=WITHHELD, evidence=(), follows_from=None))


def _lost_names(terms: list[Term], quads: Ids, graph: Snapshot) -> Iterator[str]:
    """What a reason may have called the things of a source, and may not any more."""
    present = graph.terms.ids(terms)
    for place in np.flatnonzero(present == ANY).tolist():
        term = terms[place]
        if is_iri(term):
            yield local_name(term).replace("_", " ")
        elif term.startswith('"') and not datatype_of(term) and len(term) < _LONGEST_NAME:
            yield text_of(term)

    # A label is lost to its bearer even if something else still has that text.
    label_places = [place for place, term in enumerate(terms) if term in LABELS]
    labels = quads[np.isin(quads[:, 1], label_places), :3]
    held = graph.known.contains(present[labels]) | graph.derive(background_facts).contains(present[labels])
    for bearer, _, label in labels[~held].tolist():
        if terms[label].startswith('"'):
            text = text_of(terms[label])
            if present[bearer] == ANY or graph.label(present[bearer]) != text:
                yield text
