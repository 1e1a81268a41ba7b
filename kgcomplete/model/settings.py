"""What users choose: settings that stay with a store, and options of one run."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

from kgcomplete.model.terms import Term
from kgcomplete.model.vocabulary import SUBCLASS, TYPE, term

Effort: TypeAlias = Literal["quick", "normal", "thorough"]

WAYS_OF_HIDING = ("evenly", "obscure", "patchy", "whole")

_WIKIBASE_BOOKKEEPING = (
    "<http://wikiba.se/ontology#>",
    "<http://www.wikidata.org/entity/statement/>",
    "<http://www.wikidata.org/reference/>",
    "<http://www.wikidata.org/value/>",
    "<http://www.wikidata.org/prop/direct-normalized/>",
    "<http://www.wikidata.org/prop/novalue/>",
    "<http://www.wikidata.org/prop/qualifier/>",
    "<http://www.wikidata.org/prop/reference/>",
    "<http://www.wikidata.org/prop/statement/>",
)


@dataclass(frozen=True, slots=True)
class Settings:
    never_guess: tuple[Term, ...] = ()
    ignore: tuple[Term, ...] = _WIKIBASE_BOOKKEEPING  # An IRI that ends in / # or : stands for its namespace.
    type_properties: tuple[Term, ...] = (TYPE, term("wdt:P31"))
    hierarchy_properties: tuple[Term, ...] = (SUBCLASS, term("wdt:P279"), term("skos:broader"))
    obsolete_properties: tuple[Term, ...] = (term("owl:deprecated"),)
    languages: tuple[str, ...] = ("en",)  # After these comes the commonest.
    missing: float | None = None  # The share of facts believed missing; None to estimate it.
    encoder: str | None = None  # A pretrained sentence encoder, as NAME@DIGEST.
    part_size: int = 2_000_000  # A graph with more known triples is learned in parts.


@dataclass(frozen=True, slots=True)
class Options:
    methods: tuple[str, ...] = ()  # Empty for each task's default methods.
    min_confidence: float = 0.1
    effort: Effort = "normal"
    seed: int = 0
    device: str = "cpu"
