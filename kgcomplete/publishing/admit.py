"""Turns scored guesses into what may be stored: new, consistent, closed and permitted."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from kgcomplete.deduction.facts import Ids, contains, firsts
from kgcomplete.deduction.guards import Guards
from kgcomplete.deduction.phrasing import Phrasing
from kgcomplete.deduction.retraction import is_among, marked_wrong
from kgcomplete.deduction.rivalry import rivalries
from kgcomplete.deduction.supposing import Conflict, Consequences, Supposer
from kgcomplete.deduction.theory import Theory
from kgcomplete.model.inference import Inference, Refusal, Review
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.terms import Triple
from kgcomplete.model.triples import Mask, Triples, TripleSet
from kgcomplete.model.wording import listing
from kgcomplete.store.admitted import Admitted, Consequence
from kgcomplete.store.guesses import Guesses


def admit(
    graph: Snapshot, scored: Guesses | Sequence[Inference], reviews: Sequence[Review]
) -> tuple[Admitted, list[Refusal]]:
    """The guesses that may stand, with what follows from each; and why the others may not.

    A guess that has become known, or whose terms are gone, is in neither.
    """
    guesses = scored if isinstance(scored, Guesses) else Guesses.of(scored)
    rows = graph.terms.ids(guesses.terms)[guesses.rows]
    ranked = _ranked(graph, guesses, rows[guesses.starts])
    triples = rows[guesses.starts[ranked]]
    if not len(ranked):
        return Admitted(guesses, ranked, {}), []
    guards, theory = graph.derive(Guards), graph.derive(Theory.of)
    objections = {
        "The sources imply it already.": guards.theory.holds(guards.unaliased(triples)),
        "That relation links nothing to itself in the sources.": _loops(graph, triples),
    }
    standing = ~_unfounded(graph, guesses, rows, reviews)[ranked]
    refusals = [  # Their reasons would tell what was unloaded.
        Refusal(
            replace(guesses[n], reason="", evidence=()),
            "The evidence for it has left the sources, is ignored, or was marked wrong.",
        )
        for n in ranked[~standing].tolist()
    ]
    unmentionable = standing & _unmentionable(graph, triples)
    for place, triple in zip(ranked[unmentionable].tolist(), triples[unmentionable].tolist(), strict=True):
        refusals.append(Refusal(guesses[place], why_unmentionable(graph, triple) or ""))
    standing &= ~unmentionable
    for why, applies in objections.items():
        refusals += [Refusal(guesses[n], why) for n in ranked[applies & standing].tolist()]
        standing &= ~applies
    ranked, triples = ranked[standing], triples[standing]

    supposer, facts = guards.supposer(_rejected(reviews), consistent=True), guards.theory.pack(triples)
    supposed, conflicts = supposer.alone(facts)
    entailed = supposed
    if theory is not guards.theory:  # What rests on reading one property as another is not entailed.
        entailed, _ = Supposer(theory, theory.closure.rules, (), {}).alone(theory.pack(triples))
    implying_obsolete = _implying_obsolete(graph, _without(entailed, conflicts))
    refusals += [Refusal(guesses[ranked[i]], why) for i, why in implying_obsolete.items()]
    conflicts |= rivalries(supposer, facts, _without(supposed, implying_obsolete))
    refusals += _refusals(graph, guesses, ranked, triples, conflicts)
    return _admitted(graph, guesses, ranked, triples, _without(entailed, {*conflicts, *implying_obsolete})), refusals


def forbidden(graph: Snapshot, triples: Triples, reviews: Sequence[Review]) -> Mask:
    """Which triples may never be offered, however likely they are."""
    barred = _unmentionable(graph, triples) | _loops(graph, triples)
    if (rejected := _rejected(reviews)) or graph.settings.never_guess:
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
        usable[~usable] = TripleSet(graph.background).contains(others) | graph.evidence.contains(others)
    usable &= ~graph.ignored[triples].any(axis=1)
    return usable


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


def _ranked(graph: Snapshot, guesses: Guesses, triples: Triples) -> Ids:
    """The new guesses, each triple once, most confident first. The order that they came in does not matter."""
    names = sorted(set(guesses.tasks))
    places = TripleSet(triples).find(triples)
    order = np.lexsort((np.fromiter(map(names.index, guesses.tasks), int), places, -guesses.confidences))
    order = order[np.sort(np.unique(places[order], return_index=True)[1])]
    usable = (triples >= 0).all(axis=1) & (triples[:, :2] < graph.size).all(axis=1) & ~graph.known.contains(triples)
    ranked: Ids = order[usable[order]]
    return ranked


def _unfounded(graph: Snapshot, guesses: Guesses, rows: Triples, reviews: Sequence[Review]) -> Mask:
    evidence = np.delete(rows, guesses.starts, axis=0)
    citing = np.arange(len(guesses)).repeat(guesses.cited)
    unusable = ~usable_as_evidence(graph, evidence)
    if wrong := marked_wrong(reviews):
        unusable |= is_among(graph, evidence, wrong)
    return np.isin(np.arange(len(guesses)), citing[unusable])


def _without(consequences: Consequences, refused: Collection[int]) -> Consequences:
    kept = ~np.isin(consequences.guesses, list(refused))
    return Consequences(*(column[kept] for column in consequences))


def _implying_obsolete(graph: Snapshot, consequences: Consequences) -> dict[int, str]:
    """Why each guess must go that cannot be stored with all its consequences, as one names an obsolete term."""
    if not graph.obsolete.any():
        return {}
    theory, sentence = graph.derive(Theory.of), graph.derive(Phrasing).sentence
    new = theory.unpack(consequences.keys >> 1)
    named = theory.worth_stating(new)
    named[named] = graph.obsolete[new[named]].any(axis=1) & ~graph.ignored[new[named]].any(axis=1)
    owners, first = np.unique(consequences.guesses[named], return_index=True)
    advice = "which names an obsolete term. Add that term to the setting 'ignore' to leave out only such consequences"
    return {
        owner: f"It would follow that {sentence(triple)}, {advice}."
        for owner, triple in zip(owners.tolist(), new[named][first].tolist(), strict=True)
    }


def _refusals(
    graph: Snapshot, guesses: Guesses, ranked: Ids, triples: Triples, conflicts: dict[int, Conflict]
) -> list[Refusal]:
    theory, sentence = graph.derive(Guards).theory, graph.derive(Phrasing).sentence
    facts = np.unique(np.array([fact for conflict in conflicts.values() for fact in conflict.premises], np.int64))
    stated = theory.as_stated(facts)
    spoken = ~theory.silent(stated) & ~theory.trivial(stated)
    said = dict(zip(facts[spoken].tolist(), map(sentence, stated[spoken].tolist()), strict=True))
    known = set(facts[contains(theory.closure.tables, facts)].tolist())
    refusals = []
    for i, (rule, premises, rivals) in sorted(conflicts.items()):
        why = "Too much would follow from it to check."
        if rule:
            others = listing([f"the guess that {sentence(triples[rival].tolist())}" for rival in rivals])
            new = listing([said[fact] for fact in premises if fact in said and fact not in known])
            old = listing([said[fact] for fact in premises if fact in said and fact in known])
            why = f"It conflicts with {others}. " if others else ""
            why += f"It would follow that {new or 'the sources clash'}{old and ', but '}{old}: {rule.meaning}."
        refusals.append(Refusal(guesses[ranked[i]], why, tuple(graph.terms.decode(triples[list(rivals)]))))
    return refusals


def _admitted(graph: Snapshot, guesses: Guesses, ranked: Ids, triples: Triples, consequences: Consequences) -> Admitted:
    """Each fact once, credited to the most confident guess that entails it; among equals, to the strongest."""
    theory = graph.derive(Theory.of)
    strength = np.bincount(consequences.guesses, minlength=len(ranked))
    rank = np.lexsort((-strength, -guesses.confidences[ranked])).argsort()

    facts = consequences.keys >> 1
    by_fact_then_rank = np.lexsort((rank[consequences.guesses], facts))
    credited = by_fact_then_rank[firsts(facts[by_fact_then_rank])]
    new, owners = theory.unpack(facts[credited]), consequences.guesses[credited]

    kept = theory.worth_stating(new)
    kept[kept] = ~graph.ignored[new[kept]].any(axis=1)
    new, owners = new[kept], owners[kept]

    only_follows = (new != triples[owners]).any(axis=1)
    order = np.lexsort((only_follows, rank[owners]))
    new, owners = new[order], owners[order]
    return Admitted(guesses, ranked[owners], _consequences(graph, new, premises=triples[owners]))


def _consequences(graph: Snapshot, triples: Triples, premises: Triples) -> dict[int, Consequence]:
    """The rows whose triple is not its own premise."""
    sentence = cache(graph.derive(Phrasing).sentence)
    rows = np.flatnonzero((triples != premises).any(axis=1))
    reasons = (f"Follows from the guess that {sentence(tuple(premise))}." for premise in premises[rows].tolist())
    return dict(zip(rows.tolist(), map(Consequence, graph.terms.decode(triples[rows]), reasons), strict=True))
