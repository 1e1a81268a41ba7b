"""The bundled example: animals with gaps in what is known of them, and statistics about food."""

from pathlib import Path

FILES: list[Path] = [Path(__file__).with_name(name) for name in ("ontology.ttl", "animals.ttl", "food.sel")]

#: To be asked with `plausible=true`. The guessed predators come first.
FIRST_QUERY = """\
SELECT ?animal ?confidence {
  ?animal a ex:Predator
  BIND(kgc:confidence(?animal, rdf:type, ex:Predator) AS ?confidence)
} ORDER BY (?confidence = 1) DESC(?confidence)"""
