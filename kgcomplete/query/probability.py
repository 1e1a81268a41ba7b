"""Questions of the form `(D | C)`, as people type them. Nothing is loaded until one is asked."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING
from unicodedata import normalize

from kgcomplete.model.answer import Answer, Contradiction, Grounds, UnknownNameError
from kgcomplete.model.concepts import Concept, Conditional, conjuncts
from kgcomplete.model.errors import RequestError
from kgcomplete.model.terms import Term, local_name
from kgcomplete.model.vocabulary import NAMES, NOTHING, THING
from kgcomplete.query.names import only_one, resolve, resolve_written, shorten
from kgcomplete.store.generation import Generation

if TYPE_CHECKING:
    from kgcomplete.statistical.reasoner import Reasoner


def probability(generation: Generation, question: str) -> Answer:
    return generation.derive(reasoner).answer(" ".join(question.split()), *_question(generation, question))


def explain_probability(generation: Generation, question: str) -> Grounds:
    from kgcomplete.statistical.grounds import grounds

    found = grounds(generation.derive(reasoner).theory, *_question(generation, question))
    lower, upper = (tuple(_written(generation, c) for c in conditionals) for conditionals in found)
    return Grounds(probability(generation, question), lower, upper)


def contradictions(generation: Generation) -> list[Contradiction]:
    if not generation.conditionals:
        return []
    from kgcomplete.statistical import grounds

    return [
        Contradiction(_written(generation, concept), tuple(_written(generation, c) for c in conditionals))
        for concept, conditionals in grounds.contradictions(generation.derive(reasoner).theory)
    ]


def plot(generation: Generation, concepts: Sequence[str]) -> str:
    """An SVG picture of a few concepts as boxes. A question stands for the concepts that it joins with `and`."""
    from kgcomplete.statistical.plot import draw

    asked = (side for text in concepts for side in reversed(_question(generation, text)))
    parts = dict.fromkeys(part for side in asked for part in conjuncts(side))
    labels = {part: re.sub("<[^<>]*>", lambda iri: generation.label(iri[0]), str(part)) for part in parts}
    return draw(labels, generation.derive(reasoner).estimate)


def class_names(generation: Generation) -> dict[Term, str]:
    """The shortest way to type each class in a question."""
    from kgcomplete.reading.concepts import OUTSIDE_EL

    alike, keywords = generation.derive(_local_names), (*OUTSIDE_EL, "and", "some", "thing")

    def typed(term: Term) -> str:
        name = local_name(term)
        is_plain = name.isalnum() and name.lower() not in keywords and len(alike[name.casefold()]) == 1
        return name if is_plain else shorten(generation, term)

    return {term: typed(term) for term in sorted(generation.derive(reasoner).classes - {THING, NOTHING})}


def reasoner(generation: Generation) -> "Reasoner":
    """For `generation.derive`."""
    from kgcomplete.statistical.reasoner import Reasoner

    return Reasoner(generation.snapshot, generation.conditionals, generation.model("boxes"))


def _question(generation: Generation, text: str) -> tuple[Concept, Concept]:
    from kgcomplete.reading.concepts import parse_question, tokens_of

    question = parse_question(tokens_of(text), partial(_term, generation))
    for name, kind in generation.derive(reasoner).unknown(*question):
        raise UnknownNameError(f"{shorten(generation, name)} is not a known {kind}.")
    return question


def _term(generation: Generation, text: str) -> Term:
    """Like `resolve`, but classes come first, and names that only conditionals use are known too."""
    if len(text) > 2 and text[0] == text[-1] in "'\"":
        text = text[1:-1]
    elif text.lower() == "thing":
        return THING
    elif text[0] != '"' and (written := resolve_written(generation.prefixes, text)):
        return written
    text = normalize("NFC", text)
    found = generation.derive(_local_names).get(text.casefold(), [])
    if found := [term for term in found if local_name(term) == text] or found:
        return only_one(generation, text, found)
    try:
        return resolve(generation, text)
    except RequestError as error:
        raise UnknownNameError(str(error)) from None


def _local_names(generation: Generation) -> dict[str, list[Term]]:
    known, names = generation.derive(reasoner), defaultdict(list)
    for term in sorted((known.classes | known.roles) - {THING, NOTHING}):
        names[local_name(term).casefold()].append(term)
    return names


def _written(generation: Generation, value: Concept | Conditional) -> str:
    """As people would type it."""

    def short(iri: re.Match[str]) -> str:
        if not iri[0].startswith(NAMES, 1):
            return shorten(generation, iri[0])
        name = local_name(iri[0])
        return name if name.isalnum() else f'"{name}"' if "'" in name else f"'{name}'"

    return re.sub("<[^<>]*>", short, str(value))
