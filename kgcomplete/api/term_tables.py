"""`suggest --file`: a table of new terms comes back for people, for `review --file`, for `load` or for ROBOT."""

import logging
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from pyoxigraph import Literal

from kgcomplete.answering.suggest import vacancies
from kgcomplete.api.suggesting import Existing, Suggestion, new_term, suggest_all, task_of
from kgcomplete.api.terms import readable
from kgcomplete.exchange.tables import TRIPLE_COLUMNS, as_cell
from kgcomplete.methods.arrivals import Conventions
from kgcomplete.model.errors import InputError, RequestError
from kgcomplete.model.terms import Term, is_iri
from kgcomplete.model.view import PLAUSIBLE
from kgcomplete.model.vocabulary import BROADER, NAMES, OBO, SUBCLASS, THING, TYPE, term
from kgcomplete.model.wording import counted
from kgcomplete.reading.names import cell_namer
from kgcomplete.reading.new_terms import TermRow, read_new_terms
from kgcomplete.store.generation import Generation

log = logging.getLogger("kgcomplete")

_OBO_ID = re.compile(r"([A-Za-z][A-Za-z0-9]*):(\d+)")
_DECLARED_AS = {SUBCLASS: term("owl:Class"), BROADER: term("skos:Concept")}
_KINDS_FOR_ROBOT = {SUBCLASS: "owl:Class", BROADER: term("skos:Concept")[1:-1]}


@dataclass(frozen=True)
class TermTable:
    suggestions: list[Suggestion]
    subjects: list[Term]  # The IRI of each new term.
    conventions: Conventions

    def for_review(self) -> Iterator[str]:
        """A row for each place. A term that has none gets one under owl:Thing, which a reviewer can correct."""
        notes = ("confidence", "subject_label", "object_label", "may_exist_as", "reason")
        yield _line(*TRIPLE_COLUMNS, *notes, "decision")
        for subject, each in zip(self.subjects, self.suggestions, strict=True):
            places = [(place.term, f"{place.confidence:.2f}", place.name, place.reason) for place in each.places]
            for kind, confidence, name, reason in places or [(THING, "", "", "Nothing speaks for any place.")]:
                texts = map(as_cell, (each.label, name, _existing(each), reason))
                yield _line(subject, self.conventions.placing, kind, confidence, *texts, "")

    def as_turtle(self) -> Iterator[str]:
        """The terms without their places, written as the graph writes its own."""
        conventions = self.conventions
        for subject, each in zip(self.subjects, self.suggestions, strict=True):
            said = [f"{TYPE} {_DECLARED_AS[conventions.placing]}"] if conventions.placing in _DECLARED_AS else []
            for predicate, text in ((conventions.naming, each.label), (conventions.defining, each.definition)):
                if text:
                    said.append(f"{predicate} {Literal(text, language=conventions.language or None)}")
            yield f"{subject} " + " ;\n    ".join(said) + " .\n\n"

    def for_robot(self) -> Iterator[str]:
        """A row for each term, with its plausible places. ROBOT ignores the last two columns, which are for people."""
        conventions = self.conventions
        placing = {SUBCLASS: "SC %", TYPE: "TI %"}.get(conventions.placing, f"AI {conventions.placing[1:-1]}")
        kind = _KINDS_FOR_ROBOT.get(conventions.placing, "owl:NamedIndividual")
        texts = (
            f"AL {predicate[1:-1]}@{conventions.language}" if conventions.language else f"A {predicate[1:-1]}"
            for predicate in (conventions.naming, conventions.defining)
        )
        yield _line("id", "kind", "label", "definition", "place", "suggestions", "may_exist_as")
        yield _line("ID", "TYPE", *texts, f"{placing} SPLIT=|", "", "")
        for subject, each in zip(self.subjects, self.suggestions, strict=True):
            plausible = "|".join(place.term[1:-1] for place in each.places if place.confidence >= PLAUSIBLE)
            offered = "; ".join(f"{place.name} {place.confidence:.2f}" for place in each.places)
            label, definition, *notes = map(_robot_cell, (each.label, each.definition, offered, _existing(each)))
            yield _line(subject[1:-1], kind, label, definition, plausible, *notes)


def suggest_table(generation: Generation, data: bytes, name: str, thing: bool, top: int) -> TermTable:
    """`data` is the content of a file, and `name` what messages call it."""
    rows = read_new_terms(data, name)
    new, subjects = [], []
    first_rows: dict[Term, TermRow] = {}
    for row in rows:
        try:
            new.append(new_term(row.label, row.definition))
            subjects.append(_subject(generation, row.id or new[-1].label))
        except RequestError as error:
            raise InputError(name, str(error), row.line) from None
        first = first_rows.setdefault(subjects[-1], row)
        if (first.label, first.definition) != (row.label, row.definition):
            raise InputError(name, f"line {first.line} has another term of this name. Give each its own id.", row.line)
    suggestions = [
        _with_holder_of(generation, subject, each)
        for subject, each in zip(subjects, suggest_all(generation, new, thing, top), strict=True)
    ]
    if existing := sum(bool(each.existing) for each in suggestions):
        log.warning("%s may exist already.", counted(existing, "term"))
    return TermTable(suggestions, subjects, vacancies(generation, task_of(thing)).conventions)


def _subject(generation: Generation, id: str) -> Term:
    """As `load` names the cells of a table. An id such as PATO:0001450 means what it does to the OBO tools."""
    obo_id = _OBO_ID.fullmatch(id)
    if obo_id and obo_id[1] not in generation.prefixes:
        return f"<{OBO}{obo_id[1]}_{obo_id[2]}>"
    subject = cell_namer(generation.prefixes, NAMES)(id)
    if not is_iri(subject):
        raise RequestError("A new term cannot be a blank node.")
    return subject


def _with_holder_of(generation: Generation, subject: Term, suggestion: Suggestion) -> Suggestion:
    if subject not in generation.snapshot.terms:
        return suggestion
    holder = Existing(subject, readable(generation, subject), "It has this id.")
    return replace(suggestion, existing=[holder, *(other for other in suggestion.existing if other.term != subject)])


def _existing(suggestion: Suggestion) -> str:
    return "; ".join(other.name for other in suggestion.existing)


def _robot_cell(text: str) -> str:
    """ROBOT's reader takes a backslash for an escape. A space keeps a spreadsheet from seeing a formula."""
    text = " ".join(text.split())
    if text.startswith(("=", "+", "-", "@")):
        text = f" {text}"
    if '"' in text or "\\" in text:
        return '"' + text.replace("\\", "\\\\").replace('"', '""') + '"'
    return text


def _line(*cells: str) -> str:
    return "\t".join(cells) + "\n"
