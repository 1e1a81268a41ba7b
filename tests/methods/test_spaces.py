import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse import csr_array

import kgcomplete
from kgcomplete.demo import FILES
from kgcomplete.methods.spaces.descent import descend, signals
from kgcomplete.methods.spaces.geometry import fit_spaces
from kgcomplete.methods.spaces.induction import Induction
from kgcomplete.methods.spaces.student import Student
from kgcomplete.methods.storage import Unpacker, pack
from kgcomplete.methods.types.spaces import Spaces
from kgcomplete.model.settings import Options
from kgcomplete.model.triples import ANY, stack
from kgcomplete.model.vocabulary import TYPE

LEFT_OUT = Path(__file__).parents[1] / "data" / "left_out.ttl"


def column(values):
    return np.array(values, np.float32)[:, None]


def student(values, prior=None):
    return Student.fit(column(values), csr_array(np.ones((1, len(values)), np.float32)), prior)


def conf(inner, outer, at):
    return (inner.log_density(column(at)) - outer.log_density(column(at)))[:, 0]


def ex(name):
    return f"<http://example.org/animals#{name}>"


def typing(graph, *pairs):
    return graph.terms.encode((ex(thing), TYPE, ex(kind)) for thing, kind in pairs)


@pytest.fixture(scope="module")
def animals(tmp_path_factory):
    kb = kgcomplete.open(tmp_path_factory.mktemp("animals"))
    kb.load(*FILES)
    return kb.generation.snapshot


@pytest.fixture(scope="module")
def model(animals):
    return Spaces.fit(animals, Options())


@pytest.mark.parametrize(("copies", "expected"), [(1, [-2.3562, -1.1182, 1.7277]), (2, [-4.7322, -2.1384, 2.1400])])
def test_the_papers_first_figure(copies, expected):
    inner, outer = student([7, 8] * copies), student([1, 2, 3, 4, 7, 8] * copies)
    assert conf(inner, outer, [2, 5, 7.5]) == pytest.approx(expected, abs=2e-4)


@pytest.mark.parametrize(("at", "expected"), [(3.4, [0.1697, -0.0132, -2.2887]), (3.6, [-0.0523, 0.1306, -2.2101])])
def test_the_papers_second_figure(at, expected):
    found = [conf(student(range(low, low + 3)), student(range(1, 10)), [at])[0] for low in (1, 4, 7)]
    assert found == pytest.approx(expected, abs=2e-4)


def test_heavy_tails_do_not_give_an_outlier_to_a_small_class(animals, model):
    assert conf(student([7, 8]), student([1, 2, 3, 4, 7, 8]), [100])[0] == pytest.approx(7.7, abs=0.05)
    induction, (bear, cheetah) = model.induction(animals), animals.terms.ids(map(ex, ("Bear", "cheetah")))
    level = induction.level(induction.parents[bear])
    outlier = level.space.locate(1000 * induction.vectors[[cheetah]])
    assert level.conf(outlier, np.searchsorted(level.classes, bear)).sum() < 0


@pytest.mark.parametrize("members", [[8], [8, 8, 8]])
def test_a_class_without_variance_borrows_it(members):
    outer = student([1, 2, 3, 4, *members])
    far, near = conf(student(members, outer), outer, [1, 7.5])
    assert -5 < far < 0 < near < 5


def test_large_types_have_a_space_with_twice_as_many_dimensions_as_axes(animals, model):
    spaces = {space.type: space for space in model.spaces}
    mammals = spaces[animals.terms.id(ex("Mammal"))]
    axes, dimensions = mammals.directions.shape
    assert dimensions == len(mammals.labels) == 2 * axes
    assert sum(map(len, mammals.labels)) == 5 * axes
    assert axes < model.spaces[0].directions.shape[0]
    assert animals.terms.id(ex("Owl")) not in spaces


def test_left_out_types_are_proposed(animals, model, kb):
    kb.load(LEFT_OUT)
    stated = kb.generation.snapshot
    missing = set(stated.terms.decode(stated.type_facts)) - set(animals.terms.decode(animals.type_facts))
    questions = stack(np.unique(animals.type_facts[:, 0]), animals.terms.id(TYPE), ANY)
    proposed = model.propose(animals, questions, 5)
    assert not animals.known.contains(proposed).any()
    assert len(missing & set(animals.terms.decode(proposed))) > 0.75 * len(missing)


def test_members_are_proposed_for_a_class(animals, model):
    question = stack(ANY, animals.terms.id(TYPE), animals.terms.id(ex("Canid")))
    assert animals.terms.id(ex("dhole")) in model.propose(animals, question, 2)[:, 0]
    assert not len(model.propose(animals, stack(ANY, animals.terms.id(TYPE), animals.terms.id(ex("lynx"))), 2))


def test_a_class_is_never_likelier_than_its_parent(animals, model):
    kinds = ("SmallCat", "Cat", "Carnivoran", "Mammal")
    chances = model.signal_matrix(animals, typing(animals, *(("barnOwl", kind) for kind in kinds)))[:, 0]
    assert (np.diff(chances) > 0).all()


def test_the_reason_names_words_that_its_evidence_holds(animals, model):
    [reason] = model.explain(animals, typing(animals, ("lynx", "Predator")))
    assert reason.text.startswith("More strongly related to 'prey, hunt'")
    assert reason.text.endswith("than the typical Animal.")
    assert animals.known.contains(np.array(reason.evidence)).all()
    assert "stalks its prey" in animals.label(reason.evidence[0][2])
    assert model.explain(animals, typing(animals, ("Felidae", "Owl"))) == [None]


def test_the_profile_sets_a_thing_beside_a_class_and_its_parent(animals, model):
    lynx, predator, herbivore = animals.terms.ids(map(ex, ("lynx", "Predator", "Herbivore")))
    profile = model.profile(animals, lynx, predator, top=20)
    prey = next(dimension for dimension in profile.dimensions if "'prey" in dimension.label)
    assert profile.parent == "Animal"
    assert prey.conf > 0 and min(prey.value, prey.mean) > prey.parent_mean
    assert sum(dimension.conf for dimension in model.profile(animals, lynx, herbivore).dimensions) < 0
    assert model.profile(animals, predator, lynx) is None


def test_the_profile_quotes_no_word_that_has_left_the_graph(animals, model):
    lynx, predator = animals.terms.ids(map(ex, ("lynx", "Predator")))
    has_prey = np.array([term.startswith('"') and "prey" in term.lower() for term in animals.terms.names])
    later = replace(animals, asserted=animals.asserted[~has_prey[animals.asserted[:, 2]]])
    later = replace(later, entailed=animals.entailed[~has_prey[animals.entailed[:, 2]]])

    def quotes_prey(graph):
        labels = [dimension.label for dimension in model.profile(graph, lynx, predator, top=100).dimensions]
        return any(re.search(r"\bprey\b", label) for label in labels)

    assert quotes_prey(animals) and not quotes_prey(later)


def test_a_stored_model_places_a_thing_loaded_later(animals, model, kb, tmp_path):
    (tmp_path / "new.ttl").write_text(
        f"{ex('sambar')} <http://www.w3.org/2000/01/rdf-schema#comment> "
        f'"A large deer with antlers that grazes on grass." ; {ex("family")} {ex("Cervidae")} .'
    )
    kb.load(*FILES, tmp_path / "new.ttl")
    later = kb.generation.snapshot.renumbered(animals.terms.names[: animals.size])
    stored = Unpacker(pack({"spaces": model}))(Spaces, "spaces")
    question = stack(later.terms.id(ex("sambar")), later.terms.id(TYPE), ANY)
    assert {"Deer", "Herbivore"} <= set(map(later.label, stored.propose(later, question, 5)[:, 2]))


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.integers(1, 40), st.integers(0, 12), st.floats(0, 1), st.floats(0, 1), st.integers(0, 99))
def test_any_data_gives_a_chance_for_every_class_with_members(size, words, wordy, typed, seed):
    random = np.random.default_rng(seed)
    vectors = csr_array((random.random((size, words)) < wordy).astype(np.float32))
    members = csr_array((random.random((size, size)) < typed).astype(np.float32))
    induction = Induction(fit_spaces(vectors, members, 0), vectors, members, csr_array((size, size), dtype=np.float32))
    points, classes = np.divmod(np.arange(size**2, dtype=np.int32), size)
    chances = signals(induction, points, classes)["log chance of all steps"]
    assert ((chances <= 0) == (members.sum(axis=0)[classes] > 0)).all()
    assert not members.toarray()[descend(induction, np.arange(size, dtype=np.int32), 3)].any()
