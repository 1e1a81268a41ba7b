"""Both variants of Bouraoui, Jameel and Schockaert 2017: a class as a point, and as a cloud of its instances."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from kgcomplete.methods.base import Method, Reason, Signals
from kgcomplete.methods.descriptions import Descriptions
from kgcomplete.methods.features import Features
from kgcomplete.methods.spaces.descent import descend, grouped, signals
from kgcomplete.methods.spaces.geometry import Space, fit_spaces
from kgcomplete.methods.spaces.induction import Contrast, Induction
from kgcomplete.methods.spaces.reasons import reasons
from kgcomplete.methods.subclasses.placing import best_answers
from kgcomplete.model.matrices import indicator, mean_rows, row_of, strongest
from kgcomplete.model.settings import Options
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.triples import Floats, Ids, Triples

_SAMPLE = 12  # Instances that stand for a class.
_PROPOSED = 8


@dataclass(frozen=True, eq=False)
class ClassSpaces(Method):
    features: Features
    of_classes: list[Space]
    of_instances: list[Space]

    @classmethod
    def fit(cls, graph: Snapshot, options: Options, earlier: Self | None = None) -> Self:
        features = Features.fit(graph)
        members = graph.strict_ancestors, graph.types
        return earlier or cls(
            features, *(fit_spaces(features.matrix(graph.derive(Descriptions)), m, options.seed) for m in members)
        )

    def points(self, graph: Snapshot) -> Induction:
        """Variant 1: the members of a class are its subclasses."""
        return Induction(
            self.of_classes, self.features.matrix(graph.derive(Descriptions)), graph.strict_ancestors, graph.ancestors
        )

    def clouds(self, graph: Snapshot) -> Induction:
        """Variant 2: the members of a class are its instances."""
        return Induction(
            self.of_instances, self.features.matrix(graph.derive(Descriptions)), graph.types, graph.ancestors
        )

    def propose(self, graph: Snapshot, questions: Triples, top: int) -> Triples:
        return best_answers(graph, graph.derive(self._affinity), questions, top)

    def _affinity(self, graph: Snapshot) -> csr_array:
        """Where the descent takes a class itself, and where it takes the class's instances."""

        def descended(induction: Induction, points: Ids) -> csr_array:
            rows, classes = descend(induction, points, _PROPOSED)
            return indicator(points[rows], classes, graph.types.shape)

        sample = graph.derive(instance_sample)
        through_instances = sample @ (descended(graph.derive(self.clouds), np.unique(sample.indices)) + graph.types)
        return descended(graph.derive(self.points), graph.classes) + through_instances

    def score(self, graph: Snapshot, triples: Triples) -> Signals:
        lower, _, upper = triples.T
        clouds, sample = graph.derive(self.clouds), graph.derive(instance_sample)
        as_cloud = np.full(len(triples), np.nan, np.float32)
        inhabited = np.flatnonzero((clouds.sizes[lower] > 0) & (clouds.sizes[upper] > 0))
        for parent, places in grouped(clouds.parents[upper[inhabited]]):
            at = inhabited[places]
            level = clouds.level(parent)
            terms = inclusion(level, clouds.vectors, sample[lower[at]], np.searchsorted(level.classes, upper[at]))
            as_cloud[at] = terms.sum(axis=1) / max(terms.shape[1], 1)
        return signals(graph.derive(self.points), lower, upper) | {"inclusion of its instances": as_cloud}

    def explain(self, graph: Snapshot, triples: Triples) -> list[Reason | None]:
        lower, _, upper = triples.T
        found = reasons(graph, self.features, graph.derive(self.points), lower, upper)
        sample = graph.derive(instance_sample)
        rows = [row for row, reason in enumerate(found) if reason is None and len(row_of(sample, lower[row]))]
        instances = sample.indices[sample.indptr[lower[rows]]]
        others = reasons(graph, self.features, graph.derive(self.clouds), instances, upper[rows])
        for row, instance, reason in zip(rows, instances.tolist(), others, strict=True):
            if reason:
                text = f"Its instance {graph.label(instance)} is {reason.text[0].lower()}{reason.text[1:]}"
                found[row] = Reason(text, reason.evidence)
        return found


def inclusion(contrast: Contrast, vectors: csr_array, instances: csr_array, places: Ids) -> Floats:
    """The terms of equation 4, log ∫ G_B(x) / G_A(x) · G_C(x) dx, with the mean over C's instances as the integral.

    The integral itself diverges when ν_A − ν_B ≥ ν_C, which is nearly always.
    Shapes: `instances` is pairs × points, in rows that sum to one; the result is pairs × dimensions.
    """
    points, place = np.unique(instances.indices, return_inverse=True)
    conf = contrast.conf(contrast.space.locate(vectors[points])[place], np.repeat(places, np.diff(instances.indptr)))
    ratios = instances.data[:, None] * np.exp(conf, dtype=np.float64)
    terms: Floats = np.log(np.add.reduceat(ratios, instances.indptr[:-1]), dtype=np.float64).astype(np.float32)
    return terms


def instance_sample(graph: Snapshot) -> csr_array:
    """From each class to a few of its instances, in rows that sum to one."""
    members = graph.members.copy()
    members.data = np.random.default_rng(0).random(members.nnz, np.float32)
    return mean_rows(strongest(members, _SAMPLE).sign())
