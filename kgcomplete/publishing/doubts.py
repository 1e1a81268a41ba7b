"""The doubts that stand in a generation: those of its runs, by the present facts and reviews, and its clashes."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import compress
from typing import Self

import numpy as np

from kgcomplete.deduction import sentence
from kgcomplete.deduction.blame import Clash, blamed
from kgcomplete.deduction.retraction import is_among, marked_wrong
from kgcomplete.methods.tasks import task_for
from kgcomplete.model.doubt import WORTH_RAISING, Doubt
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.terms import Term, Triple
from kgcomplete.model.triples import ANY, Floats, Mask, Triples, TripleSet
from kgcomplete.model.vocabulary import NOTHING
from kgcomplete.model.wording import listing
from kgcomplete.publishing.admit import forbidden, usable_as_evidence
from kgcomplete.publishing.redaction import WITHHELD, NameFinder
from kgcomplete.store.doubts import Examined
from kgcomplete.store.generation import Generation

# The chance of being wrong that a clashing fact starts from: if no run examined it, and at the least.
_UNEXAMINED, _LEAST = 0.01, 0.001
_MOST_BLAME = 0.9  # The shares rest on small chances that are rough, and an axiom may be too strict.
_MOST_QUOTED = 4
_CLEARLY_LIKELIER = 1.5
_OUTDATED = "Its evidence has left the sources or was marked wrong. Run 'kgcomplete complete' to examine it again."


@dataclass(frozen=True, eq=False)
class Doubts:
    """Get it with `generation.derive(Doubts.of)`."""

    graph: Snapshot
    examined: TripleSet
    chances: Floats  # By the rows of `examined`.
    raised: dict[Triple, Doubt]  # The most doubtful first.

    @classmethod
    def of(cls, generation: Generation) -> Self:
        graph = generation.snapshot
        runs = [Examined.load(generation, task) for task in generation.runs]
        facts = np.concatenate([graph.asserted[:0], *(graph.terms.ids(run.terms)[run.facts] for run in runs)])
        chances = np.concatenate([np.zeros(0, np.float32), *(run.chances for run in runs)])
        is_open = _is_open(generation, facts)
        examined = TripleSet(facts[is_open])
        by_row = np.zeros(len(examined), np.float32)
        by_row[examined.find(facts[is_open])] = chances[is_open]

        standing = [_unless_only_vague(generation, doubt) for run in runs for doubt in _standing(generation, run)]
        by_row[examined.find(graph.terms.encode(doubt.triple for doubt in standing))] = [d.doubt for d in standing]
        learned = {doubt.triple: doubt for doubt in standing if doubt.doubt >= WORTH_RAISING}
        doubts = cls(graph, examined, by_row, learned)
        raised = learned | {doubt.triple: doubt for doubt in doubts._from_clashes(generation)}
        in_order = sorted(raised.values(), key=lambda doubt: -doubt.doubt)
        return replace(doubts, raised={doubt.triple: doubt for doubt in in_order})

    def chance(self, triple: Triple) -> float | None:
        """That an asserted triple is wrong. None if it was not examined, or was reviewed."""
        if doubt := self.raised.get(triple):
            return doubt.doubt
        chance = self._learned(triple, unexamined=-1)
        return None if chance < 0 else round(chance, 2)

    def _learned(self, triple: Triple, unexamined: float) -> float:
        row = self.examined.find(self.graph.terms.encode([triple]))[0]
        return float(self.chances[row]) if row >= 0 else unexamined

    def _from_clashes(self, generation: Generation) -> Iterator[Doubt]:
        """Each fact goes by the clash in which it takes most blame."""
        graph = self.graph
        if not generation.manifest.may_clash and not (graph.entailed[:, 2] == graph.terms.id(NOTHING)).any():
            return
        reviewed = {review.triple for review in generation.reviews}

        def suspicion(fact: Triple) -> float:
            chance = max(self._learned(fact, _UNEXAMINED), _LEAST)
            return 0 if fact in reviewed else chance / (1 - chance)

        worst: dict[Triple, Clash] = {}
        for clash in blamed(graph, suspicion, marked_wrong(generation.reviews)):
            for fact, blame in clash.blame.items():
                if fact not in worst or blame > worst[fact].blame[fact]:
                    worst[fact] = clash
        for fact, clash in worst.items():
            chance = round(min(clash.blame[fact], _MOST_BLAME), 2)
            if chance >= WORTH_RAISING:
                others = tuple(other for other in clash.blame if other != fact)
                task = task_for(fact[1], graph.settings)
                doubt = Doubt(fact, chance, task, _in_words(graph, clash, fact), evidence=others)
                yield _together(doubt, self.raised[fact]) if fact in self.raised else doubt


def _is_open(generation: Generation, facts: Triples) -> Mask:
    """Which facts are still asserted, and not reviewed."""
    graph = generation.snapshot
    is_open = TripleSet(graph.asserted).contains(facts)
    is_open[is_open] = ~is_among(graph, facts[is_open], (review.triple for review in generation.reviews))
    return is_open


def _standing(generation: Generation, run: Examined) -> Iterator[Doubt]:
    """A reason goes with its evidence and with the labels that it uses, and a better answer once it is refused."""
    graph, doubts = generation.snapshot, run.raised
    if not doubts:
        return
    is_open = _is_open(generation, graph.terms.encode(doubt.triple for doubt in doubts))
    cited = list({fact for doubt in doubts for fact in doubt.evidence})
    ids = graph.terms.encode(cited)
    is_usable = usable_as_evidence(graph, ids)
    is_usable[is_usable] = ~is_among(graph, ids[is_usable], marked_wrong(generation.reviews))
    unusable = set(compress(cited, ~is_usable))
    lost_labels = NameFinder(label for term, label in run.labels.items() if _label(graph, term) != label)
    refused = _refused_answers(generation, run)

    for doubt in compress(doubts, is_open):
        if doubt.triple in refused:
            doubt = replace(doubt, instead=None)
        if not unusable.isdisjoint(doubt.evidence):
            doubt = replace(doubt, reason=_OUTDATED, evidence=())
        elif lost_labels.occur_in(doubt.reason):
            doubt = replace(doubt, reason=WITHHELD, evidence=())
        yield doubt


def _unless_only_vague(generation: Generation, doubt: Doubt) -> Doubt:
    """Where the better class is guessed to be under the stated one, the hierarchy has a gap and the fact is true."""
    if doubt.task == "links" or not doubt.instead:
        return doubt
    under = ((doubt.instead, each, doubt.triple[2]) for each in generation.settings.hierarchy_properties)
    confidence = max((guess.confidence for guess in map(generation.inferences.get, under) if guess), default=0)
    return replace(doubt, doubt=round(doubt.doubt * (1 - confidence), 2))


def _label(graph: Snapshot, term: Term) -> str | None:
    return graph.label(graph.terms.id(term)) if term in graph.terms else None


def _refused_answers(generation: Generation, run: Examined) -> set[Triple]:
    """The doubted facts whose better answer has left the graph, or may not be offered."""
    graph = generation.snapshot
    answered = [doubt for doubt in run.raised if doubt.instead]
    answers = graph.terms.encode((*doubt.triple[:2], doubt.instead or "") for doubt in answered)
    is_refused = (answers == ANY).any(axis=1)
    is_refused[~is_refused] = forbidden(graph, answers[~is_refused], generation.reviews)
    return {doubt.triple for doubt in compress(answered, is_refused)}


def _in_words(graph: Snapshot, clash: Clash, fact: Triple) -> str:
    rivals = [other for other in clash.blame if other != fact]
    others = [*rivals, *clash.unnamed]
    if not others:
        return f"{clash.text}."
    quoted = [f"'{sentence(graph, other)}'" for other in others[:_MOST_QUOTED]]
    if len(others) > _MOST_QUOTED:
        quoted.append(f"{len(others) - _MOST_QUOTED:,} more")
    rival = "The first of these" if others[1:] else "That"
    if not rivals or clash.blame[fact] > _CLEARLY_LIKELIER * clash.blame[rivals[0]]:
        verdict = "It is the likeliest at fault."
    elif clash.blame[rivals[0]] > _CLEARLY_LIKELIER * clash.blame[fact]:
        verdict = f"{rival} is likelier at fault."
    else:
        verdict = f"{rival} is about as likely at fault."
    return f"{clash.text}: it conflicts with {listing(quoted)}. {verdict}"


def _together(clashing: Doubt, learned: Doubt) -> Doubt:
    return replace(
        clashing,
        doubt=max(clashing.doubt, learned.doubt),
        reason=f"{clashing.reason} {learned.reason}",
        instead=learned.instead,
        evidence=clashing.evidence + learned.evidence,
    )
