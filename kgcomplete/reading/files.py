"""Files and folders, with the imports that a catalog beside them resolves."""

import logging
import os
import sys
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, replace
from hashlib import sha256
from pathlib import Path
from typing import Any
from urllib.parse import urljoin, urlsplit

from kgcomplete.model.document import Document
from kgcomplete.model.errors import InputError, RequestError
from kgcomplete.model.wording import counted
from kgcomplete.reading.content import Content, bytes_of
from kgcomplete.reading.prefixes import Lenders
from kgcomplete.reading.sources import ReadOptions, Unparsed, name_by_content, recognise
from kgcomplete.reading.syntaxes import EXTENSIONS, extension_of
from kgcomplete.reading.tables.kinds import declared_prefixes

log = logging.getLogger("kgcomplete")

CATALOG = "catalog-v001.xml"
STANDARD_INPUT = Path("-")


def read(*paths: Path, name: str | None = None, lenders: Lenders | None = None, **options: Any) -> list[Document]:
    """Files, the files of folders, or standard input for "-". Then what they import, each file once.

    Tables are parsed last, because they may use the prefixes of all the other files as well as those of `lenders`.
    The `options` are those of `ReadOptions`.
    """
    files = [named for path in paths for named in _named(path, name).items()]
    pending = deque((file, called, dict[str, Path]()) for file, called in files)
    seen = {file.resolve() for file, _ in files}
    documents: list[Document] = []
    tables: list[_File] = []
    while pending:
        path, called, catalog = pending.popleft()
        file = _open(path, called, ReadOptions(**options), is_named=bool(name))
        if file.source.is_table:
            tables.append(file)
            continue
        document = file.parse()
        if document.imports:
            catalog = _catalog(path.absolute().with_name(CATALOG)) | catalog
        for imported in (catalog[iri] for iri in document.imports if iri in catalog):
            if imported not in seen:
                seen.add(imported)
                pending.appendleft((imported, str(imported), catalog))
        documents.append(replace(document, imports=tuple(iri for iri in document.imports if iri not in catalog)))

    if not tables:
        return documents
    declarations = [(document.name, document.path, document.prefixes) for document in documents]
    for table in tables:
        declarations.append((table.source.content.name, table.path, declared_prefixes(table.source.content)))
    lenders = (lenders or Lenders()).joined_by(declarations)
    return documents + [table.parse(lenders) for table in tables]


@dataclass(frozen=True)
class _File:
    source: Unparsed
    path: str = ""  # See `Document`.
    checksum: str = ""

    def parse(self, lenders: Lenders | None = None) -> Document:
        return replace(self.source.parse(lenders), path=self.path, checksum=self.checksum)


def _open(path: Path, called: str, options: ReadOptions, is_named: bool) -> _File:
    if path == STANDARD_INPUT:
        data = sys.stdin.buffer.read()
        return _File(recognise(data, called or name_by_content("standard input", data), options))
    _check_name(called)
    _check_name(str(path))
    data = bytes_of(path)
    source = recognise(data, called, options, filename=path.name)
    return _File(source, "" if is_named else str(path), sha256(data).hexdigest())


def _check_name(name: str) -> None:
    """A name is stored and shown, and an old archive may hold one in another encoding."""
    readable = os.fsencode(name).decode(errors="replace")
    if readable.encode() != os.fsencode(name):
        raise InputError(readable, "its name is not UTF-8. Rename it.")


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
    files = [file for file in _walk(folder) if file.name != CATALOG and not file.name.startswith((".", "~$"))]
    wanted = sorted(file for file in files if extension_of(file.name) in EXTENSIONS)
    if not wanted:
        raise InputError(str(folder), f"no file in this folder ends in .{', .'.join(EXTENSIONS)}. Name the files.")
    if skipped := sorted({*files} - {*wanted}):
        log.info("Skipped %s of %s by extension, such as %s.", counted(len(skipped), "file"), folder, skipped[0].name)
    return wanted


def _walk(top: Path) -> Iterator[Path]:
    """Follows links to folders, and enters each folder once: by its own path where that lies under `top`."""

    def refuse(error: OSError) -> None:
        raise InputError(error.filename, f"{error.strerror}.")

    entered = set(top.resolve().parents)  # A link upwards is a cycle, and would bring in all that lies beside `top`.
    roots = deque([top])
    while roots:
        for parent, folders, names in os.walk(roots.popleft(), onerror=refuse):
            here = Path(parent)
            if here.resolve() in entered:
                folders.clear()
                continue
            entered.add(here.resolve())
            folders[:] = sorted(name for name in folders if name[0] != "." and not _is_store(here / name))
            roots.extend(here / name for name in folders if (here / name).is_symlink())
            yield from (here / name for name in names)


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
