"""Edits to Turtle and N-Triples, in the layout that the file already has."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from kgcomplete.editing import turtle_syntax as syntax
from kgcomplete.editing.blocks import Block, Order, cut, insert_among, sorted_place
from kgcomplete.editing.changes import Change, InexpressibleError
from kgcomplete.editing.context import FileContext
from kgcomplete.editing.names import Scope
from kgcomplete.editing.statements import ANNOTATED, annotations, triples_of
from kgcomplete.editing.turtle_syntax import Layout, PredicateObjects, Span
from kgcomplete.model.terms import Term, Triple, is_iri
from kgcomplete.model.vocabulary import TYPE
from kgcomplete.reading import read_bytes


@dataclass(frozen=True, slots=True)
class _Statement:
    """A block as it stands now. Its text is its whole lines, so that columns and comments can be seen."""

    block: Block
    text: str
    clauses: list[PredicateObjects]

    @classmethod
    def of(cls, block: Block) -> "_Statement":
        text = block.indent + block.body + block.rest
        return cls(block, text, syntax.clauses(text, list(syntax.words(text))[1:]))

    @property
    def spans(self) -> list[Span]:
        return [clause.span for clause in self.clauses]

    def becomes(self, text: str) -> None:
        end = list(syntax.words(text))[-1].end
        self.block.body, self.block.rest = text[len(self.block.indent) : end], text[end:]


class TurtleEditor:
    def __init__(self, text: str, context: FileContext) -> None:
        self._context = context
        self._scopes: dict[Block, Scope] = {}  # Prefixes may be declared anywhere, and again.
        self._last_scope = Scope({}, context.base)
        self._about: defaultdict[Term, list[Block]] = defaultdict(list)
        self._written: dict[Term, str] = {}
        self._order = Order()
        self._clause_layouts: Counter[Layout] = Counter()
        self._object_layouts: Counter[Layout] = Counter()
        self._repeated_predicates = 0
        self._axiom_parts: list[Triple] = []

        found = list(syntax.statements(text))
        self._blocks, self._end = cut(text, ((words[0].start, words[-1].end) for words in found))
        for block, words in zip(self._blocks, found, strict=True):
            if not self._declare([word.of(text) for word in words[:3]]):
                self._scopes[block] = self._last_scope
                self._learn(block, words[0].of(text))
        self._annotations: defaultdict[Triple, list[Term]] = defaultdict(list)
        for node, triple in annotations(self._axiom_parts).items():
            self._annotations[triple].append(node)
        if not self._clause_layouts:
            for blocks in self._about.values():
                self._order.learn(block.kind for block in blocks)

    def _declare(self, words: list[str]) -> bool:
        """Whether these begin a directive."""
        scope = self._last_scope
        keyword = words[0].lower().removeprefix("@")
        if keyword == "prefix":
            namespace = (scope.iri(words[2]) or "")[1:-1]
            self._last_scope = Scope({**scope.prefixes, words[1].removesuffix(":"): namespace}, scope.base)
        elif keyword == "base":
            self._last_scope = Scope(scope.prefixes, (scope.iri(words[1]) or "")[1:-1])
        return keyword in ("prefix", "base", "version")

    def _learn(self, block: Block, written_subject: str) -> None:
        """Files a statement under its subject, and counts the habits of layout that it shows."""
        subject = self._read(block, written_subject)
        statement = _Statement.of(block)
        text, clauses = statement.text, statement.clauses
        if written_subject.startswith("["):
            subject = f"[{len(self._scopes)}]"
            if not clauses:
                text = written_subject[1:-1]
                clauses = syntax.clauses(text, list(syntax.words(text)))
        self._about[subject].append(block)
        predicates = [self._read(block, clause.predicate.of(text)) for clause in clauses]
        for predicate, clause in zip(predicates, clauses, strict=True):
            block.kind, block.value = predicate, clause.values[-1]
            for written in clause.values:
                value = self._read(block, written)
                if predicate in ANNOTATED:
                    self._axiom_parts.append((subject, predicate, self._canonical(block, value)))
        if is_iri(subject):
            if len(clauses) > 1:
                self._order.learn(predicates)
            if len(predicates) != len(set(predicates)):
                self._repeated_predicates += 1
            self._clause_layouts.update(filter(None, [Layout.of(text, statement.spans)]))
            self._object_layouts.update(filter(None, (Layout.of(text, clause.objects) for clause in clauses)))

    def _read(self, block: Block, written: str) -> str:
        """The IRI, or for anything else the text itself."""
        name = TYPE if written == "a" else self._scopes[block].iri(written)
        if name:
            self._written.setdefault(name, written)
        return name or written

    def _canonical(self, block: Block, value: str) -> Term:
        """One literal can be written in many ways."""
        if not re.match(r"""["'\d.+-]|true|false""", value):
            return value
        scope = self._scopes[block]
        prologue = "".join(f"PREFIX {prefix}: <{iri}>\n" for prefix, iri in scope.prefixes.items() if prefix in value)
        [triple] = triples_of(read_bytes(f"{prologue}<a:> <a:> {value} .".encode(), "literal.ttl", base=scope.base))
        return triple[2]

    def _write(self, scope: Scope, name: Term) -> str:
        return scope.write(name, self._written.get(name))

    def _write_predicate(self, scope: Scope, predicate: Term) -> str:
        is_abbreviated = predicate == TYPE and self._written.get(TYPE, "a" if scope.prefixes else "") == "a"
        return "a" if is_abbreviated else self._write(scope, predicate)

    def change(self, change: Change) -> None:
        if change.removed:
            self._remove(change, change.removed)
        elif change.added:
            self._add(*change.added)

    def text(self) -> str:
        return "".join(map(str, self._blocks)) + self._end

    def _clauses(self, subject: Term, predicate: Term) -> Iterator[tuple[_Statement, PredicateObjects]]:
        for statement in self._statements(subject):
            for clause in statement.clauses:
                if self._read(statement.block, clause.predicate.of(statement.text)) == predicate:
                    yield statement, clause

    def _statements(self, subject: Term) -> list[_Statement]:
        return [_Statement.of(block) for block in self._about[subject] if block.body]

    def _find(self, triple: Triple) -> tuple[_Statement, PredicateObjects, int] | None:
        subject, predicate, wanted = triple
        for statement, clause in self._clauses(subject, predicate):
            for place, written in enumerate(clause.values):
                value = self._read(statement.block, written)
                if wanted == (value if is_iri(wanted) else self._canonical(statement.block, value)):
                    return statement, clause, place
        return None

    def _remove(self, change: Change, triple: Triple) -> None:
        """The new object, if there is one, takes the place of the first occurrence."""
        if not self._find(triple):
            raise InexpressibleError(change)
        new = change.new
        newline = self._context.newline
        while found := self._find(triple):
            statement, clause, place = found
            text, old = statement.text, clause.objects[place]
            if new:
                statement.becomes(text[: old.start] + self._write(self._scopes[statement.block], new) + text[old.end :])
                new = None
            elif len(clause.objects) > 1:
                statement.becomes(syntax.without_item(text, clause.objects, place, newline))
            elif len(statement.clauses) > 1:
                statement.becomes(syntax.without_item(text, statement.spans, statement.clauses.index(clause), newline))
            else:
                self._drop(statement.block)
        # OWL tools would read the axiom back from its annotation.
        for node in self._annotations[triple]:
            for block in self._about[node]:
                self._drop(block)

    def _drop(self, block: Block) -> None:
        comments = syntax.comments(block.body)
        block.body = ""
        if comments:
            block.lead += "".join(block.indent + comment + self._context.newline for comment in comments)
        elif not (block.lead + block.rest).strip() and block.rest:
            block.lead = ""

    def _add(self, subject: Term, predicate: Term, value: Term) -> None:
        statements = self._statements(subject)
        if not statements:
            self._add_subject(subject, predicate, value)
        elif self._is_one_triple_each(statements):
            blocks = [statement.block for statement in statements]
            scope = self._scopes[blocks[0]]
            if any(self._scopes[block] != scope for block in blocks):
                scope = Scope({}, scope.base)
            body = self._triple(scope, subject, predicate, value)
            insert_among(blocks, predicate, self._write(scope, value), body, self._order, self._context.newline)
        else:
            same = list(self._clauses(subject, predicate))
            repeats = self._repeated_predicates > self._object_layouts.total()
            if same and (len(same[-1][1].objects) > 1 or not repeats):
                self._add_object(*same[-1], value)
            else:
                longest = max(statements, key=lambda statement: len(statement.clauses))
                self._add_clause(same[-1][0] if same else longest, predicate, value)

    def _is_one_triple_each(self, statements: list[_Statement]) -> bool:
        sizes = {sum(len(clause.objects) for clause in statement.clauses) for statement in statements}
        return sizes == {1} and (len(statements) > 1 or not self._clause_layouts)

    def _triple(self, scope: Scope, subject: Term, predicate: Term, value: Term) -> str:
        return f"{self._write(scope, subject)} {self._write_predicate(scope, predicate)} {self._write(scope, value)} ."

    def _add_subject(self, subject: Term, predicate: Term, value: Term) -> None:
        last = self._blocks[-1]
        newline = self._context.newline
        lead = newline if self._clause_layouts else ""
        body = self._triple(self._last_scope, subject, predicate, value)
        block = Block(lead, last.indent if last.rest else " ", body, newline, kind=predicate)
        self._blocks.append(block)
        self._scopes[block] = self._last_scope
        self._about[subject].append(block)

    def _add_object(self, statement: _Statement, clause: PredicateObjects, value: Term) -> None:
        text = statement.text
        written = self._write(self._scopes[statement.block], value)
        layout = Layout.of(text, clause.objects) or _commonest(self._object_layouts) or Layout(", ")
        place = sorted_place(clause.values, written)
        statement.becomes(syntax.with_item(text, clause.objects, place, written, layout.between(text, clause.objects)))

    def _add_clause(self, statement: _Statement, predicate: Term, value: Term) -> None:
        text, spans = statement.text, statement.spans
        scope = self._scopes[statement.block]
        present = [self._read(statement.block, clause.predicate.of(text)) for clause in statement.clauses]
        if predicate in present:
            place: int | None = len(present) - present[::-1].index(predicate)
        else:
            place = self._order.place(predicate, present)
        if place is None:  # Before the last, no other line has to change.
            place = 0 if predicate == TYPE else max(len(present) - 1, 1)
        layout = Layout.of(text, spans) or _commonest(self._clause_layouts) or Layout(" ; ")
        new = f"{self._write_predicate(scope, predicate)} {self._write(scope, value)}"
        statement.becomes(syntax.with_item(text, spans, place, new, layout.between(text, spans)))


def _commonest(layouts: Counter[Layout]) -> Layout | None:
    return max(layouts, key=layouts.__getitem__, default=None)
