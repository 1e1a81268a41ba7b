"""No text is encoded twice.

A trained method holds the codes of the texts that it saw, so they are stored with its model and go with it. The next
training starts from them. Nothing else is ever written.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from hashlib import blake2b
from threading import Lock
from typing import Self

import numpy as np
from numpy.typing import NDArray

from kgcomplete.methods.encoding import files
from kgcomplete.methods.encoding.model import Codes, SentenceEncoder

_training = Lock()  # Trials need the same texts at the same time.


@dataclass(frozen=True, eq=False)
class EncodedTexts:
    encoder: str  # The setting that they were encoded under.
    keys: NDArray[np.uint64]  # The hashes of the texts, sorted.
    codes: Codes

    @classmethod
    def of(cls, encoder: str, texts: Sequence[str]) -> Self:
        by_key = {text_key(text): text for text in texts}
        keys = sorted(by_key)
        model = loaded(encoder)
        with _training:
            seen = _seen_in_training(encoder)
            unseen = [key for key in keys if key not in seen]
            seen.update(zip(unseen, model.encode([by_key[key] for key in unseen]), strict=True))
        codes = np.array([seen[key] for key in keys], np.int8).reshape(len(keys), model.dimensions)
        return cls(encoder, np.array(keys, np.uint64), codes)

    def offer_to_training(self) -> None:
        _seen_in_training(self.encoder).update(zip(self.keys.tolist(), self.codes, strict=True))

    def encode(self, texts: Sequence[str]) -> Codes:
        """The encoder is loaded only if some text is not among these."""
        keys = np.array([text_key(text) for text in texts], np.uint64)
        places = np.searchsorted(self.keys, keys)
        is_held = np.searchsorted(self.keys, keys, "right") > places
        codes = np.empty((len(texts), self.codes.shape[1]), np.int8)
        codes[is_held] = self.codes[places[is_held]]
        if others := np.flatnonzero(~is_held).tolist():
            codes[others] = loaded(self.encoder).encode([texts[place] for place in others])
        return codes


@lru_cache(2)
def loaded(encoder: str) -> SentenceEncoder:
    return SentenceEncoder(files.folder_of(encoder))


@lru_cache(1)
def _seen_in_training(encoder: str) -> dict[int, Codes]:
    return {}


def text_key(text: str) -> int:
    return int.from_bytes(blake2b(text.encode(), digest_size=8).digest())
