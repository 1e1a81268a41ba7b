"""A class belongs where the classes that are named and described like it are."""

from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array, diags_array, hstack

from kgcomplete.methods.base import Reason, Signals
from kgcomplete.methods.dissent import dissent
from kgcomplete.methods.subclasses.placing import Placing, best_under
from kgcomplete.methods.subclasses.taxonomy import Taxonomy
from kgcomplete.methods.subclasses.texts import ClassTexts, tf_idf
from kgcomplete.model.matrices import (
    at_least,
    entries,
    highest,
    in_blocks,
    mean_rows,
    ones_where,
    overlap,
    products,
    row_of,
    scale_columns,
    scale_rows,
    strongest,
    unit_rows,
)
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.triples import Floats, Ids, Triples
from kgcomplete.model.wording import listing

_NEIGHBOURS = 30
_QUOTED_NEIGHBOURS = 10
_OPENING_WORDS = 14
_SEARCH_EFFORT = 5_000_000  # Classes × the holders of one word that are looked at. It keeps the search linear.


class Resemblance(Placing):
    def affinity(self, graph: Snapshot) -> csr_array:
        """The share of a class's nearest neighbours that lie at or under each other class."""
        return (mean_rows(graph.derive(_nearest_placed).power(2)) @ graph.derive(Taxonomy).up).sorted_indices()

    def signals(self, graph: Snapshot, lower: Ids, upper: Ids) -> Signals:
        texts, taxonomy = graph.derive(ClassTexts), graph.derive(Taxonomy)
        vectors = texts.derive(_vectors)
        cues = texts.derive(_cues)
        neighbours = texts.derive(nearest_classes)
        votes, sums = graph.derive(self.affinity), graph.derive(_child_sums)
        to_children = overlap(vectors, lower, sums, upper)
        cues_of_children = products(cues * vectors, lower, graph.derive(_held_by_children), upper)
        like_siblings, like_parent = graph.derive(_fit_in_place)
        return {
            "likeness to the centre of its children": to_children
            / np.sqrt(sums.power(2).sum(axis=1)).clip(min=1)[upper],
            "mean likeness to its children": to_children / taxonomy.child_counts[upper].clip(min=1),
            "neighbours at or under it": entries(votes, lower, upper),
            **{name: entries(tally, lower, upper) for name, tally in graph.derive(_further_votes).items()},
            "nearest placed class": highest(graph.derive(_nearest_placed))[lower],
            "nearest class at or under it": highest(products(neighbours, lower, taxonomy.down, upper)),
            "nearest child": highest(products(neighbours, lower, taxonomy.children, upper)),
            "likeness to it": overlap(vectors, lower, vectors, upper),
            "best cue at or under it": highest(products(cues, lower, graph.derive(_held_below), upper)),
            "cues of its children": cues_of_children.power(2).sum(axis=1),
            "neighbours under a present parent": highest(products(taxonomy.parents, lower, votes, lower)),
            "likeness to present siblings": like_siblings[lower],
            "likeness to a present parent": like_parent[lower],
        }

    def reason(self, graph: Snapshot, lower: int, upper: int) -> Reason | None:
        texts, taxonomy = graph.derive(ClassTexts), graph.derive(Taxonomy)
        alike, common = _sharing_words(graph, lower, upper)
        if not alike:
            return None
        quoted = listing(f"'{word}'" for word in common)
        others = listing(map(graph.label, alike))
        under = "" if upper in alike else f", which {'are' if alike[1:] else 'is'} under {graph.label(upper)}"
        sources = [used[word] for used in map(texts.used_by, (lower, *alike)) for word in common]
        evidence = [source for source in sources if source]
        evidence += [step for other in alike for step in taxonomy.path(other, upper)]
        nearest = row_of(strongest(graph.derive(_nearest_placed)[[lower]], _QUOTED_NEIGHBOURS), 0)
        agreeing = int(taxonomy.up[nearest][:, [upper]].sum())
        text = f"It is described like {others}{under}: they share {quoted}."
        if len(nearest) > 1:
            text += f" Of the {len(nearest)} classes most like it, {agreeing} {'is' if agreeing == 1 else 'are'} there."
        return Reason(text, tuple(dict.fromkeys(evidence)), agreeing / max(len(nearest), 1))

    def objections(self, graph: Snapshot, facts: Triples) -> list[Reason | None]:
        return dissent(graph, facts, graph.derive(_nearest_placed), of_classes=True)


def _sharing_words(graph: Snapshot, lower: int, upper: int) -> tuple[list[int], list[str]]:
    """A few classes at or under `upper` that are like `lower`, and a few words that they all use."""
    texts = graph.derive(ClassTexts)
    # The name of a class that it is already under says nothing about where else it belongs.
    ancestors = row_of(graph.derive(Taxonomy).ancestors, lower).tolist()
    names = [name for above in ancestors for name in texts.names.get(above, ())]
    uninformative = texts.commonplace.union(*names)
    common = [word for word in texts.used_by(lower) if word not in uninformative]
    alike = []
    for other in best_under(graph, texts.derive(nearest_classes), lower, upper)[:3]:
        used = texts.used_by(other)
        if still_common := [word for word in common if word in used]:
            common = still_common
            alike.append(other)
    return alike, common[:3]


def _vectors(texts: ClassTexts) -> csr_array:
    stems = texts.vectors(texts.name) + texts.vectors(texts.text) + 0.5 * texts.vectors(texts.head)
    openings = {t[0]: pairwise(["^", *text[:_OPENING_WORDS]]) for t, text in reversed(texts.definitions.items())}
    parts = [unit_rows(stems), 0.5 * texts.spelling, 0.4 * tf_idf(texts.size, openings)]
    return unit_rows(hstack(parts, format="csr"))


def nearest_classes(texts: ClassTexts) -> csr_array:
    """The cosine of each class to those whose texts are most like its own."""
    vectors = texts.derive(_vectors)
    holders = strongest(vectors.T.tocsr(), max(_SEARCH_EFFORT // (len(texts.classes) + 1), 50))
    nearest = in_blocks(lambda block: strongest(block @ holders, _NEIGHBOURS + 1), vectors, 1000)
    nearest.data[nearest.indices == nearest.tocoo().row] = 0
    nearest.eliminate_zeros()
    return nearest.sorted_indices()


def _nearest_placed(graph: Snapshot) -> csr_array:
    has_parent = np.diff(graph.derive(Taxonomy).parents.indptr) > 0
    return at_least(scale_columns(graph.derive(ClassTexts).derive(nearest_classes), has_parent), 1e-9)


def _further_votes(graph: Snapshot) -> dict[str, csr_array]:
    """Similar classes, and those with the same head noun, vote for their ancestors and for their parents."""
    taxonomy = graph.derive(Taxonomy)
    nearest = graph.derive(_nearest_placed)
    heads = graph.derive(ClassTexts).head
    has_parent = np.diff(taxonomy.parents.indptr) > 0
    namesakes = heads @ strongest(scale_columns(heads.T.tocsr(), has_parent), _NEIGHBOURS)
    namesakes = ones_where(namesakes - diags_array(namesakes.diagonal()))
    namesakes = scale_rows(namesakes, 1 / (namesakes.sum(axis=1) + 1))
    voters = {"nearest": mean_rows(nearest.power(6)), "near": mean_rows(nearest.power(3)), "same head": namesakes}
    tallies = {}
    for name, weights in voters.items():
        tallies[f"{name}, under it"] = (weights @ taxonomy.ancestors).sorted_indices()
        tallies[f"{name}, just under it"] = (weights @ taxonomy.parents).sorted_indices()
    return tallies


def _cues(texts: ClassTexts) -> csr_array:
    """The features that several classes have, each weighted by one over their number."""
    held = ones_where(texts.derive(_vectors))
    holders = held.sum(axis=0)
    return at_least(scale_columns(held, (holders > 1) / (holders + 1)), 1e-9)


def _held_below(graph: Snapshot) -> csr_array:
    return (graph.derive(Taxonomy).down @ graph.derive(ClassTexts).derive(_cues).sign()).sorted_indices()


def _held_by_children(graph: Snapshot) -> csr_array:
    return (graph.derive(Taxonomy).children @ graph.derive(ClassTexts).derive(_cues).sign()).sorted_indices()


def _child_sums(graph: Snapshot) -> csr_array:
    return (graph.derive(Taxonomy).children @ graph.derive(ClassTexts).derive(_vectors)).sorted_indices()


def _fit_in_place(graph: Snapshot) -> Floats:
    """How like its present siblings, and its present parent, each class is. Shape: 2 × resources."""
    vectors = graph.derive(ClassTexts).derive(_vectors)
    taxonomy = graph.derive(Taxonomy)
    lower, upper = taxonomy.parents.nonzero()
    siblings = taxonomy.child_counts[upper] - 1
    fit = np.zeros((2, graph.size), np.float32)
    np.maximum.at(fit[0], lower, (overlap(vectors, lower, graph.derive(_child_sums), upper) - 1) / siblings.clip(min=1))
    np.maximum.at(fit[1], lower, overlap(vectors, lower, vectors, upper))
    return fit
