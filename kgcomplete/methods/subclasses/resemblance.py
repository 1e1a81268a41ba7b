"""A class belongs where the classes that are named and described like it are."""

from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array, diags_array, hstack

from kgcomplete.methods.base import Reason
from kgcomplete.methods.sharing import shared_text
from kgcomplete.methods.subclasses.clues import Clue, Signals, best_under
from kgcomplete.methods.subclasses.hierarchy import Hierarchy
from kgcomplete.methods.subclasses.wording import tf_idf, wording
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
from kgcomplete.model.triples import Floats, Ids
from kgcomplete.model.wording import listing

_NEIGHBOURS = 30
_QUOTED_NEIGHBOURS = 10
_OPENING_WORDS = 14
_SEARCH_EFFORT = 5_000_000  # Classes × the holders of one word that are looked at. It keeps the search linear.


class Resemblance(Clue):
    def affinity(self, graph: Snapshot) -> csr_array:
        """The share of a class's nearest neighbours that lie at or under each other class."""
        return (mean_rows(graph.derive(_nearest_placed).power(2)) @ graph.derive(Hierarchy).up).sorted_indices()

    def signals(self, graph: Snapshot, lower: Ids, upper: Ids) -> Signals:
        hierarchy, votes = graph.derive(Hierarchy), graph.derive(self.affinity)
        vectors, neighbours, sums = shared_text(graph, _vectors), nearest_classes(graph), graph.derive(_child_sums)
        cues, to_children = shared_text(graph, _cues), overlap(vectors, lower, sums, upper)
        return [
            to_children / np.sqrt(sums.power(2).sum(axis=1)).clip(min=1)[upper],
            to_children / hierarchy.fan[upper].clip(min=1),
            entries(votes, lower, upper),
            *(entries(tally, lower, upper) for tally in graph.derive(_further_votes)),
            highest(graph.derive(_nearest_placed))[lower],
            highest(products(neighbours, lower, hierarchy.down, upper)),
            highest(products(neighbours, lower, hierarchy.children, upper)),
            overlap(vectors, lower, vectors, upper),
            highest(products(cues, lower, graph.derive(_held_below), upper)),
            products(cues * vectors, lower, graph.derive(_held_by_children), upper).power(2).sum(axis=1),
            highest(products(hierarchy.parents, lower, votes, lower)),
            *graph.derive(_fit_in_place)[:, lower],
        ]

    def reason(self, graph: Snapshot, lower: int, upper: int) -> Reason | None:
        hierarchy, words = graph.derive(Hierarchy), wording(graph)
        own = words.used_by(lower)
        # The name of a class that it is already under says nothing about where else it belongs.
        names = (name for above in row_of(hierarchy.ancestors, lower).tolist() for name in words.names.get(above, ()))
        known = {word for name in names for word in name} | words.commonplace
        common, theirs = [word for word in own if word not in known], {}
        for other in best_under(graph, nearest_classes(graph), lower, upper)[:3]:
            used = words.used_by(other)
            if still := [word for word in common if word in used]:
                common, theirs[other] = still, used
        if not (alike := list(theirs)):
            return None
        common = common[:3]
        quoted, others = listing(f"'{word}'" for word in common), listing(map(graph.label, alike))
        under = "" if upper in alike else f", which {'are' if alike[1:] else 'is'} under {graph.label(upper)}"
        evidence = [source for used in (own, *theirs.values()) for word in common if (source := used[word])]
        evidence += [step for other in alike for step in hierarchy.path(other, upper)]
        nearest = row_of(strongest(graph.derive(_nearest_placed)[[lower]], _QUOTED_NEIGHBOURS), 0)
        agreeing = int(hierarchy.up[nearest][:, [upper]].sum())
        text = f"It is described like {others}{under}: they share {quoted}."
        if len(nearest) > 1:
            text += f" Of the {len(nearest)} classes most like it, {agreeing} {'is' if agreeing == 1 else 'are'} there."
        return Reason(text, tuple(dict.fromkeys(evidence)), agreeing / max(len(nearest), 1))


def _vectors(graph: Snapshot) -> csr_array:
    words = wording(graph)
    stems = words.vectors(words.name) + words.vectors(words.text) + 0.5 * words.vectors(words.head)
    openings = {t[0]: pairwise(["^", *text[:_OPENING_WORDS]]) for t, text in reversed(words.definitions.items())}
    parts = [unit_rows(stems), 0.5 * words.spelling, 0.4 * tf_idf(graph.size, openings)]
    return unit_rows(hstack(parts, format="csr"))


def nearest_classes(graph: Snapshot) -> csr_array:
    """The cosine of each class to those whose texts are most like its own."""
    return shared_text(graph, _nearest)


def _nearest(graph: Snapshot) -> csr_array:
    vectors = shared_text(graph, _vectors)
    holders = strongest(vectors.T.tocsr(), max(_SEARCH_EFFORT // (len(graph.classes) + 1), 50))
    nearest = in_blocks(lambda block: strongest(block @ holders, _NEIGHBOURS + 1), vectors, 1000)
    nearest.data[nearest.indices == nearest.tocoo().row] = 0
    nearest.eliminate_zeros()
    return nearest.sorted_indices()


def _nearest_placed(graph: Snapshot) -> csr_array:
    has_parent = np.diff(graph.derive(Hierarchy).parents.indptr) > 0
    return at_least(scale_columns(nearest_classes(graph), has_parent), 1e-9)


def _further_votes(graph: Snapshot) -> list[csr_array]:
    """The very nearest for their ancestors; all for their parents; and classes with the same head noun for both."""
    hierarchy, nearest, heads = graph.derive(Hierarchy), graph.derive(_nearest_placed), wording(graph).head
    has_parent = np.diff(hierarchy.parents.indptr) > 0
    namesakes = heads @ strongest(scale_columns(heads.T.tocsr(), has_parent), _NEIGHBOURS)
    namesakes = ones_where(namesakes - diags_array(namesakes.diagonal()))
    namesakes = scale_rows(namesakes, 1 / (namesakes.sum(axis=1) + 1))
    voters = mean_rows(nearest.power(6)), mean_rows(nearest.power(3)), namesakes
    return [(each @ votes).sorted_indices() for each in voters for votes in (hierarchy.ancestors, hierarchy.parents)]


def _cues(graph: Snapshot) -> csr_array:
    """The features that several classes have, each weighted by one over their number."""
    held = ones_where(shared_text(graph, _vectors))
    holders = held.sum(axis=0)
    return at_least(scale_columns(held, (holders > 1) / (holders + 1)), 1e-9)


def _held_below(graph: Snapshot) -> csr_array:
    return (graph.derive(Hierarchy).down @ shared_text(graph, _cues).sign()).sorted_indices()


def _held_by_children(graph: Snapshot) -> csr_array:
    return (graph.derive(Hierarchy).children @ shared_text(graph, _cues).sign()).sorted_indices()


def _child_sums(graph: Snapshot) -> csr_array:
    return (graph.derive(Hierarchy).children @ shared_text(graph, _vectors)).sorted_indices()


def _fit_in_place(graph: Snapshot) -> Floats:
    """How like its present siblings, and its present parent, each class is. Shape: 2 × resources."""
    vectors, hierarchy = shared_text(graph, _vectors), graph.derive(Hierarchy)
    lower, upper = hierarchy.parents.nonzero()
    siblings = hierarchy.fan[upper] - 1
    fit = np.zeros((2, graph.size), np.float32)
    np.maximum.at(fit[0], lower, (overlap(vectors, lower, graph.derive(_child_sums), upper) - 1) / siblings.clip(min=1))
    np.maximum.at(fit[1], lower, overlap(vectors, lower, vectors, upper))
    return fit
