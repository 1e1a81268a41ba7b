"""Turns scored guesses into what may be stored: new, consistent, closed and permitted."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np

from kgcomplete.deduction.facts import Ids, contains
from kgcomplete.deduction.guards import Guards
from kgcomplete.deduction.phrasing import Phrasing
from kgcomplete.deduction.retraction import is_among, marked_wrong
from kgcomplete.deduction.rivalry import rivalries
from kgcomplete.deduction.supposing import Conflict, Consequences, Supposer
from kgcomplete.deduction.theory import Theory
from kgcomplete.model.inference import Inference, Refusal, Review
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.terms import Triple
from kgcomplete.model.triples import ANY, Mask, Triples, TripleSet, firsts
from kgcomplete.model.wording import listing
from kgcomplete.store.admitted import Admitted, Consequence
from kgcomplete.store.guesses import Guesses


class _Contenders(NamedTuple):
    """The guesses that are still in the running, the most confident first. Conflicts name them by their place here."""

    scored: Guesses
    places: Ids  # In `scored`.
    triples: Triples

    def guess(self, number: int) -> Inference:
        return self.scored[self.places.item(number)]

    def where(self, chosen: Mask) -> "_Contenders":
        return _Contenders(self.scored, self.places[chosen], self.triples[chosen])


def admit(
    graph: Snapshot, scored: Guesses | Sequence[Inference], reviews: Sequence[Review]
) -> tuple[Admitted, list[Refusal]]:
    """The guesses that may stand, with what follows from each; and why the others may not.

    A guess that has become known, or whose terms are gone, is in neither.
    """
    guesses = scored if isinstance(scored, Guesses) else Guesses.of(scored)
    rows = graph.terms.ids(guesses.terms)[guesses.rows]
    contenders = _ranked(graph, guesses, rows[guesses.starts])
    if not len(contenders.places):
        return Admitted(guesses, contenders.places, {}), []

    # 1. Refuse what can be told without reasoning.
    is_unfounded = _unfounded(graph, guesses, rows, reviews)[contenders.places]
    contenders, refusals = _screened(graph, contenders, is_unfounded)

    # 2. Suppose each guess alone.
    guards = graph.derive(Guards)
    supposer = guards.supposer(_rejected(reviews), consistent=True)
    facts = guards.theory.pack(contenders.triples)
    supposed, conflicts = supposer.alone(facts)
    entailed = supposed
    theory = graph.derive(Theory.of)
    if theory is not guards.theory:  # What rests on reading one property as another is not entailed.
        entailed, _ = Supposer(theory, theory.closure.rules, (), {}).alone(theory.pack(contenders.triples))
    implying_obsolete = _implying_obsolete(graph, entailed.without(conflicts))
    refusals += [Refusal(contenders.guess(number), why) for number, why in implying_obsolete.items()]

    # 3. Suppose the rest together.
    conflicts |= rivalries(supposer, facts, supposed.without(implying_obsolete))
    refusals += _explained(graph, contenders, conflicts)
    return _admitted(graph, contenders, entailed.without({*conflicts, *implying_obsolete})), refusals


def forbidden(graph: Snapshot, triples: Triples, reviews: Sequence[Review]) -> Mask:
    """Which triples may never be offered, however likely they are."""
    barred = _unmentionable(graph, triples) | _loops(graph, triples)
    rejected = _rejected(reviews)
    if rejected or graph.settings.never_guess:
        guards = graph.derive(Guards)
        _, conflicts = guards.supposer(rejected, consistent=False).alone(guards.theory.pack(triples))
        barred[list(conflicts)] = True
    return barred


def why_unmentionable(graph: Snapshot, terms: Iterable[int]) -> str | None:
    """Names the first term that no guess may mention."""
    for term in terms:
        if graph.obsolete[term]:
            return f"{graph.label(term)} is obsolete."
        if graph.ignored[term]:
            return f"{graph.label(term)} is covered by the setting 'ignore'."
    return None


def usable_as_evidence(graph: Snapshot, triples: Triples) -> Mask:
    """Which triples are known or in the background, and are not ignored."""
    usable = graph.known.contains(triples)
    if not usable.all():
        others = triples[~usable]
        usable[~usable] = graph.derive(background_facts).contains(others) | graph.evidence.contains(others)
    usable &= ~graph.ignored[triples].any(axis=1)
    return usable


def background_facts(graph: Snapshot) -> TripleSet:
    return TripleSet(graph.background)


def _rejected(reviews: Sequence[Review]) -> list[Triple]:
    """A wrong fact must not come back as a guess once it has left the sources."""
    return [review.triple for review in reviews if review.decision in ("reject", "wrong")]


def _unmentionable(graph: Snapshot, triples: Triples) -> Mask:
    s, p, o = (graph.obsolete | graph.ignored)[triples.T]
    unmentionable: Mask = s | p | o
    return unmentionable


def _loops(graph: Snapshot, triples: Triples) -> Mask:
    loops: Mask = (triples[:, 0] == triples[:, 2]) & ~graph.derive(Guards).looping[triples[:, 1]]
    return loops


def _ranked(graph: Snapshot, guesses: Guesses, triples: Triples) -> _Contenders:
    """The new guesses, each triple once. Ties go by triple and task, so the order that they came in does not matter."""
    task_names = sorted(set(guesses.tasks))
    task_numbers = np.fromiter(map(task_names.index, guesses.tasks), int)
    triple_numbers = TripleSet(triples).find(triples)
    order = np.lexsort((task_numbers, triple_numbers, -guesses.confidences))
    _, first_of_each_triple = np.unique(triple_numbers[order], return_index=True)
    order = order[np.sort(first_of_each_triple)]

    has_its_terms = (triples != ANY).all(axis=1)
    is_rdf = (triples[:, :2] < graph.size).all(axis=1)
    is_new = has_its_terms & is_rdf & ~graph.known.contains(triples)
    places = order[is_new[order]]
    return _Contenders(guesses, places, triples[places])


def _screened(graph: Snapshot, contenders: _Contenders, is_unfounded: Mask) -> tuple[_Contenders, list[Refusal]]:
    """Those that pass, and the first objection to each of the others."""
    refusals = []
    for number in np.flatnonzero(is_unfounded).tolist():
        guess = replace(contenders.guess(number), reason="", evidence=())  # They would tell what was unloaded.
        refusals.append(Refusal(guess, "The evidence for it has left the sources, is ignored, or was marked wrong."))
    passing = ~is_unfounded

    triples = contenders.triples
    is_unmentionable = _unmentionable(graph, triples)
    for number in np.flatnonzero(passing & is_unmentionable).tolist():
        refusals.append(Refusal(contenders.guess(number), why_unmentionable(graph, triples[number].tolist()) or ""))
    passing &= ~is_unmentionable

    guards = graph.derive(Guards)
    objections = {
        "The sources imply it already.": guards.theory.holds(guards.unaliased(triples)),
        "That relation links nothing to itself in the sources.": _loops(graph, triples),
    }
    for why, applies in objections.items():
        refusals += [Refusal(contenders.guess(number), why) for number in np.flatnonzero(passing & applies).tolist()]
        passing &= ~applies
    return contenders.where(passing), refusals


def _unfounded(graph: Snapshot, guesses: Guesses, rows: Triples, reviews: Sequence[Review]) -> Mask:
    """Which guesses cite something that is no evidence any more. `rows` are `guesses.rows` in the graph's ids."""
    evidence = np.delete(rows, guesses.starts, axis=0)
    citing = np.arange(len(guesses)).repeat(guesses.cited)
    unusable = ~usable_as_evidence(graph, evidence)
    if wrong := marked_wrong(reviews):
        unusable |= is_among(graph, evidence, wrong)
    return np.isin(np.arange(len(guesses)), citing[unusable])


def _implying_obsolete(graph: Snapshot, consequences: Consequences) -> dict[int, str]:
    """Why each guess must go that cannot be stored with all its consequences, as one names an obsolete term."""
    if not graph.obsolete.any():
        return {}
    theory = graph.derive(Theory.of)
    new = theory.unpack(consequences.facts)
    rows = np.flatnonzero(_storable(graph, new))
    rows = rows[graph.obsolete[new[rows]].any(axis=1)]
    owners, first = np.unique(consequences.guesses[rows], return_index=True)
    sentence = graph.derive(Phrasing).sentence
    advice = "which names an obsolete term. Add that term to the setting 'ignore' to leave out only such consequences"
    return {
        owner: f"It would follow that {sentence(triple)}, {advice}."
        for owner, triple in zip(owners.tolist(), new[rows[first]].tolist(), strict=True)
    }


def _storable(graph: Snapshot, triples: Triples) -> Mask:
    """Which consequences are worth stating and not ignored."""
    storable = graph.derive(Theory.of).worth_stating(triples)
    storable[storable] = ~graph.ignored[triples[storable]].any(axis=1)  # The others may hold ids of no term.
    return storable


def _explained(graph: Snapshot, contenders: _Contenders, conflicts: dict[int, Conflict]) -> list[Refusal]:
    theory = graph.derive(Guards).theory
    sentence = graph.derive(Phrasing).sentence
    facts = np.unique(np.array([fact for conflict in conflicts.values() for fact in conflict.premises], np.int64))
    stated = theory.as_stated(facts)
    is_told = ~theory.silent(stated) & ~theory.trivial(stated)
    sentences = dict(zip(facts[is_told].tolist(), map(sentence, stated[is_told].tolist()), strict=True))
    known = set(facts[contains(theory.closure.tables, facts)].tolist())

    refusals = []
    for number, (rule, premises, rivals) in sorted(conflicts.items()):
        rival_triples = contenders.triples[list(rivals)]
        why = "Too much would follow from it to check."
        if rule:
            told = [fact for fact in premises if fact in sentences]
            why = _conflict_in_words(
                rivals=[sentence(triple) for triple in rival_triples.tolist()],
                following=[sentences[fact] for fact in told if fact not in known],
                known=[sentences[fact] for fact in told if fact in known],
                broken_rule=rule.meaning,
            )
        refusals.append(Refusal(contenders.guess(number), why, tuple(graph.terms.decode(rival_triples))))
    return refusals


def _conflict_in_words(rivals: list[str], following: list[str], known: list[str], broken_rule: str) -> str:
    text = f"It would follow that {listing(following) or 'the sources clash'}"
    if known:
        text += f", but {listing(known)}"
    if rivals:
        text = f"It conflicts with {listing(f'the guess that {rival}' for rival in rivals)}. {text}"
    return f"{text}: {broken_rule}."


def _admitted(graph: Snapshot, contenders: _Contenders, consequences: Consequences) -> Admitted:
    """Each fact once, credited to the most confident guess that entails it; among equals, to the one that says most."""
    scored, places, triples = contenders
    consequence_counts = np.bincount(consequences.guesses, minlength=len(places))
    rank = np.lexsort((-consequence_counts, -scored.confidences[places])).argsort()

    facts = consequences.facts
    by_fact_then_rank = np.lexsort((rank[consequences.guesses], facts))
    credited = by_fact_then_rank[firsts(facts[by_fact_then_rank])]
    new = graph.derive(Theory.of).unpack(facts[credited])
    kept = _storable(graph, new)
    new, owners = new[kept], consequences.guesses[credited][kept]

    only_follows = (new != triples[owners]).any(axis=1)
    order = np.lexsort((only_follows, rank[owners]))  # Each guess, and then its consequences.
    new, owners = new[order], owners[order]
    return Admitted(scored, places[owners], _consequences(graph, new, premises=triples[owners]))


def _consequences(graph: Snapshot, triples: Triples, premises: Triples) -> dict[int, Consequence]:
    """The rows whose triple is not its own premise."""
    sentence = cache(graph.derive(Phrasing).sentence)
    rows = np.flatnonzero((triples != premises).any(axis=1))
    reasons = (f"Follows from the guess that {sentence(tuple(premise))}." for premise in premises[rows].tolist())
    return dict(zip(rows.tolist(), map(Consequence, graph.terms.decode(triples[rows]), reasons), strict=True))
