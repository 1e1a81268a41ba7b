from functools import cache
from itertools import permutations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kgcomplete.model.concepts import Some, conjunction, has_value
from kgcomplete.model.settings import Settings
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.triples import Terms
from kgcomplete.model.vocabulary import SUBCLASS, THING, TYPE
from kgcomplete.statistical.plausible import Guessed, World
from kgcomplete.statistical.reasoner import Reasoner

CLASSES = [f"<a:C{n}>" for n in range(12)]
A, B, C, R = "<a:A>", "<a:B>", "<a:C>", "<a:r>"


def asker(triples, guesses=None, rejected=(), **chosen):
    guesses = guesses or {}
    terms = Terms.of(term for triple in (*triples, *guesses, *rejected) for term in triple)
    graph = Snapshot(terms, terms.encode(triples), terms.encode([]), Settings(**chosen))
    reasoner = Reasoner(graph, (), None)
    guessed = Guessed(terms.encode(guesses), np.array([*guesses.values()], np.float32), terms.encode(rejected), 0.1)
    world = World(reasoner.population, reasoner.tbox.logic, guessed)
    return lambda target, condition: reasoner.estimate(target, condition, world)


@cache
def memberships():
    """Things × classes."""
    return np.random.default_rng(0).random((4000, len(CLASSES))) < 0.3


def graph_stating(shares):
    """Each class has a relation of its own, and states this share of its members."""
    stated = memberships() & (np.random.default_rng(1).random(memberships().shape) < shares)
    links = [(f"<a:{thing}>", f"<a:r{name}>", "<a:x>") for thing, name in np.argwhere(memberships())]
    return links + [(f"<a:{thing}>", TYPE, CLASSES[name]) for thing, name in np.argwhere(stated)]


@pytest.mark.parametrize(
    ("shares", "error"),
    [([1] * 12, 0.002), ([0.7] * 12, 0.03), ([0.1, 1, 1] * 4, 0.04)],
    ids=["none", "even", "patchy"],
)
def test_gaps_that_no_guess_found_are_counted(shares, error):
    ask = asker(graph_stating(shares))
    errors, covered = [], []
    for target, condition in permutations(range(len(CLASSES)), 2):
        true = memberships()[memberships()[:, condition], target].mean()
        estimate = ask(CLASSES[target], CLASSES[condition])
        errors.append(abs(estimate.share - true))
        covered.append(estimate.likely[0] <= true <= estimate.likely[1])
    assert np.mean(errors) < error
    assert np.mean(covered) > 0.85


def test_settings_can_rule_out_a_gap():
    triples = graph_stating([0.1, 1, 1] * 4)
    assert asker(triples)(CLASSES[0], THING).share > 0.15
    for chosen in ({"never_guess": (CLASSES[0],)}, {"never_guess": (TYPE,)}, {"missing": 0}):
        assert asker(triples, **chosen)(CLASSES[0], THING).share < 0.04


def test_guesses_count_by_their_confidence():
    things = [f"<a:{n}>" for n in range(40)]
    known = [(thing, TYPE, C) for thing in things] + [(A, SUBCLASS, B), (things[0], R, things[1])]
    guesses = {(things[1], TYPE, A): 0.8, (things[2], TYPE, B): 0.4, (things[0], R, things[2]): 0.5}
    guesses[things[3], R, things[1]] = 0.6
    ask = asker(known, guesses)
    assert ask(B, C).share == pytest.approx(1.2 / 40)
    assert ask(A, B).share == pytest.approx(0.8 / 1.2)
    assert ask(has_value(R, things[1]), C).share == pytest.approx(1.6 / 40)
    assert ask(Some(R, B), C).share == pytest.approx((1 - 0.2 * 0.8 + 0.6 * 0.8) / 40)


things, names = st.sampled_from([f"<a:{n}>" for n in range(6)]), st.sampled_from([A, B, C])
facts = st.tuples(things, st.just(TYPE), names) | st.tuples(things, st.just(R), things | st.just('"x"'))
concepts = st.recursive(
    names | st.just(THING) | st.builds(has_value, st.just(R), things | st.just('"x"')),
    lambda inner: st.builds(Some, st.just(R), inner) | st.builds(conjunction, inner, inner),
    max_leaves=3,
)


@settings(max_examples=100, derandomize=True, deadline=None, database=None)
@given(st.lists(facts, max_size=25), st.dictionaries(facts, st.floats(0.1, 0.99)), concepts, concepts)
def test_any_estimate_is_a_share_inside_its_interval(known, guesses, target, condition):
    guesses = {triple: confidence for triple, confidence in guesses.items() if triple not in known}
    estimate = asker([*known, (A, SUBCLASS, B)], guesses)(target, condition)
    if estimate.share is None:
        assert estimate.basis == "nothing"
    else:
        assert 0 <= estimate.likely[0] <= estimate.share <= estimate.likely[1] <= 1
