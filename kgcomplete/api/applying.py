"""`apply`: the reviewers' decisions, written into a file that was loaded."""

import os
from dataclasses import dataclass, field, replace
from functools import partial
from hashlib import sha256
from pathlib import Path

from kgcomplete.api import writing
from kgcomplete.api.terms import written
from kgcomplete.editing import files
from kgcomplete.editing.changes import Change, InexpressibleError
from kgcomplete.editing.context import FileContext
from kgcomplete.editing.entities import kind_of, label_of
from kgcomplete.editing.plan import plan
from kgcomplete.editing.statements import Statements, triples_of
from kgcomplete.exchange.export import save
from kgcomplete.model.document import Document
from kgcomplete.model.errors import InputError
from kgcomplete.model.terms import Triple
from kgcomplete.model.wording import counted, listing
from kgcomplete.reading import read_bytes
from kgcomplete.store import sources
from kgcomplete.store.directory import Store
from kgcomplete.store.generation import Generation
from kgcomplete.store.manifest import SOURCES, Source
from kgcomplete.store.places import places_of_path

_CHANGED = "it has changed since it was loaded. Load it again, and then apply: the decisions are kept."


@dataclass(frozen=True)
class Applied:
    path: Path
    changes: list[Change]
    dry_run: bool
    before: bytes = field(repr=False)
    after: bytes = field(repr=False)

    @property
    def diff(self) -> str:
        return files.diff(self.before, self.after, str(self.path))

    def __str__(self) -> str:
        if not self.changes:
            return f"No decision calls for a change to {self.path}."
        counts = {
            "added": sum(not change.old for change in self.changes),
            "replaced": sum(bool(change.old and change.new) for change in self.changes),
            "removed": sum(not change.new for change in self.changes),
        }
        done = listing(f"{counted(count, 'triple')} {verb}" for verb, count in counts.items() if count)
        return f"{'Would change' if self.dry_run else 'Changed'} {self.path}: {done}."


def apply(store: Store, path: str | Path, dry_run: bool = False) -> Applied:
    generation = store.current()
    file = Path(path).expanduser()
    before = _bytes(file)
    source = _source(generation, file, before, store)
    if source.syntax not in files.EDITORS:
        raise InputError(str(file), _no_editor(source.syntax))
    if source.checksum and source.checksum != sha256(before).hexdigest():
        raise InputError(str(file), _CHANGED)
    document = read_bytes(before, source.name, filename=file.name)
    statements = Statements(triples_of(document))
    _check_as_loaded(generation, source, document, statements, file)

    changes = plan(generation, statements)
    if not changes:
        return Applied(file, changes, dry_run, before, before)
    after, edited = _edit(generation, file, before, document, statements, changes)
    applied = Applied(file, changes, dry_run, before, after)
    if not dry_run:
        _write(store, source, applied, edited)
    return applied


def _write(store: Store, source: Source, applied: Applied, edited: Document) -> None:
    """The file and the store both change, or neither does."""
    file = applied.path
    if not os.access(file, os.W_OK):
        raise InputError(str(file), "it is read-only.")
    if _bytes(file) != applied.before:  # Someone saved it meanwhile.
        raise InputError(str(file), _CHANGED)
    reloaded = replace(edited, checksum=sha256(applied.after).hexdigest(), imports=source.imports)
    if source.places and Path(source.places[0]).resolve() == file.resolve():
        reloaded = replace(reloaded, path=source.places[0])
    elif Path(source.name).is_absolute():  # Its project has moved, or its store is older than places.
        typed, *_ = places_of_path(file, store.path)
        reloaded = replace(reloaded, name=str(file.resolve()), path=typed)
    save([applied.after], file)
    try:
        writing.load(store, [reloaded], [], None, source.background)
    except BaseException:
        if source in store.current().sources:
            save([applied.before], file)
        raise


def _bytes(file: Path) -> bytes:
    if not file.is_file():
        raise InputError(str(file), "this is not a file. Name one that was loaded.")
    return file.read_bytes()


def _source(generation: Generation, file: Path, data: bytes, store: Store) -> Source:
    """By its path or, if it was loaded under a name, by its content."""
    places = set(places_of_path(file, store.path))
    for source in generation.sources:
        if places.intersection((source.name, *source.places)):
            return source
    checksum = sha256(data).hexdigest()
    for source in generation.sources:
        if not source.places and source.checksum == checksum:
            return source
    raise InputError(str(file), "it is not loaded as it is now. Load it; 'kgcomplete status' lists the sources.")


def _no_editor(syntax: str) -> str:
    if syntax.partition(",")[0] in files.EDITORS:
        return "it is packed. Unpack it, and load that file in its place."
    return (
        f"apply edits OBO, OWL functional syntax, Turtle and N-Triples, and this is {syntax}. "
        "'kgcomplete export --accepted --format kgcl' or '--format robot' gives the changes to other tools."
    )


def _check_as_loaded(
    generation: Generation, source: Source, document: Document, statements: Statements, file: Path
) -> None:
    """An older store has no checksum, and the same bytes read otherwise with another base or release."""
    terms, quads = sources.load(generation.folder / SOURCES, source.digest)
    loaded = Statements(triples_of(replace(document, terms=terms, quads=quads)))
    if any(loaded.differences(statements)):
        cause = "it was loaded with --base" if source.checksum else "it has changed since it was loaded"
        advice = "Load it again, with no --base, and then apply: the decisions are kept."
        raise InputError(str(file), f"{cause}, or another release read it otherwise. {advice}")


def _edit(
    generation: Generation, file: Path, data: bytes, document: Document, statements: Statements, changes: list[Change]
) -> tuple[bytes, Document]:
    """The new bytes, and what they read as."""

    def refusal(triple: Triple | None) -> InputError:
        what = f"the change to {written(generation, triple)}" if triple else "these changes"
        advice = "Edit it by hand and load it again, or undo that decision."
        return InputError(str(file), f"{what} cannot be made in its text, so nothing was written. {advice}")

    text = files.Text(data)
    base = Path("/", document.name).as_uri()
    kind, label = partial(kind_of, generation), partial(label_of, generation)
    context = FileContext(text.newline, base, document.prefixes, statements, kind, label)
    try:
        after = text.edited(document.syntax, context, changes)
        edited = read_bytes(after, document.name, filename=file.name)
    except InexpressibleError as error:
        raise refusal(error.change.removed or error.change.added) from None
    except InputError as error:
        raise refusal(None) from error
    if faults := files.unintended(statements, Statements(triples_of(edited)), changes):
        intended = {triple for change in changes for triple in (change.added, change.removed)}
        raise refusal(next((triple for triple in faults if triple in intended), None))
    return after, edited
