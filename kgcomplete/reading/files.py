"""Files and folders, with the imports that a catalog beside them resolves."""

import logging
import os
import sys
from collections import deque
from collections.abc import Mapping
from dataclasses import replace
from hashlib import sha256
from pathlib import Path
from urllib.parse import urljoin, urlsplit

from kgcomplete.model.document import Document
from kgcomplete.model.errors import InputError, RequestError
from kgcomplete.model.wording import counted
from kgcomplete.reading.content import Content, bytes_of
from kgcomplete.reading.sources import name_by_content, read_bytes
from kgcomplete.reading.syntaxes import EXTENSIONS, extension_of

log = logging.getLogger("kgcomplete")

CATALOG = "catalog-v001.xml"
STANDARD_INPUT = Path("-")
_MAY_BE_TABLES = ("csv", "tsv", "txt", "")


def read(
    *paths: Path, name: str | None = None, base: str | None = None, prefixes: Mapping[str, str] | None = None
) -> list[Document]:
    """Files, the files of folders, or standard input for "-". Then what they import, each file once.

    Tables come last, because they may use the `prefixes` and those that the other files declare.
    """
    files = [named for path in paths for named in _named(path, name).items()]
    files.sort(key=lambda named: extension_of(named[0].name) in _MAY_BE_TABLES)
    pending = deque((file, called, dict[str, Path]()) for file, called in files)
    seen, documents, known = {file.resolve() for file, _ in files}, [], dict(prefixes or {})
    while pending:
        file, called, catalog = pending.popleft()
        if file == STANDARD_INPUT:
            data = sys.stdin.buffer.read()
            document = read_bytes(data, called or name_by_content("standard input", data), base=base, prefixes=known)
        else:
            data = bytes_of(file)
            document = read_bytes(data, called, base=base, filename=file.name, prefixes=known)
            document = replace(document, path="" if name else str(file), checksum=sha256(data).hexdigest())
        known |= document.prefixes
        if document.imports:
            catalog = _catalog(file.absolute().with_name(CATALOG)) | catalog
        for imported in (catalog[iri] for iri in document.imports if iri in catalog):
            if imported not in seen:
                seen.add(imported)
                pending.appendleft((imported, str(imported), catalog))
        documents.append(replace(document, imports=tuple(iri for iri in document.imports if iri not in catalog)))
    return documents


def _named(path: Path, name: str | None) -> dict[Path, str]:
    """The files that a path stands for, each with the name of its source, or "" if it has none."""
    if path == STANDARD_INPUT:
        return {path: name or ""}
    if path.parts[:1] in (("http:",), ("https:",)):
        raise RequestError("Nothing is fetched. Download the file, or for a SPARQL store use --endpoint URL.")
    path = Path(os.path.abspath(path.expanduser()))  # noqa: PTH100 - A link's own extension names the syntax.
    name = name or str(path.resolve())
    if not path.is_dir():
        return {path: name}
    return {file: f"{name}/{file.relative_to(path).as_posix()}" for file in _files_in(path)}


def _files_in(folder: Path) -> list[Path]:
    """The files to read, at any depth."""

    def refuse(error: OSError) -> None:
        raise InputError(error.filename, f"{error.strerror}.")

    files: list[Path] = []
    for parent, folders, names in os.walk(folder, onerror=refuse):
        folders[:] = [name for name in folders if name[0] != "." and not _is_store(Path(parent, name))]
        files += [Path(parent, name) for name in names if name != CATALOG and not name.startswith((".", "~$"))]
    wanted = sorted(file for file in files if extension_of(file.name) in EXTENSIONS)
    if not wanted:
        raise InputError(str(folder), f"no file in this folder ends in .{', .'.join(EXTENSIONS)}. Name the files.")
    if skipped := sorted({*files} - {*wanted}):
        log.info("Skipped %s of %s by extension, such as %s.", counted(len(skipped), "file"), folder, skipped[0].name)
    return wanted


def _is_store(folder: Path) -> bool:
    """A store keeps copies of its sources, and is often made beside them."""
    return (folder / "lock").is_file() and any(folder.glob("*/manifest.json"))


def _catalog(file: Path) -> dict[str, Path]:
    """The entries of an OASIS XML catalog that lead to a file on this machine."""
    if not file.is_file():
        return {}
    from urllib.request import url2pathname

    from kgcomplete.reading.xml import parse_elements

    entries = {}
    for entry in parse_elements(Content(str(file), bytes_of(file), file.as_uri())):
        if entry.tag.rpartition("}")[2] == "uri":
            target = urlsplit(urljoin(urljoin(file.as_uri(), entry.base or ""), entry.get("uri", "")))
            local = Path(url2pathname(target.path))
            if target.scheme == "file" and not target.netloc and local.is_file():
                entries[entry.get("name", "")] = local.resolve()
    return entries
