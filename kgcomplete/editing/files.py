"""A file's bytes before and after its changes, which are checked by reading the result."""

import json
import re
from collections import Counter
from collections.abc import Callable
from difflib import unified_diff

from kgcomplete.editing.changes import Change
from kgcomplete.editing.context import Editor, FileContext
from kgcomplete.editing.functional import FunctionalEditor
from kgcomplete.editing.obo import OboEditor
from kgcomplete.editing.statements import Statements, annotations, without_labels
from kgcomplete.editing.turtle import TurtleEditor
from kgcomplete.model.terms import Triple

#: By `Document.syntax`.
EDITORS: dict[str, Callable[[str, FileContext], Editor]] = {
    "OBO": OboEditor,
    "OWL functional syntax": FunctionalEditor,
    "Turtle": TurtleEditor,
    "N-Triples": TurtleEditor,
}
_MARK = "\ufeff"
_MARKED_ENCODINGS = ("utf-8", "utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be")
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")


class Text:
    """Decoded so that it encodes to the same bytes."""

    def __init__(self, data: bytes) -> None:
        marked = (encoding for encoding in _MARKED_ENCODINGS if data.startswith(_MARK.encode(encoding)))
        self._encoding = next(marked, json.detect_encoding(data))
        self.whole = data.decode(self._encoding)
        line_ends = Counter(re.findall(r"\r\n?|\n", self.whole))
        self.newline = max(line_ends, key=line_ends.__getitem__, default="\n")

    def edited(self, syntax: str, context: FileContext, changes: list[Change]) -> bytes:
        mark = _MARK if self.whole.startswith(_MARK) else ""
        missing_end = "" if self.whole.endswith(("\n", "\r")) else self.newline
        editor = EDITORS[syntax](self.whole.removeprefix(mark) + missing_end, context)
        # Removals come last, so that what they remove still shows where the new belongs.
        for change in sorted(changes, key=lambda change: not change.new):
            editor.change(change)
        return (mark + editor.text().removesuffix(missing_end)).encode(self._encoding)


def diff(before: bytes, after: bytes, name: str) -> str:
    """In the unified form."""
    lines = unified_diff(_LINE.findall(Text(before).whole), _LINE.findall(Text(after).whole), name, name)
    return "".join(line if line[-1] in "\r\n" else f"{line}\n\\ No newline at end of file\n" for line in lines)


def unintended(before: Statements, after: Statements, changes: list[Change]) -> list[Triple]:
    """Where the edited file differs from what the changes meant. A triple takes its annotations along."""
    removed = {change.removed for change in changes if change.removed}
    added = {change.added for change in changes if change.added}
    notes = {node for node, triple in annotations(before.triples).items() if triple in removed}
    may_go = Counter(without_labels(triple) for triple in before.triples if triple[0] in notes)
    lost, gained = Statements((before.triples - removed) | added).differences(after)
    return sorted({*(lost - may_go), *gained, *(added - after.triples), *(removed & after.triples)})
