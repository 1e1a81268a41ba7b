"""The setting `encoder`, as the verbs that train meet it."""

from contextlib import suppress
from itertools import islice
from typing import Any

import numpy as np

from kgcomplete.methods import GUESSING_TASKS, method_class
from kgcomplete.methods.encoding.files import EXAMPLE, folder_of
from kgcomplete.methods.entry import ENCODER
from kgcomplete.methods.storage import Unpacker
from kgcomplete.methods.text import is_prose
from kgcomplete.model.errors import StoreError
from kgcomplete.model.vocabulary import LABELS
from kgcomplete.store.generation import Generation
from kgcomplete.store.manifest import model_file

_FEWEST_TEXTS = 20


def prepare_encoder(generation: Generation) -> None:
    """Fails at once if it is not installed. Otherwise offers training the texts that earlier runs encoded."""
    if not generation.settings.encoder:
        return
    folder_of(generation.settings.encoder)
    for task, run in generation.runs.items():
        if task in GUESSING_TASKS and run.settings.encoder == generation.settings.encoder:
            with suppress(StoreError, KeyError, TypeError):  # A model that is lost, or that does not use it.
                arrays = generation.arrays(model_file(task), f"method.{ENCODER}")
                method: Any = Unpacker(arrays)(method_class(task, ENCODER), f"method.{ENCODER}")
                method.reader.texts.offer_to_training()


def encoder_advice(generation: Generation) -> str | None:
    """For a graph that has text, and no encoder to read it."""
    if generation.settings.encoder:
        return None
    graph = generation.snapshot
    is_label = np.isin(graph.attributes[:, 1], graph.terms.ids(LABELS))
    prose = (literal for literal in graph.attributes[:, 2] if is_prose(graph.terms[literal]))
    if is_label.sum() + len(list(islice(prose, _FEWEST_TEXTS))) < _FEWEST_TEXTS:
        return None
    return f"A pretrained model can read what the graph's texts mean: 'kgcomplete config encoder {EXAMPLE}'."
