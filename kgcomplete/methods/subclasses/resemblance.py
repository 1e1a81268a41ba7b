"""A class belongs where the classes that are named and described like it are."""

import numpy as np
from scipy.sparse import csr_array, diags_array, hstack

from kgcomplete.methods.arrivals import per_subject
from kgcomplete.methods.base import Reason, Signals
from kgcomplete.methods.dissent import dissent
from kgcomplete.methods.subclasses.neighbours import named_with_place, placed_only, with_record
from kgcomplete.methods.subclasses.placing import Placing, best_under
from kgcomplete.methods.subclasses.taxonomy import Taxonomy
from kgcomplete.methods.subclasses.texts import ClassTexts, asked_texts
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
_SEARCH_EFFORT = 5_000_000  # Classes × the holders of one word that are looked at. It keeps the search linear.


class Resemblance(Placing):
    @per_subject
    def affinity(self, graph: Snapshot) -> csr_array:
        """The share of a class's nearest neighbours that lie at or under each other class."""
        return (mean_rows(graph.derive(_nearest_placed).power(2)) @ graph.derive(Taxonomy).up).sorted_indices()

    def signals(self, graph: Snapshot, lower: Ids, upper: Ids) -> Signals:
        asked = graph.derive(asked_texts)
        taxonomy = graph.derive(Taxonomy)
        vectors = asked.derive(_vectors)
        cues = asked.derive(_cues)
        neighbours = asked.derive(nearest_classes)
        votes = graph.derive(self.affinity)
        to_children = overlap(vectors, lower, graph.derive(_child_sums), upper)
        cues_of_children = products(cues * vectors, lower, graph.derive(_held_by_children), upper)
        like_siblings, like_parent = graph.derive(_fit_in_place)
        return {
            "likeness to the centre of its children": to_children / graph.derive(_lengths_of_child_sums)[upper],
            "mean likeness to its children": to_children / taxonomy.child_counts[upper].clip(min=1),
            "neighbours at or under it": entries(votes, lower, upper),
            **{name: entries(tally, lower, upper) for name, tally in graph.derive(_further_votes).items()},
            "nearest placed class": highest(graph.derive(_nearest_placed))[lower],
            "nearest class at or under it": highest(products(neighbours, lower, taxonomy.down, upper)),
            "nearest child": highest(products(neighbours, lower, taxonomy.children, upper)),
            "likeness to it": overlap(vectors, lower, asked.known.derive(_vectors), upper),
            "best cue at or under it": highest(products(cues, lower, graph.derive(_held_below), upper)),
            "cues of its children": cues_of_children.power(2).sum(axis=1),
            "neighbours under a present parent": highest(products(taxonomy.parents, lower, votes, lower)),
            "likeness to present siblings": like_siblings[lower],
            "likeness to a present parent": like_parent[lower],
        }

    def reason(self, graph: Snapshot, lower: int, upper: int) -> Reason | None:
        asked = graph.derive(asked_texts)
        taxonomy = graph.derive(Taxonomy)
        alike, common = _sharing_words(graph, lower, upper)
        if not alike:
            return None
        quoted = listing(f"'{word}'" for word in common)
        uses = [asked.of(c).used_by(c) for c in (lower, *alike)]
        sources = [used[word] for used in uses for word in common]
        evidence = [source for source in sources if source]
        evidence += [step for other in alike for step in taxonomy.path(other, upper)]
        text = f"It is described like {named_with_place(graph, alike, upper)}: they share {quoted}."
        return with_record(graph, Reason(text, tuple(evidence)), graph.derive(_nearest_placed)[[lower]], upper)

    def objections(self, graph: Snapshot, facts: Triples) -> list[Reason | None]:
        return dissent(graph, facts, graph.derive(_nearest_placed), of_classes=True)


def _sharing_words(graph: Snapshot, lower: int, upper: int) -> tuple[list[int], list[str]]:
    """A few classes at or under `upper` that are like `lower`, and a few words that they all use."""
    asked = graph.derive(asked_texts)
    texts = asked.known
    # The name of a class that it is already under says nothing about where else it belongs.
    ancestors = row_of(graph.derive(Taxonomy).ancestors, lower).tolist()
    names = [name for above in ancestors for name in texts.names.get(above, ())]
    uninformative = texts.commonplace.union(*names)
    common = [word for word in asked.used_by(lower) if word not in uninformative]
    alike = []
    for other in best_under(graph, asked.derive(nearest_classes), lower, upper)[:3]:
        used = texts.used_by(other)
        if still_common := [word for word in common if word in used]:
            common = still_common
            alike.append(other)
    return alike, common[:3]


def _vectors(texts: ClassTexts) -> csr_array:
    stems = texts.vectors(texts.name) + texts.vectors(texts.text) + 0.5 * texts.vectors(texts.head)
    parts = [unit_rows(stems), 0.5 * texts.spelling.vectors, 0.4 * texts.openings.vectors]
    return unit_rows(hstack(parts, format="csr"))


def nearest_classes(texts: ClassTexts) -> csr_array:
    """The cosine of each class to the known ones whose texts are most like its own."""
    vectors = texts.derive(_vectors)
    holders = texts.known.derive(_holders)
    if texts.are_new:
        return strongest(vectors @ holders, _NEIGHBOURS).sorted_indices()
    nearest = in_blocks(lambda block: strongest(block @ holders, _NEIGHBOURS + 1), vectors, 1000)
    nearest.data[nearest.indices == nearest.tocoo().row] = 0
    nearest.eliminate_zeros()
    return nearest.sorted_indices()


def _holders(texts: ClassTexts) -> csr_array:
    """From each feature to the classes in which it weighs most."""
    return strongest(texts.derive(_vectors).T.tocsr(), max(_SEARCH_EFFORT // (len(texts.classes) + 1), 50))


@per_subject
def _nearest_placed(graph: Snapshot) -> csr_array:
    return placed_only(graph, graph.derive(asked_texts).derive(nearest_classes))


def _placed_by_head(graph: Snapshot) -> csr_array:
    by_head = graph.derive(ClassTexts).head.T.tocsr()
    return strongest(scale_columns(by_head, graph.derive(Taxonomy).has_parent), _NEIGHBOURS)


@per_subject
def _further_votes(graph: Snapshot) -> dict[str, csr_array]:
    """Similar classes, and those with the same head noun, vote for their ancestors and for their parents."""
    nearest = graph.derive(_nearest_placed)
    namesakes = graph.derive(asked_texts).head @ graph.derive(_placed_by_head)
    namesakes = ones_where(namesakes - diags_array(namesakes.diagonal()))
    namesakes = scale_rows(namesakes, 1 / (namesakes.sum(axis=1) + 1))
    voters = {"nearest": mean_rows(nearest.power(6)), "near": mean_rows(nearest.power(3)), "same head": namesakes}
    taxonomy = graph.derive(Taxonomy)
    tallies = {}
    for name, weights in voters.items():
        tallies[f"{name}, under it"] = (weights @ taxonomy.ancestors).sorted_indices()
        tallies[f"{name}, just under it"] = (weights @ taxonomy.parents).sorted_indices()
    return tallies


def _cues(texts: ClassTexts) -> csr_array:
    """The features that several classes have, each weighted by one over their number."""
    held = texts.derive(_held)
    holders = texts.known.derive(_holder_counts)
    if texts.are_new:
        holders = holders + 1
    return at_least(scale_columns(held, (holders > 1) / (holders + 1)), 1e-9)


def _held(texts: ClassTexts) -> csr_array:
    return ones_where(texts.derive(_vectors))


def _holder_counts(texts: ClassTexts) -> Floats:
    counts: Floats = texts.derive(_held).sum(axis=0)
    return counts


def _held_below(graph: Snapshot) -> csr_array:
    return (graph.derive(Taxonomy).down @ graph.derive(ClassTexts).derive(_held)).sorted_indices()


def _held_by_children(graph: Snapshot) -> csr_array:
    return (graph.derive(Taxonomy).children @ graph.derive(ClassTexts).derive(_held)).sorted_indices()


def _child_sums(graph: Snapshot) -> csr_array:
    return (graph.derive(Taxonomy).children @ graph.derive(ClassTexts).derive(_vectors)).sorted_indices()


def _lengths_of_child_sums(graph: Snapshot) -> Floats:
    lengths: Floats = np.sqrt(graph.derive(_child_sums).power(2).sum(axis=1)).clip(min=1)
    return lengths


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
