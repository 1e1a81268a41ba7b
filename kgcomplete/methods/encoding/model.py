"""Running an encoder: from texts to vectors."""

import json
import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TypeAlias

import numpy as np
from joblib import cpu_count
from numpy.typing import NDArray

from kgcomplete.methods.encoding import files
from kgcomplete.model.errors import RequestError
from kgcomplete.model.progress import tracked

Codes: TypeAlias = NDArray[np.int8]  # Texts × dimensions. Only the direction of a row counts.

_TOKENS = 48  # What a term is gets said early, and the time grows with the length.
_TEXTS_A_JOB = 100


class SentenceEncoder:
    def __init__(self, folder: Path) -> None:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # Otherwise it reports to its maker.
        import onnxruntime
        from tokenizers import Tokenizer, Truncation

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 4  # Its errors are raised too.
        try:
            self._session = onnxruntime.InferenceSession(folder / files.MODEL, options, ["CPUExecutionProvider"])
            self._inputs = [each.name for each in self._session.get_inputs()]
            tokenizer = Tokenizer.from_file(folder / files.TOKENIZER)
            tokenizer.padding = None
            tokenizer.truncation = Truncation(_TOKENS)
            self._tokenizer = tokenizer.compile()
            path = folder / files.POOLING
            pooling = json.loads(path.read_bytes()) if path.exists() else {}
            self._takes_first_token = pooling.get("pooling_mode_cls_token", False)
            self.dimensions = len(self._encode("A text."))
        except Exception as error:  # Both libraries raise plain exceptions.
            cause = str(error).partition("\n")[0].replace(f"{folder}/", "")[:200]
            advice = "Choose a sentence encoder with 'kgcomplete config encoder'."
            raise RequestError(f"The encoder cannot be run ({cause}). {advice}") from None

    def encode(self, texts: Sequence[str]) -> Codes:
        """Trials wait for this together, each in a job of one core. So it starts threads of its own."""
        jobs = [texts[start : start + _TEXTS_A_JOB] for start in range(0, len(texts), _TEXTS_A_JOB)]
        if len(jobs) < 2:
            return self._encode_each(texts)
        with ThreadPoolExecutor(cpu_count()) as pool:
            return np.vstack(list(tracked(pool.map(self._encode_each, jobs), "encoding texts", len(jobs))))

    def _encode_each(self, texts: Sequence[str]) -> Codes:
        """One at a time: a quantised model scales by the whole batch, so a text's vector would depend on the others."""
        return np.array([self._encode(text) for text in texts], np.int8).reshape(len(texts), self.dimensions)

    def _encode(self, text: str) -> Codes:
        tokens = self._tokenizer.encode(text)
        given = {"input_ids": tokens.ids, "attention_mask": tokens.attention_mask, "token_type_ids": tokens.type_ids}
        [output], *_ = self._session.run(None, {name: np.array([given[name]], np.int64) for name in self._inputs})
        by_token = np.atleast_2d(output)  # A model that pools by itself gives one row.
        vector = by_token[0] if self._takes_first_token else by_token.mean(axis=0)
        code: Codes = np.round(127 * vector / np.abs(vector).max()).astype(np.int8)
        return code
