"""What the prefixes in a table mean. A table seldom declares any, so it borrows those of other sources."""

import logging
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace

from kgcomplete.model.errors import RequestError
from kgcomplete.model.vocabulary import PREFIXES, WELL_KNOWN_PREFIXES

log = logging.getLogger("kgcomplete")

Prefixes = Mapping[str, str]


@dataclass(frozen=True)
class Lenders:
    """The prefixes that tables may borrow. Each mapping is keyed by the name of a source."""

    alongside: Mapping[str, Prefixes] = field(default_factory=dict)  # Declared by the sources of this command.
    stored: Mapping[str, Prefixes] = field(default_factory=dict)  # Declared by the sources in the store.
    earlier: Mapping[str, Prefixes] = field(default_factory=dict)  # Borrowed by the tables in the store.
    #: From a file's name and path to the other names under which the store has it, as after its folder was renamed.
    former_names: Callable[[str, str], Iterable[str]] = lambda name, path: ()

    def joined_by(self, files: Iterable[tuple[str, str, Prefixes]]) -> "Lenders":
        """With these files in the command, each given by its name, its path and what it declares."""
        alongside, stored, earlier = dict(self.alongside), dict(self.stored), dict(self.earlier)
        for name, path, declared in files:
            alongside[name] = declared
            for former in self.former_names(name, path):
                stored.pop(former, None)
                earlier.setdefault(name, self.earlier[former])
        return replace(self, alongside=alongside, stored=stored, earlier=earlier)


class TablePrefixes:
    """Settles each prefix when a cell first uses it, so that sources may disagree on all the others."""

    def __init__(self, table: str, declared: Prefixes, lenders: Lenders) -> None:
        self.borrowed: dict[str, str] = {}
        self._table = table
        self._earlier = lenders.earlier.get(table, {})
        self._alongside = lenders.alongside
        # What this command loads again no longer declares what its stored version does.
        replaced = {table, *lenders.alongside}
        self._stored = {source: prefixes for source, prefixes in lenders.stored.items() if source not in replaced}
        self._settled: dict[str, str | None] = {**declared, **PREFIXES}

    def get(self, prefix: str, /) -> str | None:
        """The namespace, or None if the prefix has no meaning."""
        if prefix not in self._settled:
            self._settled[prefix] = self._borrow(prefix)
        return self._settled[prefix]

    def _borrow(self, prefix: str) -> str | None:
        earlier = self._earlier.get(prefix)
        namespace = self._choose(prefix, earlier)
        if namespace:
            self.borrowed[prefix] = namespace
        if earlier and namespace != earlier:
            log.warning("%s: '%s:' now means <%s>, and no longer <%s>.", self._table, prefix, namespace, earlier)
        return namespace

    def _choose(self, prefix: str, earlier: str | None) -> str | None:
        built_in = WELL_KNOWN_PREFIXES.get(prefix)
        meanings = _meanings(prefix, self._alongside)
        if not meanings:
            if earlier and earlier == built_in:
                return earlier
            meanings = _meanings(prefix, self._stored)
        if not meanings:
            return earlier or built_in
        if earlier in meanings:
            return earlier
        if len(meanings) > 1:
            rivals = " and ".join(f"<{iri}> in {source}" for iri, source in list(meanings.items())[:2])
            advice = "Load the table together with only the one that it follows, or write full IRIs."
            raise RequestError(f"the prefix '{prefix}:' means {rivals}. {advice}")
        return next(iter(meanings))


def _meanings(prefix: str, sources: Mapping[str, Prefixes]) -> dict[str, str]:
    """Each namespace that is declared for the prefix, with a source that declares it."""
    return {prefixes[prefix]: source for source, prefixes in sources.items() if prefix in prefixes}
