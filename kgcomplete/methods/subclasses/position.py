"""A class that sits too high belongs under one of its siblings, most often a large one."""

import numpy as np
from scipy.sparse import csr_array, hstack

from kgcomplete.methods.base import Signals
from kgcomplete.methods.subclasses.placing import Placing
from kgcomplete.methods.subclasses.taxonomy import Taxonomy
from kgcomplete.model.matrices import overlap, scale_columns, strongest
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.triples import Floats, Ids

_SIBLINGS = 30


class Position(Placing):
    gives_reasons = False

    def affinity(self, graph: Snapshot) -> csr_array:
        """Classes without a parent count as siblings of each other."""
        taxonomy = graph.derive(Taxonomy)
        roots = np.isin(np.arange(graph.size), graph.classes) & (taxonomy.up.sum(axis=1) == 1)
        families = hstack([taxonomy.parents, csr_array(roots[:, None])], format="csr")
        return families @ strongest(scale_columns(families.T.tocsr(), taxonomy.child_counts + 0.5), _SIBLINGS)

    def signals(self, graph: Snapshot, lower: Ids, upper: Ids) -> Signals:
        taxonomy = graph.derive(Taxonomy)
        parents, ancestors, children = taxonomy.parents, taxonomy.ancestors, taxonomy.child_counts
        depth, parent_count = np.diff(ancestors.indptr), np.diff(parents.indptr)
        above_both = overlap(ancestors, lower, ancestors, upper)
        parents_of_both = overlap(parents, lower, parents, upper)
        missing = taxonomy.steps_missing(lower, upper)
        nephews = graph.derive(_places_one_level_down)[lower]
        siblings = overlap(parents, lower, graph.derive(_sizes_of_families), upper)
        common_children = overlap(parents, lower, graph.derive(_parents_of_children), upper)
        return {
            "share of the places one level down": (children[upper] + 0.3) / (nephews + 1) * (missing == 0),
            "children of upper": children[upper],
            "descendants of upper": taxonomy.sizes[upper],
            "parents of lower": parent_count[lower],
            "depth of lower": depth[lower],
            "ancestors of upper alone": depth[upper] - above_both,
            "ancestors of lower alone": depth[lower] - above_both,
            "steps missing": missing,
            "parents of both": parents_of_both,
            "children of those parents": siblings / parents_of_both.clip(min=1),
            "its children that share a parent with lower": common_children / (children[upper] + 1),
            "further parents of its children": taxonomy.among_children(parent_count - 1)[upper],
        }

    def reason(self, graph: Snapshot, lower: int, upper: int) -> None:
        """Place alone is no reason: it would put every animal under the largest kind of animal."""


def _places_one_level_down(graph: Snapshot) -> Floats:
    taxonomy = graph.derive(Taxonomy)
    own_places = np.diff(taxonomy.parents.indptr) * taxonomy.child_counts
    places: Floats = taxonomy.parents @ (taxonomy.children @ (taxonomy.child_counts + 0.3)) - own_places
    return places


def _sizes_of_families(graph: Snapshot) -> csr_array:
    """From each class to its parents: how many children each has."""
    taxonomy = graph.derive(Taxonomy)
    return scale_columns(taxonomy.parents, taxonomy.child_counts)


def _parents_of_children(graph: Snapshot) -> csr_array:
    taxonomy = graph.derive(Taxonomy)
    return (taxonomy.children @ taxonomy.parents).sorted_indices()
