"""The triples that kgcomplete reads from OWL and OBO files, beside those that the OWL API reads.

python benchmarks/ontologies.py FILE…                  needs Debian's libowlapi-java and a JDK
python benchmarks/ontologies.py --via omn FILE…        the OWL API first rewrites each file in that syntax

A blank node is compared by all that is said of it. Order is ignored where OWL gives it no meaning.
"""

import argparse
import subprocess
import tempfile
import time
from collections import defaultdict
from functools import cache
from pathlib import Path

from kgcomplete.model.document import Document
from kgcomplete.model.errors import InputError
from kgcomplete.model.terms import local_name
from kgcomplete.model.vocabulary import TYPE, term
from kgcomplete.reading import read
from kgcomplete.reading.content import unpack

JARS = (
    "owlapi-*",
    "rdf4j-*",
    "commons-*",
    "jackson-*",
    "http*",
    "guava",
    "caffeine",
    "hppcrt",
    "jsonld-java",
    "xz",
    "slf4j-api",
    "slf4j-nop",
    "atinject-jsr330-api",
)
SYMMETRIC = {
    term(f"owl:{name}")
    for name in (
        "equivalentClass",
        "equivalentProperty",
        "disjointWith",
        "propertyDisjointWith",
        "inverseOf",
        "sameAs",
        "differentFrom",
    )
}
ORDERED = {term("owl:propertyChainAxiom"), "<http://www.w3.org/2003/11/swrl#arguments>"}
FIRST, REST = term("rdf:first"), term("rdf:rest")
SOURCE, PROPERTY, TARGET = (term(f"owl:annotated{part}") for part in ("Source", "Property", "Target"))


def convert(sources: list[Path], extension: str) -> list[Path]:
    targets = [source.with_name(f"{source.name}.{extension}") for source in sources]
    jars = [str(jar) for name in JARS for jar in Path("/usr/share/java").glob(f"{name}.jar")]
    pairs = [str(file) for pair in zip(sources, targets, strict=True) for file in pair]
    subprocess.run(["java", "-cp", ":".join(jars), Path(__file__).with_name("OwlApi.java"), *pairs], check=True)
    return targets


def statements(document: Document) -> dict[str, set[str]]:
    """The document's statements by their kind, with each blank node written out in full."""
    said: dict[str, list[tuple[str, str]]] = defaultdict(list)
    for subject, predicate, value, _ in document.quads.tolist():
        said[document.terms[subject]].append((document.terms[predicate], document.terms[value]))
    mentioned = {value for pairs in said.values() for _, value in pairs}

    def is_axiom(node: str, predicate: str) -> bool:
        """Whether the triple says something of an expression, and is no part of it."""
        is_inverse = predicate == term("owl:inverseOf")
        return not node.startswith("_:") or (not is_inverse and predicate in {*SYMMETRIC, term("rdfs:subClassOf")})

    @cache
    def written(node: str, *, is_ordered: bool = False) -> str:
        if not node.startswith("_:"):
            return node
        values = dict(said.get(node, []))
        if FIRST in values:
            members = []
            while FIRST in values:
                members.append(written(values[FIRST]))
                values = dict(said.get(values[REST], []))
            return f"({' '.join(members if is_ordered else sorted(members))})"
        pairs = [(p, value) for p, value in said.get(node, []) if not is_axiom(node, p) and p not in (SOURCE, TARGET)]
        parts = [f"{local_name(p)} {written(value, is_ordered=p in ORDERED)}" for p, value in pairs]
        if SOURCE in values:
            parts.append(triple(values[SOURCE], values[PROPERTY], values[TARGET]))
        return f"[{'; '.join(sorted(parts))}]"

    def triple(subject: str, predicate: str, value: str) -> str:
        ends = [written(subject), written(value, is_ordered=predicate in ORDERED)]
        return f" {predicate} ".join(sorted(ends) if predicate in SYMMETRIC else ends)

    kinds = defaultdict(set)
    for subject, pairs in said.items():
        for predicate, value in pairs:
            kind = f"a {local_name(value)}" if predicate == TYPE and value[0] == "<" else local_name(predicate)
            if is_axiom(subject, predicate):
                kinds[kind].add(triple(subject, predicate, value))
            elif predicate == TYPE and subject not in mentioned:
                kinds[f"[{kind}]"].add(written(subject))
    return kinds


def compare(file: Path, reference: Path, examples: int) -> None:
    started = time.process_time()
    document = read(file)[0]
    seconds = time.process_time() - started
    ours, theirs = statements(document), statements(read(reference)[0])
    shared = sum(len(ours[kind] & theirs[kind]) for kind in list(ours))
    print(f"{file.name}: {len(document.quads):,} triples in {seconds:.2f} s; {shared:,} statements agree")
    for kind in sorted({*ours, *theirs}):
        for side, extra in (("here", ours[kind] - theirs[kind]), ("in the OWL API", theirs[kind] - ours[kind])):
            if extra:
                print(f"  only {side}: {len(extra):,} {kind}")
            for statement in sorted(extra)[:examples]:
                print(f"      {statement[:700]}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--via", choices=["ofn", "omn", "owx"])
    parser.add_argument("--examples", type=int, default=0, help="how many of each kind of difference to show")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, file.name.removesuffix(".gz")) for file in options.files]
        for file, packed in zip(files, options.files, strict=True):
            file.write_bytes(unpack(packed.read_bytes(), packed.name)[0])
        if options.via:
            files = [file for file in convert(files, options.via) if file.exists()]
        for file, reference in zip(files, convert(files, "nt"), strict=True):
            try:
                compare(file, reference, options.examples)
            except InputError as error:
                print(f"{file.name}: not compared. {error}")


if __name__ == "__main__":
    main()
