"""Where encoders are kept on this machine, and how they get there. Only `install` uses the network.

The setting is NAME@DIGEST. It says exactly which model is meant, and names no folder: each is copied into the user's
cache under its digest.
"""

import hashlib
import os
import re
import shutil
import tempfile
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from kgcomplete.model.errors import RemoteError, RequestError

MODEL = "model.onnx"
TOKENIZER = "tokenizer.json"
POOLING = "pooling.json"
EXAMPLE = "Xenova/all-MiniLM-L6-v2"

#: Where a published model has each file. Quantised models come first, since they are small and quick.
_PUBLISHED = {
    MODEL: [
        f"{folder}{name}.onnx" for name in ("model_quantized", "model_quint8_avx2", "model") for folder in ("onnx/", "")
    ],
    TOKENIZER: ["tokenizer.json"],
    POOLING: ["1_Pooling/config.json"],
}
_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*")
_DIGEST_LENGTH = 16


def name_of(setting: str) -> str:
    return setting.rpartition("@")[0]


def folder_of(setting: str) -> Path:
    """Of an encoder that is installed."""
    folder = _cache() / setting[-_DIGEST_LENGTH:]
    if not (folder / MODEL).is_file() or not (folder / TOKENIZER).is_file():
        name = name_of(setting)
        advice = f"Run 'kgcomplete config encoder {name if '/' in name else 'FOLDER'}' as this user."
        raise RequestError(f"The encoder {name} is not installed on this machine. {advice}")
    return folder


def install(given: str, check: Callable[[Path], object]) -> str:
    """From a folder, or by its name on Hugging Face. `check` tries the files first. Returns the setting."""
    source = Path(given).expanduser()
    if given and source.is_dir():
        present = [path for paths in _PUBLISHED.values() for path in paths if (source / path).is_file()]
        files = {file: source / path for file, path in _chosen(given, present).items()}
        name = source.resolve().name
    elif _HUB_NAME.fullmatch(given):
        files = _downloaded(given)
        name = given
    else:
        raise RequestError(f"'{given[:200]}' is neither a folder nor the name of a model, such as {EXAMPLE}.")
    digest = hashlib.sha256(b"".join(_digest(path) for path in files.values())).hexdigest()[:_DIGEST_LENGTH]
    installed = _cache() / digest
    _cache().mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=_cache()) as draft:
        for file, path in files.items():
            shutil.copyfile(path, Path(draft, file))
        check(Path(draft))
        installed.mkdir(exist_ok=True)
        for file in reversed(files):  # The model comes last, since it marks the folder as whole.
            Path(draft, file).replace(installed / file)
    return f"{name}@{digest}"


def _cache() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "kgcomplete" / "encoders"


def _digest(path: Path) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()


def _chosen(given: str, present: Collection[str]) -> dict[str, str]:
    """For each file, the first of its published paths that is there."""
    found = {file: [path for path in paths if path in present] for file, paths in _PUBLISHED.items()}
    if not found[MODEL] or not found[TOKENIZER]:
        advice = f"Choose a sentence encoder that was exported to ONNX, such as {EXAMPLE}."
        raise RequestError(f"{given} has no {TOKENIZER if found[MODEL] else f'onnx/{MODEL}'}. {advice}")
    return {file: paths[0] for file, paths in found.items() if paths}


def _downloaded(name: str) -> dict[str, Path]:
    from huggingface_hub import hf_hub_download, model_info

    with _hub_errors(name):
        info = model_info(name)
    paths = _chosen(name, [sibling.rfilename for sibling in info.siblings or ()])
    with _hub_errors(name):
        return {file: Path(hf_hub_download(name, path)) for file, path in paths.items()}


@contextmanager
def _hub_errors(name: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # The client's errors change with the HTTP library that its release uses.
        cause = str(error).strip().partition("\n")[0][:200]
        advice = "Check the name, or download the model elsewhere and give its folder."
        raise RemoteError(f"{name} is no folder, and cannot be had from Hugging Face ({cause}). {advice}") from error
