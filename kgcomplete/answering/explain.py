"""Why a triple is believed, or why not."""

from dataclasses import dataclass, replace
from pathlib import PurePath
from typing import Literal

from kgcomplete.deduction import grounds, prove, sentence
from kgcomplete.methods.tasks import task_for
from kgcomplete.model.errors import RequestError
from kgcomplete.model.inference import Inference, Review
from kgcomplete.model.proof import ASSERTED_RULE, Proof
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.terms import Triple
from kgcomplete.model.triples import ANY, TripleSet
from kgcomplete.model.wording import decided
from kgcomplete.publishing.admit import admit, why_unmentionable
from kgcomplete.store.generation import Generation
from kgcomplete.store.inferences import Filters

_MOST_LISTED = 50


@dataclass(frozen=True, slots=True)
class Contribution:
    method: str
    weight: float  # How much it adds to the log odds, over what it gives an ordinary candidate.
    reason: str | None
    evidence: tuple[Triple, ...]


@dataclass(frozen=True, slots=True, repr=False)
class Explanation:
    triple: Triple
    status: Literal["asserted", "entailed", "implied", "guessed", "refused", "not guessed"]
    summary: str
    confidence: float | None = None
    sources: tuple[str, ...] = ()  # The file names of those that assert it.
    review: Review | None = None
    proof: Proof | None = None
    guess: Inference | None = None
    contributions: tuple[Contribution, ...] = ()  # The greatest first.
    rivals: tuple[Triple, ...] = ()  # The guesses that it displaced or, if refused, that displaced it.
    consequences: tuple[Triple, ...] = ()
    text: str = ""  # All of it in words, as `explain` prints it.

    @property
    def is_direct_guess(self) -> bool:
        return self.status == "guessed" and self.guess is not None and not self.guess.follows_from

    def __repr__(self) -> str:
        return self.text or self.summary


def explain(generation: Generation, triple: Triple) -> Explanation:
    found = recorded(generation, triple)
    if not found:
        return _not_guessed(generation, triple)
    if found.is_direct_guess:
        try:
            _, contributions = _weigh(generation, triple)
            return replace(found, contributions=contributions)
        except RequestError as error:  # The stored reason needs no model.
            return replace(found, summary=f"{found.summary} ({error})")
    return found


def recorded(generation: Generation, triple: Triple) -> Explanation | None:
    """What the store says of a triple without asking the models, which take seconds to load."""
    review = generation.review_by_triple.get(triple)
    found = _known(generation, triple, review) or _considered(generation, triple, review)
    return replace(found, review=review) if found else None


def _known(generation: Generation, triple: Triple, review: Review | None) -> Explanation | None:
    graph = generation.snapshot
    ids = graph.terms.encode([triple])
    if graph.derive(_asserted).contains(ids)[0]:
        sources = tuple(PurePath(name).name for name in generation.sources_of(triple))
        summary = decided(review) if review and not sources else f"Stated in {', '.join(sources)}."
        return Explanation(triple, "asserted", summary, 1.0, sources)
    if graph.known.contains(ids)[0]:
        return Explanation(triple, "entailed", "Follows from the sources.", 1.0, proof=prove(graph, triple))
    classifies = triple[1] in (*graph.settings.type_properties, *graph.settings.hierarchy_properties)
    if classifies and not generation.inferences.get(triple):
        return _implied_by_hierarchy(graph, triple)
    return None


def _implied_by_hierarchy(graph: Snapshot, triple: Triple) -> Explanation | None:
    """Deduction does not climb a hierarchy of skos:broader or wdt:P279, since these are not declared transitive."""
    facts = grounds(graph, [triple]).get(triple)
    if not facts:
        return None
    steps = tuple(Proof(fact, ASSERTED_RULE, text=sentence(graph, fact)) for fact in sorted(facts))
    proof = Proof(triple, "hierarchy", steps, sentence(graph, triple), "what is under a class is under those above it")
    summary = "The hierarchy implies it, so it is not guessed. A query finds it by a property path."
    return Explanation(triple, "implied", summary, 1.0, proof=proof)


def _considered(generation: Generation, triple: Triple, review: Review | None) -> Explanation | None:
    table = generation.inferences
    if guess := table.get(triple):
        rivals = tuple(refusal.guess.triple for refusal in table.displaced_by(triple)[:_MOST_LISTED])
        follow = tuple(other.triple for other in table.select(Filters(follows_from=triple), limit=_MOST_LISTED))
        found = Explanation(triple, "guessed", guess.reason, guess.confidence, guess=guess)
        return replace(found, rivals=rivals, consequences=follow)
    if review and review.decision == "reject":
        return Explanation(triple, "refused", decided(review))
    if refusal := table.refusal(triple):
        return Explanation(triple, "refused", refusal.why, guess=refusal.guess, rivals=refusal.rivals)
    return None


def _not_guessed(generation: Generation, triple: Triple) -> Explanation:
    from kgcomplete.answering.predict import check_question

    try:
        graph = generation.snapshot
        if why := why_unmentionable(graph, (id for id in graph.terms.ids(triple).tolist() if id != ANY)):
            return Explanation(triple, "refused", why)
        check_question(generation, triple)
        supposed = Inference(triple, 0.5, task="", method="", reason="", evidence=(), run="")
        _, refusals = admit(graph, [supposed], generation.reviews)
        if refusals:
            return Explanation(triple, "refused", refusals[0].why)
        confidence, parts = _weigh(generation, triple)
    except RequestError as error:
        return Explanation(triple, "not guessed", str(error))
    run = generation.runs[task_for(triple[1], generation.settings)]
    lowest = run.report.figures.get("lowest", run.options.min_confidence)
    if confidence < lowest:
        why = f"Its confidence, {confidence:.2f}, is below the {lowest:g} that is stored."
    elif generation.outdated:
        why = generation.outdated
    else:
        why = "It was not among the answers that the methods proposed."
    return Explanation(triple, "not guessed", why, confidence, contributions=parts)


def _weigh(generation: Generation, triple: Triple) -> tuple[float, tuple[Contribution, ...]]:
    """The models' confidence in a triple, and what each method adds to it."""
    from kgcomplete.answering.models import trained

    predictor, graph = trained(generation, task_for(triple[1], generation.settings), [triple])
    ids = graph.unmirrored(graph.terms.encode([triple]))
    weights = predictor.contributions(predictor.candidates(graph, ids))[0].tolist()
    parts = []
    for (name, method), weight in zip(predictor.ensemble.methods.items(), weights, strict=True):
        reason = method.explain(graph, ids)[0] if weight > 0 else None
        evidence = tuple(graph.terms.decode(reason.evidence)) if reason else ()
        parts.append(Contribution(name, weight, reason.text if reason else None, evidence))
    return float(predictor.confidence(graph, ids)[0]), tuple(sorted(parts, key=lambda part: -part.weight))


def _asserted(graph: Snapshot) -> TripleSet:
    return TripleSet(graph.asserted)
