"""What a form for probability questions offers: names that can be typed, and examples."""

from itertools import pairwise

from kgcomplete.model.terms import Term
from kgcomplete.model.vocabulary import NOTHING, THING
from kgcomplete.store.generation import Generation

_MOST_NAMES = 1000
_EXAMPLES = 3


def class_names(generation: Generation) -> list[str]:
    """Of the largest classes, in alphabetical order."""
    return generation.derive(_class_names)


def example_questions(generation: Generation) -> list[tuple[str, str]]:
    """Pairs of target and condition: two that conditionals speak of, and large classes with their parents."""
    return generation.derive(_example_questions)


def _class_names(generation: Generation) -> list[str]:
    from kgcomplete.query.concepts import friendly_name, signature

    graph = generation.snapshot

    def size(name: Term) -> float:
        return float(graph.class_sizes[graph.terms.id(name)]) if name in graph.terms else 0

    classes = sorted(generation.derive(signature).classes - {THING, NOTHING})
    largest = sorted(classes, key=size, reverse=True)[:_MOST_NAMES]
    return sorted((friendly_name(generation, name) for name in largest), key=str.casefold)


def _example_questions(generation: Generation) -> list[tuple[str, str]]:
    from kgcomplete.query.concepts import friendly_name

    graph = generation.snapshot
    stated = list(dict.fromkeys(c.target for c in generation.conditionals if isinstance(c.target, str)))
    pairs = list(pairwise(stated[:2]))
    children, parents = graph.parents.nonzero()
    for edge in (-graph.class_sizes[children]).argsort(kind="stable")[:_EXAMPLES]:
        if graph.class_sizes[children[edge]]:
            pairs.append((graph.terms[children[edge]], graph.terms[parents[edge]]))
    return [(friendly_name(generation, target), friendly_name(generation, given)) for target, given in pairs]
