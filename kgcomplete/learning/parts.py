"""A graph that is too large to learn from at once, cut into small graphs that stand alone. See docs/scale.md."""

import math
import zlib
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from kgcomplete.methods.background import MATCHES, counterparts
from kgcomplete.model.matrices import entries, indicator
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.terms import Term
from kgcomplete.model.triples import ANY, Ids, Mask, Terms, Triples, ascending
from kgcomplete.model.vocabulary import CONCLUDED, LABELS, PREFIXES, SAME_AS, SUBPROPERTY, term

# Of the setting `part_size`. The rest is left for the outlines of all that these triples mention.
_FOCUS_SHARE, _NEIGHBOURS_SHARE = 1 / 4, 1 / 16
_INCOMING = 3  # About so many of the links that others own are kept, for each resource and relation.
_SCHEMA = (SUBPROPERTY, *map(term, ("rdfs:domain", "rdfs:range", "rdf:first", "rdf:rest")))

Rows = NDArray[np.integer]


@dataclass(frozen=True, eq=False)
class Part:
    """All that is known of the resources in focus, and some of what surrounds them."""

    graph: Snapshot
    focus: Mask  # By term.
    owned_by_object: Mask  # By property. See `owners`.

    def renumbered(self, first: list[Term]) -> "Part":
        """See `Snapshot.renumbered`."""
        graph = self.graph.renumbered(first)
        old = self.graph.terms.ids(graph.terms.names)
        return Part(graph, self.focus[old] & (old != ANY), self.owned_by_object[old] & (old != ANY))


def owners(triples: Triples, owned_by_object: Mask) -> Ids:
    """A triple belongs to its subject, and a link to the more varied of its ends: the person, and not the country."""
    return np.where(owned_by_object[triples[:, 1]], triples[:, 2], triples[:, 0])


def is_too_large(graph: Snapshot) -> bool:
    return len(graph.asserted) + len(graph.entailed) > graph.settings.part_size


class Partition:
    """Deals out the resources by a hash of their names, so that each part is a random sample of the graph.

    Classes are dealt apart from the other things. Unless they are very many, every part then describes them all.
    """

    def __init__(self, graph: Snapshot) -> None:
        self._terms, self._settings = terms, settings = graph.terms, graph.settings
        self._asserted, self._entailed, self._background = graph.asserted, graph.entailed, graph.background
        self._counterparts = counterparts(graph) if len(graph.background) else None

        triples = np.concatenate([graph.asserted, graph.entailed])
        s, p, o = triples.T
        is_evidence = ~(graph.ignored[s] | graph.ignored[p] | graph.ignored[o])
        is_placing = graph.mask(settings.type_properties + settings.hierarchy_properties)
        is_link = is_evidence & (o < graph.size) & ~(is_placing | graph.built_in)[p]
        self._owned_by_object = _more_varied_objects(triples[is_link], len(terms))
        self._owned_by_object[[p for p, mirror in graph.mirrors.items() if p == mirror]] = False

        hashes = np.fromiter((zlib.crc32(name.encode()) for name in terms.names[: graph.size]), np.uint32)
        # A CRC is linear, so similar names need mixing to be dealt independently.
        mixed = hashes * np.uint64(0x9E3779B97F4A7C15)
        self._lots, draws = (mixed >> 32) / 2**32, ((mixed >> 16) & 0xFFFF) / 2**16

        self._always = np.union1d(np.flatnonzero(np.bincount(p)), terms.ids(CONCLUDED))
        self._owned = self._index(owners(triples, self._owned_by_object), is_evidence)
        self._outline = self._index(s, is_evidence & _outlining(graph, is_placing)[p])
        is_hierarchy = is_evidence & graph.mask(settings.hierarchy_properties)[p]
        self._incoming = self._some_incoming(triples, is_link | is_hierarchy, draws)

        self._is_class = np.zeros(graph.size, bool)
        self._is_class[s[p == terms.id(term("owl:members"))]] = True  # Nothing else leads to these axioms.
        self._is_class[Snapshot(terms, triples[is_placing[p]], triples[:0], settings).classes] = True
        self._weights = np.diff(self._owned.indptr)
        most = _FOCUS_SHARE * settings.part_size
        self._thing_shares = max(1, math.ceil(self._weights[~self._is_class].sum() / most))
        self._class_shares = max(1, math.ceil(self._weights[self._is_class].sum() / most))

    def count(self, of_classes: bool) -> int:
        """How many parts it takes to ask about every class, or about every resource."""
        return self._class_shares if of_classes else max(self._class_shares, self._thing_shares)

    def _share(self, number: int) -> Mask:
        """By resource, what this part describes in full."""
        shares = np.where(self._is_class, self._class_shares, self._thing_shares)
        is_dealt: Mask = (self._lots * shares).astype(np.intp) == number % shares
        return is_dealt

    def outside_sample(self, resources: Ids) -> frozenset[int]:
        """Those that the first part does not have in focus."""
        return frozenset(resources[~self._share(0)[resources]].tolist())

    def part(self, number: int, beside: Iterable[int] = ()) -> Part:
        """With the resources `beside` in focus too."""
        share = self._share(number)
        focus = share & (number < np.where(self._is_class, self._class_shares, self._thing_shares))
        focus[list(beside)] = True
        described = np.flatnonzero(share | focus)
        rows = np.concatenate([self._owned[described].indices, self._incoming[described].indices])
        neighbours = self._most_cited(self._triples(rows), described)
        rows = self._with_outlines(np.concatenate([rows, self._owned[neighbours].indices]), described)
        triples, background = self._triples(rows), self._background_of(np.concatenate([described, neighbours]))

        is_used = np.zeros(len(self._terms), bool)
        for ids in (triples, background, described, self._always):
            is_used[ids] = True
        used = np.flatnonzero(is_used)
        resources = used[used < self._terms.resources]
        terms = Terms(list(map(self._terms.names.__getitem__, used.tolist())), len(resources))
        new = np.cumsum(is_used, dtype=np.int32) - 1
        asserted, entailed = np.split(new[triples], [np.searchsorted(rows, len(self._asserted))])
        graph = Snapshot(terms, asserted, entailed, self._settings, new[background])
        return Part(graph, np.pad(focus[resources], (0, len(used) - len(resources))), self._owned_by_object[used])

    def _index(self, resources: Ids, where: Mask) -> csr_array:
        """From each resource to its rows among the asserted and then the entailed triples."""
        rows = np.flatnonzero(where).astype(np.int32)
        cells = np.ones(len(rows), bool), (resources[rows], rows)
        return csr_array(cells, shape=(self._terms.resources, len(where)))

    def _some_incoming(self, triples: Triples, is_link: Mask, draws: NDArray[np.float64]) -> csr_array:
        """A country has too many citizens to bring them all. The same few are drawn for all the links that they own."""
        near, far = owners(triples, self._owned_by_object), owners(triples, ~self._owned_by_object)
        is_link = is_link & (far < self._terms.resources)
        slots = far[is_link], triples[is_link, 1]
        fans = csr_array((np.ones(len(slots[0]), np.float32), slots), shape=(self._terms.resources,) * 2)
        is_link[is_link] = draws[near[is_link]] * entries(fans, *slots) < _INCOMING
        return self._index(far, is_link)

    def _triples(self, rows: Rows) -> Triples:
        """The asserted ones first."""
        is_asserted = rows < len(self._asserted)
        entailed = self._entailed[rows[~is_asserted] - len(self._asserted)]
        return np.concatenate([self._asserted[rows[is_asserted]], entailed])

    def _most_cited(self, triples: Triples, described: Rows) -> Rows:
        """The neighbours that are worth their own triples, as most paths lead through them."""
        citations = np.bincount(triples[:, ::2].ravel(), minlength=len(self._terms))[: self._terms.resources]
        citations[described] = 0
        cited = np.flatnonzero(citations)
        cited = cited[np.lexsort((self._lots[cited], -citations[cited] / (self._weights[cited] + 1)))]
        affordable: Rows = cited[np.cumsum(self._weights[cited]) <= _NEIGHBOURS_SHARE * self._settings.part_size]
        return affordable

    def _with_outlines(self, rows: Rows, described: Rows) -> Rows:
        """Sorted, with the names, classes and axioms of all that they mention, and of all that those mention."""
        is_outlined = np.zeros(len(self._terms), bool)
        is_outlined[self._terms.resources :] = True
        found, mentioned = [rows], np.concatenate([self._triples(rows).ravel(), described])
        while len(new := ascending(mentioned[~is_outlined[mentioned]])):
            is_outlined[new] = True
            found.append(self._outline[new].indices)
            mentioned = self._triples(found[-1]).ravel()
        return ascending(np.concatenate(found))

    def _background_of(self, described: Rows) -> Triples:
        """What it says of their counterparts, what makes those their counterparts, and the names of its objects."""
        background = self._background
        if self._counterparts is None:
            return background
        is_counterpart = np.isin(self._counterparts, described)
        s, p, o = background.T
        kept = is_counterpart[s] | (is_counterpart[o] & np.isin(p, self._terms.ids(MATCHES)))
        is_name = np.isin(s, o[kept]) & np.isin(p, self._terms.ids(LABELS))
        return background.compress(kept | is_name, axis=0)


def _more_varied_objects(links: Triples, size: int) -> Mask:
    """By property."""
    subjects, objects = (indicator(links[:, 1], links[:, end], (size, size)).indptr for end in (0, 2))
    more_varied: Mask = np.diff(objects) > np.diff(subjects)
    return more_varied


def _outlining(graph: Snapshot, is_placing: Mask) -> Mask:
    """The properties that say what a resource is. Those that lead from thing to thing would bring the whole graph."""
    outlining = is_placing | graph.mask(
        (f"<{PREFIXES['owl']}>", *_SCHEMA, *LABELS, *graph.settings.obsolete_properties)
    )
    return outlining & ~graph.mask((SAME_AS, term("owl:differentFrom")))
