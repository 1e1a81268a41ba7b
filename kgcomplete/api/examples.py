"""Example queries, made from the graph in the store."""

from functools import partial

import pyoxigraph as ox

from kgcomplete.api.preview import Inspection, in_sparql
from kgcomplete.demo.examples import Example, examples, parse_example
from kgcomplete.model.inference import Inference
from kgcomplete.model.terms import Term
from kgcomplete.model.view import PLAUSIBLE, View
from kgcomplete.model.vocabulary import TYPE
from kgcomplete.store.generation import Generation
from kgcomplete.store.inferences import Filters

_PROPERTIES = """\
# The properties in use
SELECT ?property (COUNT(*) AS ?facts) { ?subject ?property ?object }
GROUP BY ?property ORDER BY DESC(?facts) LIMIT 20"""

_LARGEST_CLASSES = """\
# The largest classes
SELECT ?class (COUNT(*) AS ?members) {{ ?thing {predicate} ?class }}
GROUP BY ?class ORDER BY DESC(?members) LIMIT 20"""

_KNOWN = """\
# What is known of {name}
# By default a query sees what the sources say and what follows from that, and no guess.
SELECT ?property ?value {{ {subject} ?property ?value }}"""

#: Each is filled in with one guess, so that it has a row to mark.
_WITH_GUESSES = (
    """\
# {name}, with the guesses
# The query does not change. Rows that would not be there without guesses are marked.
# Ask with: plausible={threshold}
SELECT ?property ?value {{ {subject} ?property ?value }}""",
    """\
# Ranking by confidence
# kgc:confidence is 1 for what is asserted or entailed, and below 1 for a guess.
# Ask with: plausible={threshold}
SELECT ?thing ?confidence {{
  ?thing {predicate} {object}
  BIND(kgc:confidence(?thing, {predicate}, {object}) AS ?confidence)
}} ORDER BY (?confidence = 1) DESC(?confidence)""",
    """\
# Counting with guesses
# A lower threshold finds more, and more of it is wrong.
# Ask with: plausible={threshold}
SELECT ?value (COUNT(*) AS ?things) {{ ?thing {predicate} ?value }}
GROUP BY ?value ORDER BY DESC(?things) LIMIT 20""",
    """\
# Only the guesses
# The graph kgc:inferred holds every stored guess, however weak.
SELECT ?thing ?value {{ GRAPH kgc:inferred {{ ?thing {predicate} ?value }} }}""",
    """\
# Why, and by which method
SELECT ?property ?value ?confidence ?method ?reason {{
  GRAPH kgc:provenance {{
    ?guess rdf:subject {subject} ; rdf:predicate ?property ; rdf:object ?value ;
      kgc:confidence ?confidence ; kgc:method ?method ; kgc:reason ?reason
  }}
}} ORDER BY DESC(?confidence)""",
)


def example_queries(generation: Generation) -> list[Example]:
    return generation.derive(_example_queries)


def _example_queries(generation: Generation) -> list[Example]:
    """The bundled ones are richer, and serve a graph that has all their names."""
    bundled = [example for example in examples() if not example.federated]
    if not any(Inspection(generation, example.text, View()).unknown_names() for example in bundled):
        return bundled
    return [parse_example("", text) for text in _made_from(generation)]


def _made_from(generation: Generation) -> list[str]:
    spell = partial(in_sparql, generation)
    texts = [_PROPERTIES]
    typed = {each: _first_subject(generation, each) for each in generation.settings.type_properties}
    predicate = next((each for each, subject in typed.items() if subject), TYPE)
    if typed.get(predicate):
        texts.insert(0, _LARGEST_CLASSES.format(predicate=spell(predicate)))
    guess = _surest(generation)
    subject = guess.triple[0] if guess else typed.get(predicate)
    if not subject:
        return texts
    about = {"name": " ".join(generation.label(subject).split())[:60], "subject": spell(subject)}
    texts.append(_KNOWN.format(**about))
    if guess:
        about |= {"predicate": spell(guess.triple[1]), "object": spell(guess.triple[2])}
        texts += [text.format(**about, threshold=min(guess.confidence, PLAUSIBLE)) for text in _WITH_GUESSES]
    return texts


def _surest(generation: Generation) -> Inference | None:
    """If it can be, one about something of which facts are known too."""
    guesses = list(generation.inferences.select(Filters(direct=True), limit=50, evidence=False))
    for guess in guesses:
        subject = ox.NamedNode(guess.triple[0][1:-1])
        if any(generation.database.quads_for_pattern(subject, None, None, ox.DefaultGraph())):
            return guess
    return next(iter(guesses), None)


def _first_subject(generation: Generation, predicate: Term) -> Term | None:
    quads = generation.database.quads_for_pattern(None, ox.NamedNode(predicate[1:-1]), None, ox.DefaultGraph())
    return next((str(quad.subject) for quad in quads if isinstance(quad.subject, ox.NamedNode)), None)
