import gzip
from dataclasses import replace

import pytest

import kgcomplete
from kgcomplete.api import writing
from kgcomplete.editing import files
from kgcomplete.editing.obo import OboEditor
from kgcomplete.model.errors import InputError, StoreError
from kgcomplete.publishing.decisions import Verdict
from kgcomplete.publishing.publish import publishing

HEAD = """@prefix : <http://e.org/> .
@prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
"""
FRUIT = """ontology: toy

[Term]
id: TOY:1
name: fruit

[Term]
id: TOY:2
name: citrus
is_a: TOY:1 ! fruit

[Term]
id: TOY:3
name: lemon
"""


@pytest.fixture
def fruit(kb, tmp_path):
    """A loaded file, with a decision that is yet to be applied."""
    file = tmp_path / "toy.obo"
    file.write_text(FRUIT)
    kb.load(file)
    kb.review("accept", "lemon", "rdfs:subClassOf", "fruit")
    return file


@pytest.fixture
def applied(kb, tmp_path):
    """The Turtle after some decisions, in which < stands for rdfs:subClassOf."""

    def apply(text, *decisions):
        file = tmp_path / "a.ttl"
        file.write_text(HEAD + text.replace(" < ", " rdfs:subClassOf "))
        kb.load(file)
        verdicts = []
        for decision in decisions:
            verb, s, p, o, *instead = decision.replace(" < ", " rdfs:subClassOf ").split()
            verdicts.append(Verdict(kb.triple(s, p, o), verb, *map(kb.term, instead)))
        writing.review(kb.store, verdicts, "me", sampled=False, overrule=False)
        kb.apply(file)
        assert not kb.apply(file).changes
        return file.read_text().removeprefix(HEAD).replace(" rdfs:subClassOf ", " < ")

    return apply


def test_the_loop_can_be_run_again_and_again(fruit, run):
    assert "\n name: lemon\n+is_a: TOY:1 ! fruit\n" in run("apply", fruit, "--dry-run").stdout
    assert fruit.read_text() == FRUIT
    assert "1 triple added" in run("apply", fruit).stdout
    run("review", "accept", "lemon", "rdfs:subClassOf", "citrus")
    assert "1 triple replaced" in run("apply", fruit).stdout
    assert "No decision" in run("apply", fruit).stdout
    assert fruit.read_text() == FRUIT + "is_a: TOY:2 ! citrus\n"


def test_only_parents_that_become_redundant_go(applied):
    text = """:a < :top, :side .
:b < :top .
:below < :a, :b .
:already < :a, :top .
:side < owl:Thing .
:noted < :top .
[] owl:annotatedSource :noted ; owl:annotatedProperty rdfs:subClassOf; owl:annotatedTarget :top ; :by :me .
"""
    expected = text.replace(":a < :top,", ":a < :b,").replace(":below < :a, :b", ":below < :a")
    expected = expected.replace("owl:Thing", ":me").replace(":noted < :top", ":noted < :b .\n:noted < :top")
    assert applied(text, "accept :a < :b", "accept :noted < :b", "accept :side < :me") == expected


def test_of_two_equivalent_parents_one_stays(applied):
    text = ":a < :b, :c .\n:b < :c .\n:c < :top .\n"
    assert applied(text, "accept :c < :b").startswith(":a < :c .\n")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            ":a skos:broader :top .\n:b skos:broader :top .\n:top skos:narrower :a, :b .\n",
            ":a skos:broader :b .\n:b skos:broader :top .\n:b skos:narrower :a .\n:top skos:narrower :b .\n",
        ),
        (":a skos:broader :top .\n:b skos:broader :top .\n", ":a skos:broader :b .\n:b skos:broader :top .\n"),
        (":top skos:narrower :a, :b .\n", ":top skos:narrower :b .\n:b skos:narrower :a .\n"),
    ],
    ids=["both", "broader", "narrower"],
)
def test_a_thesaurus_keeps_the_directions_that_it_states(applied, before, after):
    assert applied(before, "accept :a skos:broader :b") == after


def test_related_is_added_and_removed_both_ways(applied):
    text = ":a a :T ; skos:related :b .\n:b a :T ; skos:related :a .\n:c a :T .\n"
    expected = ":a a :T ; skos:related :c .\n:b a :T .\n:c a :T ; skos:related :a .\n"
    assert applied(text, "wrong :a skos:related :b :c") == expected


def test_a_wrong_fact_is_removed_or_replaced(applied):
    text = ":red < :shape .\n:round < :shape, :colour .\n:blue < :colour, :shape .\n"
    decisions = "wrong :red < :shape :colour", "wrong :round < :colour", "wrong :blue < :shape :colour"
    assert applied(text, *decisions) == ":red < :colour .\n:round < :shape .\n:blue < :colour .\n"


def test_a_wrong_parent_makes_no_other_redundant(applied):
    text = ":a < :top .\n:b < :top, :other .\n"
    assert applied(text, "accept :a < :b", "wrong :b < :top") == ":a < :b .\n:a < :top .\n:b < :other .\n"


def test_a_decision_goes_to_the_file_that_describes_its_subject(applied, kb, tmp_path):
    (other := tmp_path / "other.ttl").write_text(f"{HEAD}:b rdfs:subClassOf :top .\n")
    kb.load(other)
    text = ":a < :top .\n:b a owl:Class .\n:c < :top, :b .\n"
    assert applied(text, "accept :a < :b", "accept :b < :c") == text.replace(":a < :top", ":a < :b")
    assert len(kb.apply(other, dry_run=True).changes) == 1


@pytest.mark.parametrize("has_checksum", [True, False])
def test_a_file_that_changed_is_refused_until_it_is_loaded(kb, fruit, has_checksum):
    if not has_checksum:
        with publishing(kb.store) as draft:
            draft.manifest.sources[str(fruit)] = replace(draft.manifest.sources[str(fruit)], checksum="")
        assert kb.apply(fruit, dry_run=True).changes
    changed = FRUIT + ("! A remark.\n" if has_checksum else "comment: Sour.\n")
    fruit.write_text(changed)
    with pytest.raises(InputError, match="changed since it was loaded"):
        kb.apply(fruit)
    assert fruit.read_text() == changed
    kb.load(fruit)
    assert kb.apply(fruit).changes


def test_a_link_a_name_and_the_mode_are_kept(kb, fruit, tmp_path):
    kb.unload(fruit)
    (link := tmp_path / "link.obo").symlink_to(fruit)
    fruit.chmod(0o640)
    kb.load(link, name="toy")
    kb.apply(link)
    assert link.is_symlink() and fruit.stat().st_mode & 0o777 == 0o640 and fruit.read_text() != FRUIT
    assert [source.name for source in kb.generation.sources] == ["toy"]


def test_a_project_that_moved_is_still_known(tmp_path):
    (project := tmp_path / "project").mkdir()
    (project / "toy.obo").write_text(FRUIT)
    kgcomplete.open(project / "store").load(project / "toy.obo")
    moved = project.rename(tmp_path / "moved")
    kb = kgcomplete.open(moved / "store")
    for parent in ("fruit", "citrus"):
        kb.review("accept", "lemon", "rdfs:subClassOf", parent)
        assert kb.apply(moved / "toy.obo").changes
    assert len(kb.generation.sources) == 1


def test_other_files_are_refused_with_the_next_step(kb, fruit, tmp_path):
    (table := tmp_path / "a.nq").write_text("<a:s> <a:p> <a:o> <a:g> .\n")
    (packed := tmp_path / "a.nt.gz").write_bytes(gzip.compress(b"<a:s> <a:p> <a:o> .\n"))
    (copy := tmp_path / "copy.obo").write_text(FRUIT)
    kb.load(table, packed)
    for file, advice in ((table, "--format kgcl"), (packed, "Unpack"), (copy, "not loaded"), (tmp_path, "not a file")):
        with pytest.raises(InputError, match=advice):
            kb.apply(file)


def test_one_change_that_cannot_be_made_stops_all(kb, fruit):
    kb.review("accept", "lemon", "rdfs:label", '"sour"@en')
    with pytest.raises(InputError, match='"sour"@en cannot be made'):
        kb.apply(fruit)
    assert fruit.read_text() == FRUIT


def test_an_edit_that_reads_back_otherwise_is_not_written(kb, fruit, monkeypatch):
    monkeypatch.setitem(files.EDITORS, "OBO", lambda text, context: OboEditor(text.replace("citrus", "x"), context))
    with pytest.raises(InputError, match="nothing was written"):
        kb.apply(fruit)
    assert fruit.read_text() == FRUIT


def test_the_file_is_put_back_if_the_store_cannot_follow(kb, fruit, monkeypatch):
    def full_disk(*arguments):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(type(kb.store), "commit", full_disk)
    with pytest.raises(StoreError):
        kb.apply(fruit)
    assert fruit.read_text() == FRUIT
