"""A class belongs where the classes are whose texts mean much the same, to a pretrained sentence encoder."""

from dataclasses import dataclass
from typing import Self

from scipy.sparse import csr_array

from kgcomplete.methods.arrivals import per_subject
from kgcomplete.methods.base import Reason, Signals
from kgcomplete.methods.encoding.meanings import TEMPERATURES, Meanings, softened
from kgcomplete.methods.encoding.reader import Reader
from kgcomplete.methods.subclasses.neighbours import named_with_place, placed_only, with_record
from kgcomplete.methods.subclasses.placing import Placing, best_under
from kgcomplete.methods.subclasses.taxonomy import Taxonomy
from kgcomplete.methods.subclasses.texts import ClassTexts, asked_texts
from kgcomplete.model.matrices import entries, highest, overlap, products, strongest
from kgcomplete.model.settings import Options
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.triples import Floats, Ids

_NEAREST_FEW = 10
# Added to the votes in every share, so that distant neighbours count for little even where they agree. A new term is
# often further from all known ones than a term that a trial hid.
_ABSTENTIONS = 2


@dataclass(frozen=True, eq=False)
class SubclassEncoder(Placing):
    reader: Reader

    @classmethod
    def fit(cls, graph: Snapshot, options: Options, earlier: Self | None = None) -> Self:
        return cls(graph.derive(ClassTexts).derive(Reader.of_passages_and_names))

    @per_subject
    def affinity(self, graph: Snapshot) -> csr_array:
        """The votes of a class's neighbours that lie at or under each other class."""
        return (graph.derive(self._voters) @ graph.derive(Taxonomy).up).sorted_indices()

    def signals(self, graph: Snapshot, lower: Ids, upper: Ids) -> Signals:
        asked = graph.derive(asked_texts)
        taxonomy = graph.derive(Taxonomy)
        passages = self.reader.passages(asked)
        names = self.reader.names(asked)
        known_passages = self.reader.passages(asked.known)
        known_names = self.reader.names(asked.known)
        neighbours = graph.derive(self._nearest)
        votes = entries(graph.derive(self.affinity), lower, upper)
        voters = graph.derive(self._voters)
        all_votes = voters.sum(axis=1)[lower]
        padded = all_votes + _ABSTENTIONS
        nearest = softened(graph.derive(self._nearest_placed), TEMPERATURES["nearest"])
        return {
            "votes at or under it": votes,
            "votes elsewhere": (all_votes - votes).clip(min=0),
            "share at or under it": votes / padded,
            "share just under it": overlap(voters, lower, taxonomy.children, upper) / padded,
            "share of the nearest under it": overlap(nearest, lower, taxonomy.down, upper) * all_votes / padded,
            "likeness to the nearest few": graph.derive(self._density)[lower],
            "nearest placed class": highest(graph.derive(self._nearest_placed))[lower],
            "nearest class at or under it": highest(products(neighbours, lower, taxonomy.down, upper)),
            "nearest child": highest(products(neighbours, lower, taxonomy.children, upper)),
            "likeness to it": passages.products(lower, known_passages, upper),
            "likeness of names": names.products(lower, known_names, upper),
            "likeness to its name": passages.products(lower, known_names, upper),
            "likeness to the centre of its children": passages.products(lower, graph.derive(self._children), upper),
            "likeness to the centre of all under it": passages.products(lower, graph.derive(self._branches), upper),
        }

    def reason(self, graph: Snapshot, lower: int, upper: int) -> Reason | None:
        taxonomy = graph.derive(Taxonomy)
        alike = best_under(graph, graph.derive(self._nearest), lower, upper)[:3]
        if not alike:
            return None
        text = f"It is close in meaning to {named_with_place(graph, alike, upper)}."
        evidence = tuple(step for other in alike for step in taxonomy.path(other, upper))
        return with_record(graph, Reason(text, evidence), graph.derive(self._nearest_placed)[[lower]], upper)

    @per_subject
    def _nearest(self, graph: Snapshot) -> csr_array:
        asked = graph.derive(asked_texts)
        return self.reader.nearest(asked, asked.known)

    @per_subject
    def _nearest_placed(self, graph: Snapshot) -> csr_array:
        return placed_only(graph, graph.derive(self._nearest))

    @per_subject
    def _voters(self, graph: Snapshot) -> csr_array:
        return graph.derive(self._nearest_placed).power(4)

    @per_subject
    def _density(self, graph: Snapshot) -> Floats:
        density: Floats = strongest(graph.derive(self._nearest_placed), _NEAREST_FEW).sum(axis=1) / _NEAREST_FEW
        return density

    def _children(self, graph: Snapshot) -> Meanings:
        return self.reader.passages(graph.derive(ClassTexts)).summed(graph.derive(Taxonomy).children)

    def _branches(self, graph: Snapshot) -> Meanings:
        return self.reader.passages(graph.derive(ClassTexts)).summed(graph.derive(Taxonomy).down)
