"""The verbs that change a store. Each ends in one new generation, or changes nothing."""

import getpass
import logging
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from pathlib import Path

from kgcomplete.api.settings import with_setting
from kgcomplete.api.status import Outcomes, Sources
from kgcomplete.learning.runs import methods_by_task, train_all
from kgcomplete.model.document import Document
from kgcomplete.model.errors import InputError, RequestError
from kgcomplete.model.inference import Review
from kgcomplete.model.settings import Options
from kgcomplete.model.terms import Triple, is_iri, is_resource
from kgcomplete.publishing.publish import publishing
from kgcomplete.store.directory import Store
from kgcomplete.store.draft import Draft, now
from kgcomplete.store.generation import Generation
from kgcomplete.store.manifest import Manifest

log = logging.getLogger("kgcomplete")


def load(store: Store, documents: list[Document], paths: Sequence[Path], name: str | None, background: bool) -> Sources:
    folders = [name or str(path.resolve()) for path in paths]
    empty = {document.name for document in documents if not len(document.quads) and not document.conditionals}
    with publishing(store) as draft:
        for earlier in draft.manifest.sources.values():
            if earlier.name in empty and (earlier.triples or earlier.conditionals):  # As a failed download leaves it.
                raise InputError(earlier.name, "it is now empty. To drop what it held, unload it.")
        added = {document.name: draft.add_source(document, background) for document in documents}
        for gone in {inside for folder in folders for inside in _within(draft, folder)} - added.keys():
            if name or not Path(gone).exists():  # One that the folder's reader skips was loaded by itself.
                log.info("Unloading %s, which is no longer there", gone)
                del draft.manifest.sources[gone]
        documents.clear()  # They are on disk now, and indexing needs the memory.
    present = {iri for source in draft.manifest.sources.values() for iri in source.ontologies}
    for source in added.values():
        if absent := sorted(set(source.imports) - present):
            rest = f" and {len(absent) - 1} more, which are" if absent[1:] else ", which is"
            log.warning("%s imports <%s>%s not loaded. Nothing is fetched: load a copy.", source.name, absent[0], rest)
    return Sources(added.values())


def unload(store: Store, names: Iterable[str | Path]) -> Sources:
    store.current()
    with publishing(store) as draft:
        sources, gone = draft.manifest.sources, set[str]()
        for name in map(str, names):
            by_file = [full for full in sources if Path(full).name == name]
            found = name.strip() and (_within(draft, name) or _within(draft, str(Path(name).expanduser().resolve())))
            if not found and len(by_file) != 1:
                how_many = f"{len(by_file)} sources are" if by_file else "No source is"
                raise RequestError(f"{how_many} called '{name}'. 'kgcomplete status' lists them.")
            gone.update(found or by_file)
        return Sources(sources.pop(name) for name in sorted(gone))


def _within(draft: Draft, name: str) -> list[str]:
    """The source of this name, or else those of this folder."""
    sources = draft.manifest.sources
    return [name] if name in sources else [full for full in sources if full.startswith(name.rstrip("/") + "/")]


def configure(store: Store, key: str, values: Sequence[str]) -> None:
    if not store.newest():  # A mistake must not leave a new store's folder behind.
        with_setting(Generation(store.path, Manifest()), key, values)
    with publishing(store) as draft:
        draft.manifest.settings = with_setting(draft.previous or Generation(draft.folder, draft.manifest), key, values)


def complete(store: Store, tasks: Sequence[str], options: Options, cluster: str | None) -> Outcomes:
    """Trains without the writer's lock, so that loads and reviews go on meanwhile."""
    methods = methods_by_task(tasks, options.methods)
    _check_device(options.device)
    repair(store)  # An unwritable store should fail now, and not after the training.
    with _workers(cluster):
        results = train_all(store.current(), methods, options)
    with publishing(store) as draft:
        while results:
            draft.add_run(*results.pop(0))
    return Outcomes.of(store.current(), list(methods))


def _check_device(device: str) -> None:
    if device != "cpu":
        import torch

        try:
            torch.zeros(1, device=device).item()
        except (RuntimeError, AssertionError, ImportError) as error:
            raise RequestError(f"The device '{device}' cannot be used: {str(error).splitlines()[0][:200]}") from None


def _workers(cluster: str | None) -> AbstractContextManager[None]:
    if cluster is None:
        return nullcontext()
    from kgcomplete.api.cluster import on_cluster

    return on_cluster(cluster)


def review(store: Store, decisions: Iterable[tuple[Triple, str]], reviewer: str | None, sampled: bool) -> list[Review]:
    store.current()
    reviewer, made = reviewer or _login(), []
    with publishing(store) as draft:
        assert draft.previous
        for triple, decision in decisions:
            earlier = draft.reviews.get(triple)
            if decision == "undo":
                if not earlier:
                    raise RequestError(f"There is no decision on {' '.join(triple)} to undo.")
                made.append(draft.reviews.pop(triple))
            elif decision not in ("accept", "reject"):
                raise RequestError(f"A decision is accept, reject or undo, not '{decision}'.")
            elif earlier and earlier.decision == decision:
                made.append(earlier)
            else:
                origin = earlier.origin if earlier else draft.previous.inferences.get(triple)
                if not origin:
                    _check_unguessed(draft.previous, triple, decision, known=not earlier)
                was_sampled = sampled or bool(earlier and earlier.sampled)
                made.append(
                    Review(triple, "accept" if decision == "accept" else "reject", reviewer, now(), origin, was_sampled)
                )
                draft.reviews[triple] = made[-1]
    return made


def _check_unguessed(generation: Generation, triple: Triple, decision: str, known: bool) -> None:
    """A triple that was never stored as a guess, such as one from `predict`, may be reviewed too."""
    graph = generation.snapshot
    if not is_resource(triple[0]) or not is_iri(triple[1]):
        raise RequestError(f"{' '.join(triple)} is not an RDF triple.")
    if unknown := [term for term in triple if is_resource(term) and term not in graph.terms]:
        raise RequestError(f"No source mentions {unknown[0]}.")
    if decision == "reject" and known and graph.known.contains(graph.terms.encode([triple]))[0]:
        raise RequestError(f"{' '.join(triple)} is not a guess: the sources state or entail it. Change them instead.")


def _login() -> str:
    with suppress(OSError, KeyError):  # A container's user may have no name.
        return getpass.getuser()
    return "unknown"


def repair(store: Store) -> list[str]:
    """Every write first rebuilds what is damaged, and this one does nothing else."""
    with publishing(store, thorough=True) as draft:
        return sorted(draft.damaged)
