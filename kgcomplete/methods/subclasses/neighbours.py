"""What the methods have in common that let similar classes vote."""

from scipy.sparse import csr_array

from kgcomplete.methods.base import Reason
from kgcomplete.methods.subclasses.taxonomy import Taxonomy
from kgcomplete.model.matrices import at_least, row_of, scale_columns, strongest
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.wording import listing

_QUOTED_NEIGHBOURS = 10


def placed_only(graph: Snapshot, nearest: csr_array) -> csr_array:
    """A class without a parent has nothing to vote for."""
    return at_least(scale_columns(nearest, graph.derive(Taxonomy).has_parent), 1e-9)


def named_with_place(graph: Snapshot, alike: list[int], upper: int) -> str:
    under = "" if upper in alike else f", which {'are' if alike[1:] else 'is'} under {graph.label(upper)}"
    return listing(map(graph.label, alike)) + under


def with_record(graph: Snapshot, reason: Reason, voters: csr_array, upper: int) -> Reason:
    """Adds how many of the nearest voters, of which this is one row, are at or under the class."""
    nearest = row_of(strongest(voters, _QUOTED_NEIGHBOURS), 0)
    agreeing = int(graph.derive(Taxonomy).up[nearest][:, [upper]].sum())
    text = reason.text
    if len(nearest) > 1:
        text += f" Of the {len(nearest)} classes most like it, {agreeing} {'is' if agreeing == 1 else 'are'} there."
    return Reason(text, tuple(dict.fromkeys(reason.evidence)), agreeing / max(len(nearest), 1))
