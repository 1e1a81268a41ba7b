"""What a run found out about the stated facts. It lies beside the models, and is read without them."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Self

import numpy as np

from kgcomplete.model.doubt import Doubt
from kgcomplete.model.inference import Arrays
from kgcomplete.model.terms import Term
from kgcomplete.model.triples import Floats, Triples
from kgcomplete.store import arrays
from kgcomplete.store.generation import Generation
from kgcomplete.store.manifest import model_file

_PREFIX = "doubts."


@dataclass(frozen=True, eq=False)
class Examined:
    terms: list[Term]
    facts: Triples  # Places in `terms`.
    chances: Floats  # Of each fact being wrong.
    raised: Sequence[Doubt]  # Those that are worth a reason.
    labels: Mapping[Term, str]  # What the reasons call the terms that they may name.

    def to_arrays(self) -> Arrays:
        texts = json.dumps([[asdict(doubt) for doubt in self.raised], self.labels])
        columns: Arrays = {
            "terms": arrays.pack(self.terms),
            "facts": self.facts,
            "chances": self.chances,
            "texts": arrays.pack([texts]),
        }
        return {_PREFIX + name: column for name, column in columns.items()}

    @classmethod
    def load(cls, generation: Generation, task: str) -> Self:
        """Empty for a run that examined nothing, or whose files were lost."""
        is_held = model_file(task) in generation.manifest.files
        return cls.from_arrays(generation.arrays(model_file(task), _PREFIX) if is_held else {})

    @classmethod
    def from_arrays(cls, saved: Arrays) -> Self:
        columns = {name.removeprefix(_PREFIX): column for name, column in saved.items() if name.startswith(_PREFIX)}
        if not columns:
            return cls([], np.empty((0, 3), np.int32), np.empty(0, np.float32), [], {})
        records, labels = json.loads(arrays.unpack(columns["texts"])[0])
        for record in records:
            record["triple"] = tuple(record["triple"])
            record["evidence"] = tuple(map(tuple, record["evidence"]))
        raised = [Doubt(**record) for record in records]
        return cls(arrays.unpack(columns["terms"]), columns["facts"], columns["chances"], raised, labels)
