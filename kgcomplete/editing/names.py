"""Terms as Turtle and the functional syntax write them."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

import pyoxigraph as ox

from kgcomplete.model.terms import Term, is_iri

_ABSOLUTE = re.compile(r"<[A-Za-z][\w+.-]*:[^\\]*>")
_LOCAL_NAME = re.compile(r"\w([\w.-]*[\w-])?", re.ASCII)
_PREFIXED = re.compile(r"((?:[^\W\d_][\w.-]*)?):(.*)")


@dataclass(frozen=True, slots=True)
class Scope:
    """The prefixes and the base at one point of a file."""

    prefixes: Mapping[str, str]
    base: str

    def iri(self, written: str) -> Term | None:
        """None for a literal, a blank node or an expression."""
        if written.startswith("<") and not written.startswith("<<"):
            if _ABSOLUTE.fullmatch(written):
                return written
            [quad] = ox.parse(f"<a:> <a:> {written} .", ox.RdfFormat.TURTLE, base_iri=self.base, lenient=True)
            return str(quad.object)
        name = _PREFIXED.fullmatch(written)
        if name and name[1] in self.prefixes:
            local = name[2].replace("\\", "")
            return f"<{self.prefixes[name[1]]}{local}>"
        return None

    def write(self, name: Term, as_before: str | None) -> str:
        """As it was written before, if that still means it, or else with the longest prefix that fits."""
        if as_before and self.iri(as_before) == name:
            return as_before
        for prefix, namespace in sorted(self.prefixes.items(), key=lambda entry: -len(entry[1])):
            if is_iri(name) and name.startswith(namespace, 1):
                local = name[len(namespace) + 1 : -1]
                if _LOCAL_NAME.fullmatch(local):
                    return f"{prefix}:{local}"
        return name
