"""A class belongs where the classes are whose texts mean much the same, to a pretrained sentence encoder."""

from dataclasses import dataclass
from typing import Self

from scipy.sparse import csr_array

from kgcomplete.methods.arrivals import per_subject
from kgcomplete.methods.base import Reason, Signals
from kgcomplete.methods.encoding.meanings import TEMPERATURES, Meanings, softened
from kgcomplete.methods.encoding.reader import Reader
from kgcomplete.methods.subclasses.placing import Placing, best_under
from kgcomplete.methods.subclasses.taxonomy import Taxonomy
from kgcomplete.methods.subclasses.texts import ClassTexts, asked_texts
from kgcomplete.model.matrices import at_least, entries, highest, products, row_of, scale_columns, strongest
from kgcomplete.model.settings import Options
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.triples import Ids
from kgcomplete.model.wording import listing

_QUOTED_NEIGHBOURS = 10


@dataclass(frozen=True, eq=False)
class Encoder(Placing):
    reader: Reader

    @classmethod
    def fit(cls, graph: Snapshot, options: Options, earlier: Self | None = None) -> Self:
        return cls(graph.derive(ClassTexts).derive(Reader.of_passages_and_names))

    @per_subject
    def affinity(self, graph: Snapshot) -> csr_array:
        """The share of a class's neighbours that lie at or under each other class."""
        voters = softened(graph.derive(self._nearest_placed), TEMPERATURES["near"])
        return (voters @ graph.derive(Taxonomy).up).sorted_indices()

    def signals(self, graph: Snapshot, lower: Ids, upper: Ids) -> Signals:
        asked = graph.derive(asked_texts)
        taxonomy = graph.derive(Taxonomy)
        passages = self.reader.passages(asked)
        names = self.reader.names(asked)
        known_passages = self.reader.passages(asked.known)
        known_names = self.reader.names(asked.known)
        neighbours = graph.derive(self._nearest)
        return {
            "neighbours at or under it": entries(graph.derive(self.affinity), lower, upper),
            **{name: entries(tally, lower, upper) for name, tally in graph.derive(self._further_votes).items()},
            "nearest placed class": highest(graph.derive(self._nearest_placed))[lower],
            "nearest class at or under it": highest(products(neighbours, lower, taxonomy.down, upper)),
            "nearest child": highest(products(neighbours, lower, taxonomy.children, upper)),
            "likeness to it": passages.products(lower, known_passages, upper),
            "likeness of names": names.products(lower, known_names, upper),
            "likeness to its name": passages.products(lower, known_names, upper),
            "likeness to the centre of its children": passages.products(lower, graph.derive(self._children), upper),
            "likeness to the centre of all under it": passages.products(lower, graph.derive(self._branches), upper),
            "regression": passages.products(lower, graph.derive(self._regression), upper),
        }

    def reason(self, graph: Snapshot, lower: int, upper: int) -> Reason | None:
        taxonomy = graph.derive(Taxonomy)
        alike = best_under(graph, graph.derive(self._nearest), lower, upper)[:3]
        if not alike:
            return None
        nearest = row_of(strongest(graph.derive(self._nearest_placed)[[lower]], _QUOTED_NEIGHBOURS), 0)
        agreeing = int(taxonomy.up[nearest][:, [upper]].sum())
        under = "" if upper in alike else f", which {'are' if alike[1:] else 'is'} under {graph.label(upper)}"
        text = f"It is close in meaning to {listing(map(graph.label, alike))}{under}."
        text += f" Of the {len(nearest)} closest classes, {agreeing} {'is' if agreeing == 1 else 'are'} there."
        evidence = [step for other in alike for step in taxonomy.path(other, upper)]
        return Reason(text, tuple(dict.fromkeys(evidence)), agreeing / max(len(nearest), 1))

    @per_subject
    def _nearest(self, graph: Snapshot) -> csr_array:
        asked = graph.derive(asked_texts)
        return self.reader.nearest(asked, asked.known)

    @per_subject
    def _nearest_placed(self, graph: Snapshot) -> csr_array:
        return at_least(scale_columns(graph.derive(self._nearest), graph.derive(Taxonomy).has_parent), 1e-9)

    @per_subject
    def _further_votes(self, graph: Snapshot) -> dict[str, csr_array]:
        taxonomy = graph.derive(Taxonomy)
        tallies = {}
        for name, temperature in TEMPERATURES.items():
            voters = softened(graph.derive(self._nearest_placed), temperature)
            tallies[f"{name}, under it"] = (voters @ taxonomy.ancestors).sorted_indices()
            tallies[f"{name}, just under it"] = (voters @ taxonomy.parents).sorted_indices()
        return tallies

    def _children(self, graph: Snapshot) -> Meanings:
        return self.reader.passages(graph.derive(ClassTexts)).summed(graph.derive(Taxonomy).children)

    def _branches(self, graph: Snapshot) -> Meanings:
        return self.reader.passages(graph.derive(ClassTexts)).summed(graph.derive(Taxonomy).down)

    def _regression(self, graph: Snapshot) -> Meanings:
        return self.reader.passages(graph.derive(ClassTexts)).regression(graph.derive(Taxonomy).ancestors)
