"""A class whose instances are all in another is likely to be under it."""

import numpy as np
from scipy.sparse import csr_array

from kgcomplete.methods.base import Reason, Signals
from kgcomplete.methods.subclasses.placing import Placing
from kgcomplete.methods.subclasses.taxonomy import Taxonomy
from kgcomplete.model.matrices import entries, row_of, scale_rows
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.triples import Ids, IdTriple, Triples
from kgcomplete.model.wording import listing


class Instances(Placing):
    def affinity(self, graph: Snapshot) -> csr_array:
        """The share of each class's instances that are in each other class, drawn towards zero where they are few."""
        return scale_rows(graph.members @ graph.types, 1 / (graph.class_sizes + 1)).sorted_indices()

    def signals(self, graph: Snapshot, lower: Ids, upper: Ids) -> Signals:
        shares = graph.derive(self.affinity)
        counts = graph.class_sizes
        return {
            "share of instances in it": entries(shares, lower, upper),
            "instances of lower": counts[lower],
            "instances of upper": counts[upper],
            "its children have instances": graph.derive(Taxonomy).among_children(counts > 0)[upper],
        }

    def reason(self, graph: Snapshot, lower: int, upper: int) -> Reason | None:
        own = row_of(graph.members, lower)
        both = np.intersect1d(own, row_of(graph.members, upper), assume_unique=True)
        if len(both) <= len(own) / 4:
            return None
        examples = both[:2].tolist()
        evidence = [_membership(graph, thing, kind) for thing in examples for kind in (lower, upper)]
        text = f"{len(both)} of its {len(own)} instances are also in {graph.label(upper)}"
        return Reason(f"{text}, such as {listing(map(graph.label, examples))}.", tuple(dict.fromkeys(evidence)))


def _membership(graph: Snapshot, thing: int, kind: int) -> IdTriple:
    """A known triple that puts a member in the class, in an equivalent one, or in one under it."""
    facts, taxonomy = graph.derive(_type_facts_by_thing), graph.derive(Taxonomy)
    first, last = np.searchsorted(facts[:, 0], [thing, thing + 1])
    return next((s, p, o) for s, p, o in facts[first:last].tolist() if taxonomy.up[taxonomy.representative[o], kind])


def _type_facts_by_thing(graph: Snapshot) -> Triples:
    return graph.type_facts[np.argsort(graph.type_facts[:, 0], kind="stable")]
