"""Each case is a diff. Making the changes between the triples of its two sides must turn one into the other."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kgcomplete.editing import files
from kgcomplete.editing.context import FileContext
from kgcomplete.editing.plan import paired
from kgcomplete.editing.statements import KINDS, Statements, is_blank, triples_of
from kgcomplete.model.terms import text_of
from kgcomplete.model.vocabulary import TYPE, term
from kgcomplete.reading import read_bytes

TURTLE = " @prefix : <http://e.org/> .\n @prefix owl: <http://www.w3.org/2002/07/owl#> .\n"
FUNCTIONAL = " Prefix(:=<http://e.org/>)\n"
OBO = " format-version: 1.2\n idspace: ex http://e.org/\n ontology: toy\n"
HEADS = {"ttl": TURTLE, "ofn": FUNCTIONAL, "obo": OBO, "nt": ""}

CASES = {
    "lists keep their layout and order.ttl": """
 :a a :T;
    :p :b,
+     :c,
      :d;
    :q "x;, .#" .

 :e a :T;
-   :p :b;
+   :p :b,
+     :d;
    :q 1.5 .

 :f a :T;
+   :p :a;
    :q '''it's ' . ''' .
""",
    "aligned as by Protégé.ttl": """
 :a a :T ;
    :p :b ,
       :c .

 :long a :T ;
+      :p :a ,
-      :p [ a :R ; :q ( :x :y ) ] .
+         [ a :R ; :q ( :x :y ) ] .

-:other a :T .
+:other a :T ;
+       :p :b .
""",
    "comments stay.ttl": """
 :a a :T ; # one
-  :p :b ; # two
+  # two
   :q :c . # three
-:d a :T ; # four
-  :p :b .
+:d a :T . # four
-:e a :T . # five
+:e a :T ; # five
+  :p :b .
 # six
-:f :p :b . # seven
+# seven
""",
    "first, middle and last.ttl": """
-:a :p :b, :c, :d, :e, :f .
+:a :p :c, :e .
-:b :p :c ;
-   :q :c ;
-   :r :c ;
+:b :q :c ;
 .
-
-:c :p :d .

 :d :p :e .
""",
    "a repeated predicate stays repeated.ttl": """
 :a a :T ;
   :p :b ;
   :p :c ;
+  :p :d ;
   :q :b .
""",
    "an annotation goes with its triple.ttl": """
-:a :p :b {| :by :me |}, :c .
+:a :p :c .
-:b :p :c, :d .
+:b :p :d .
-
-[ a owl:Axiom ;
-  owl:annotatedSource :b ; owl:annotatedProperty :p ; owl:annotatedTarget :c ;
-  :by "me"
-] .
""",
    "prefixes change on the way.ttl": """
 BASE <http://e.org/base/>
-<a> :p <b>, :x\\.y .
+<a> :p <b>, :z .
 PREFIX : <http://other.org/>
-:a :p :b ; :q "01"^^<http://www.w3.org/2001/XMLSchema#integer>, true.
+:a :p :b, <http://e.org/z> ; :q true.
+
+:b :p :a .
""",
    "sorted lines.nt": """
 <a:a> <a:p> <a:b> .
+<a:a> <a:p> <a:c> .
 <a:a> <a:p> _:x .
+<a:a> <a:q> <a:c> .
 <a:a> <a:r> "x" .
 <a:b> <a:q> <a:b> .
-<a:b> <a:r> <a:b> .
+<a:b> <a:r> <a:c> .
-<a:c> <a:r> <a:b> .
""",
    "axioms stand with their subject.ofn": """
 Ontology(<http://e.org/o>
 Declaration(Class(:A))
 Declaration(AnnotationProperty(:note))
 Declaration(ObjectProperty(:p))

 # Class: :A (a "(" )

 AnnotationAssertion(:note :A "a ) # \\" b")
+SubClassOf(:A :B)
 SubClassOf(:A ObjectSomeValuesFrom(:p :B))

 AnnotationAssertion(:note :C "c"@en)
+AnnotationAssertion(:note :C "d \\"e\\""@en)
+SubClassOf(:C :B)
 DisjointClasses(:C :D)

-  SubClassOf(Annotation(:note "why") :D
-      :A) # checked
+  SubClassOf(:D :B) # checked
-SubClassOf(:E :A)
+ClassAssertion(:A :i)
 ObjectPropertyAssertion(:p :i :j)
+ObjectPropertyAssertion(:p :j :i)
 )
""",
    "all on one line.ofn": """
-Ontology(SubClassOf(:A :B) SubClassOf(:B :C))
+Ontology(SubClassOf(:A :B) SubClassOf(:A :D) SubClassOf(:B :C))
""",
    "lines stand in their stanza.obo": """

 [Term]
 id: TOY:1
 name: one
 def: "Not is_a: TOY:3 ! this." []
+is_a: TOY:2 ! two
 relationship: part_of TOY:3

 [Term]
 id: TOY:2
 name: two
 ! A remark.
-is_a: TOY:3 {source="x"} ! three
+is_a: ex:Four

 [Term]
 id: TOY:3
 name: three
 is_a: ex:Four ! four
-is_a: TOY:5 ! five

 [Instance]
 id: TOY:8
 name: eight
 instance_of: TOY:1 ! one
+relationship: part_of TOY:9

 [Typedef]
 id: part_of
 name: part of
 xref: BFO:0000050
+is_a: RO:0002131
+
+[Term]
+id: TOY:5
+is_a: TOY:2 ! two
""",
    "no comments where there were none.obo": """

 [Term]
 id: TOY:1
 name: one
+is_a: TOY:2
 is_a: TOY:3

 [Term]
 id: TOY:2
 name: two
""",
}


def sides(name):
    lines = (HEADS[name.rpartition(".")[2]] + CASES[name][1:]).splitlines()
    return ["".join(line[1:] + "\n" for line in lines if not line.startswith(sign)) for sign in "+-"]


def named(statements):
    return {triple for triple in statements if not any(is_blank(name) or name[:2] == "<<" for name in triple)}


def edited(data, name, removed, added):
    document, text = read_bytes(data, name), files.Text(data)
    before = Statements(triples_of(document))
    labels = {s: text_of(o) for s, p, o in before.triples if p == term("rdfs:label")}

    def kind(name):
        return next((kind for kind in KINDS if (name, TYPE, kind) in before.triples), None)

    context = FileContext(text.newline, "file:///" + name, document.prefixes, before, kind, labels.get)
    changes = paired(removed, added)
    result = text.edited(document.syntax, context, changes)
    assert not files.unintended(before, Statements(triples_of(read_bytes(result, name))), changes), result.decode()
    return result


@pytest.mark.parametrize("name", CASES)
@pytest.mark.parametrize(
    "save",
    [
        str.encode,
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: ("\ufeff" + text.rstrip("\n")).encode("utf-16-be"),
    ],
    ids=["plain", "Windows", "UTF-16 with no last line end"],
)
def test_the_edit_is_the_one_that_a_person_makes(name, save):
    old, new = map(save, sides(name))
    filename = "a." + name.rpartition(".")[2]
    lost, gained = Statements(triples_of(read_bytes(old, filename))).differences(
        Statements(triples_of(read_bytes(new, filename)))
    )
    result = edited(old, filename, named(lost), named(gained))
    assert result == new, files.diff(new, result, name)


GAPS = st.sampled_from([" ", " ", "\n", "\r\n  ", " # a ; , . comment\n\t", "\n\n"])
NAMES = st.sampled_from("abc")


@st.composite
def turtle(draw):
    def listed(items, mark):
        return items[0] + "".join(draw(GAPS | st.just("")) + mark + draw(GAPS) + item for item in items[1:])

    def clause():
        values = st.sampled_from([":a", ":b", "<http://e.org/c>", "[ :a :b ]", '"a .#"@en', "1.5"])
        return f":{draw(NAMES)}{draw(GAPS)}" + listed(draw(st.lists(values, min_size=1, max_size=3)), ",")

    text = "@prefix : <http://e.org/> .\n"
    for subject in draw(st.lists(NAMES, min_size=1, max_size=3)):
        clauses = [clause() for _ in range(draw(st.integers(1, 3)))]
        ending = draw(st.sampled_from([".", " .", " ; .", ";\n.", " # last comment\n."]))
        text += f":{subject}{draw(GAPS)}{listed(clauses, ';')}{ending}{draw(GAPS)}"
    return text


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(turtle(), st.sets(st.tuples(NAMES, NAMES, NAMES), max_size=5), st.data())
def test_any_layout_of_turtle_takes_any_changes_and_keeps_its_comments(text, wanted, data):
    stated = named(triples_of(read_bytes(text.encode(), "a.ttl")))
    removed = {triple for triple in sorted(stated) if data.draw(st.booleans())}
    added = {tuple(f"<http://e.org/{name}>" for name in triple) for triple in wanted} - stated
    assert edited(text.encode(), "a.ttl", removed, added).count(b"comment") == text.count("comment")
