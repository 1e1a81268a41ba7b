"""An explanation in the words that people read."""

from dataclasses import replace
from pathlib import PurePath

from kgcomplete.answering.explain import Explanation, explain
from kgcomplete.api.terms import as_held, in_words
from kgcomplete.model.terms import Triple
from kgcomplete.model.wording import cell
from kgcomplete.store.generation import Generation


def explanation(generation: Generation, triple: Triple) -> Explanation:
    found = explain(generation, as_held(generation, triple))
    return replace(found, text="\n".join(map(cell, _lines(generation, found))))


def _lines(generation: Generation, found: Explanation) -> list[str]:
    def line(triple: Triple, indent: int = 2) -> str:
        text = in_words(generation, triple)
        return " " * indent + (text if len(text) < 300 else text[:300] + "…")

    rating = f", confidence {found.confidence:.2f}" if found.status == "guessed" else ""
    lines = [f"{line(found.triple, 0)}: {found.status}{rating}", found.summary]
    if found.proof:
        tree = found.proof.tree(lambda triple: [PurePath(name).name for name in generation.sources_of(triple)])
        lines += ["", *tree.split("\n")]
    if found.contributions:
        lines += ["", "What each method adds to the log odds:"]
    for part in found.contributions:
        lines += [f"  {part.weight:+.2f} {part.method:<11} {part.reason or ''}".rstrip()]
        lines += [line(triple, 22) for triple in part.evidence]
    premise = found.guess.follows_from if found.guess else None
    related = {
        "It follows from the guess:": (premise,) if premise else (),
        "It displaced:" if found.status == "guessed" else "It was displaced by:": found.rivals,
        "From it follow:": found.consequences,
    }
    for title, triples in related.items():
        if triples:
            lines += ["", title, *map(line, triples)]
    return lines
