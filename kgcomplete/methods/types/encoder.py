"""Types from what a name and description mean to a pretrained sentence encoder. It runs only when named."""

import os
from collections import defaultdict
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from kgcomplete.methods.base import Reason
from kgcomplete.methods.descriptions import Descriptions
from kgcomplete.methods.types.reasons import memberships
from kgcomplete.methods.types.votes import Ballot, Voting, density, largest_classes, typed_things
from kgcomplete.model.errors import RequestError
from kgcomplete.model.matrices import row_of
from kgcomplete.model.settings import Options
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.terms import datatype_of, text_of
from kgcomplete.model.triples import Floats
from kgcomplete.model.wording import listing

_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
_TOKENS = 48
_PENALTY = 0.5


@dataclass(frozen=True, eq=False)
class Encoder(Voting):
    """The vectors are stored, so that serving needs no encoder. Things loaded later get no opinion from it."""

    vectors: Floats  # Resources × dimensions, of length one.
    weights: Floats  # Dimensions × classes: a ridge regression.
    centres: Floats  # Dimensions × classes: the direction of each one's members and label.
    floor = 0.04

    @classmethod
    def fit(cls, graph: Snapshot, options: Options, earlier: Self | None = None) -> Self:
        vectors = graph.derive(Descriptions).derive(_encode)
        classes = largest_classes(graph)
        typed = graph.derive(typed_things)
        x = vectors[typed]
        moments = x.T @ graph.types[typed][:, classes]
        weights = np.linalg.solve(x.T @ x + _PENALTY * np.eye(x.shape[1], dtype=np.float32), moments)
        centres = moments + vectors[classes].T
        return cls(classes, density(graph), vectors, weights, centres / np.linalg.norm(centres, axis=0).clip(min=1e-9))

    def ballots(self, graph: Snapshot) -> dict[str, Ballot]:
        voters = csr_array(np.pad(self.vectors, ((0, graph.size - len(self.vectors)), (0, 0))))
        labels = np.ascontiguousarray(self.vectors[self.classes].T)
        return {
            "regression": Ballot(voters, self.weights),
            "likeness to members": Ballot(voters, self.centres, growth=0),
            "likeness to label": Ballot(voters, labels, growth=0),
        }

    def reason(self, graph: Snapshot, thing: int, kind: int, voters: list[int]) -> Reason | None:
        peers = row_of(graph.members, kind)
        peers = peers[peers < len(self.vectors)]
        alike = peers[np.argsort(-self.vectors[peers] @ self.vectors[thing], kind="stable")[:3]].tolist()
        if not alike:
            return None
        text = f"Its text reads like those of {listing(map(graph.label, alike))}, known to be in {graph.label(kind)}."
        return Reason(text, memberships(graph, [(peer, kind) for peer in alike]))


def _encode(descriptions: Descriptions) -> Floats:
    try:
        from sentence_transformers import SentenceTransformer

        model = SentenceTransformer(os.environ.get("KGCOMPLETE_ENCODER", _MODEL), device="cpu")
    except ImportError:
        raise RequestError("The encoder is an extra. Install it from a clone with: pip install '.[encoder]'") from None
    except OSError as error:
        raise RequestError(f"The sentence encoder cannot be loaded: {error}") from None
    model.max_seq_length = _TOKENS
    terms, triples = descriptions.terms, descriptions.triples
    texts = defaultdict(list)
    for s, _, o in triples[triples[:, 2] >= descriptions.size].tolist():
        if terms[o][0] == '"' and not datatype_of(terms[o]):
            texts[s].append(text_of(terms[o]))
    described = [f"{descriptions.label(s)}. {max(texts[s], key=len, default='')}" for s in range(descriptions.size)]
    return np.asarray(model.encode(described, normalize_embeddings=True, show_progress_bar=False), np.float32)
