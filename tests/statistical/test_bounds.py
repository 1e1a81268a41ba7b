import itertools
import random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import linprog

from kgcomplete.model.concepts import And, Conditional, Nominal, Some, conjunction, has_value
from kgcomplete.model.vocabulary import THING
from kgcomplete.reading.conditionals import read_sel
from kgcomplete.statistical.bounds import TBox
from kgcomplete.statistical.grounds import contradictions, grounds, partly_tested
from kgcomplete.statistical.logic import Axioms, Logic

seeded = settings(max_examples=30, derandomize=True, deadline=None, database=None)


def lines(text):
    return read_sel(text.replace(";", "\n"), "test")[0]


def tbox_of(stated):
    return TBox(Logic(Axioms(), stated), stated)


def sides(question):
    [conditional] = lines(question + "[1]")
    return conditional.target, conditional.given


def bounds(stated, question):
    return tbox_of(lines(stated)).bounds(*sides(question))


class RandomPopulation:
    """A random population, with one role."""

    def __init__(self, seed, classes, roles):
        self.chance, self.roles, self.everyone = random.Random(seed), roles, set(range(12))
        sizes = (self.chance.randint(1, 12) for _ in range(classes))
        self.classes = {f"<a:{i}>": set(self.chance.sample(range(12), size)) for i, size in enumerate(sizes)}
        self.links = [self.chance.choices(range(12), k=2) for _ in range(15)]

    def members(self, concept):
        if isinstance(concept, And):
            return set.intersection(*map(self.members, concept.parts))
        if isinstance(concept, Some):
            fillers = self.members(concept.filler)
            return {s for s, o in self.links if o in fillers}
        if isinstance(concept, Nominal):
            return {int(concept.individual)}
        return self.classes.get(concept, self.everyone)

    def concept(self, depth=3):
        if (kind := self.chance.random() if depth else 1) < 0.2:
            return conjunction(self.concept(depth - 1), self.concept(depth - 1))
        if kind < 0.4 and self.roles:
            return Some("<a:r>", self.concept(depth - 1))
        if kind < 0.5 and self.roles:
            return has_value("<a:r>", str(self.chance.randrange(3)))
        return self.chance.choice([THING, *self.classes])

    def fact(self, slack=0):
        while not (base := self.members(condition := self.concept())):
            pass
        share = len(base & self.members(target := self.concept())) / len(base)
        return Conditional(target, condition, max(0, share - slack), min(1, share + slack))

    def facts(self, count):
        return [self.fact(self.chance.choice([0, 0, 0.1])) for _ in range(count)]


@seeded
@given(st.integers(), st.sampled_from([3, 6, 25]), st.booleans())
def test_the_true_share_lies_within_the_bounds(seed, classes, roles):
    world = RandomPopulation(seed, classes, roles)
    tbox = tbox_of(world.facts(6 * classes))
    for true in (world.fact() for _ in range(6)):
        found = tbox.bounds(true.target, true.given)
        assert found.lower - 1e-7 <= true.lower <= found.upper + 1e-7
        assert not (found.empty or found.contradictory or found.tolerance > 1e-6)


@seeded
@given(st.integers(), st.integers(1, 15))
def test_small_bounds_are_those_of_the_program_over_all_atoms(seed, count):
    world = RandomPopulation(seed, 5, roles=False)
    stated, asked = world.facts(count), world.fact()
    atoms = [{THING, *itertools.compress(world.classes, bits)} for bits in itertools.product((0, 1), repeat=5)]

    def inside(*concepts):
        whole = conjunction(*concepts)
        return np.array([set(getattr(whole, "parts", [whole])) <= atom for atom in atoms], float)

    rows = [c.lower * inside(c.given) - inside(c.given, c.target) for c in stated]
    rows += [inside(c.given, c.target) - c.upper * inside(c.given) for c in stated]
    both, base = inside(asked.given, asked.target), inside(asked.given)
    expected = [sign * linprog(sign * both, rows, [0] * len(rows), [base], [1]).fun for sign in (1, -1)]
    found = tbox_of(stated).bounds(asked.target, asked.given)
    assert found.exact
    assert [found.lower, found.upper] == pytest.approx(expected, abs=1e-4)


@seeded
@given(st.integers())
def test_the_grounds_alone_give_the_bound(seed):
    world = RandomPopulation(seed, 4, roles=False)
    tbox, asked = tbox_of(world.facts(10)), world.fact()
    question = asked.target, asked.given
    for side, conditionals in zip(("lower", "upper"), grounds(tbox, *question), strict=True):
        assert set(conditionals) <= set(tbox.stated)
        alone = getattr(tbox_of(conditionals).bounds(*question), side)
        assert alone == pytest.approx(getattr(tbox.bounds(*question), side), abs=1e-4)


def test_modus_ponens_is_tight():
    found = bounds("(C)[0.6, 0.8]; (D | C)[0.5, 0.7]", "(D)")
    assert (found.lower, found.upper, found.exact) == (pytest.approx(0.3), pytest.approx(0.6 * 0.7 + 0.4), True)


def test_an_existential_grows_with_its_filler():
    stated = "(Animal | Cat)[1]; (has some Cat | Person)[0.3]"
    found = bounds(stated, "(has some Animal | Person)")
    assert (found.lower, found.upper, found.exact) == (0.3, 1, False)
    assert bounds(stated, "(has some (Cat and Old) | Person)").upper == 0.3


def test_many_exclusive_answers_are_still_exact():
    shares = [f"(A{i})[0.05]" for i in range(19)]
    exclusive = [f"(A{i} | A{j})[0]" for i, j in itertools.combinations(range(20), 2)]
    found = bounds(";".join(shares + exclusive), "(A19)")
    assert (found.upper, found.exact) == (pytest.approx(0.05), True)


def test_a_large_knowledge_base_gets_outer_bounds_from_a_chain():
    chain = ";".join(f"(A{i + 1} | A{i})[0.9]; (A{i} | A{i + 1})[0.9]" for i in range(100))
    found = bounds(chain, "(A54 | A50)")
    assert (found.lower, found.exact) == (pytest.approx(0.6), False)


def test_rounded_shares_are_widened_and_are_no_contradiction():
    stated = "(A)[33.4%]; (B)[33.4%]; (C)[33.3%]; (A | B)[0]; (A | C)[0]; (B | C)[0]"
    found = bounds(stated, "(A)")
    assert (found.lower, found.upper, found.tolerance) == pytest.approx((0.3335, 0.334, 0.0005))
    assert not list(contradictions(tbox_of(lines(stated))))


@pytest.mark.parametrize("padding", [0, 80])
@pytest.mark.parametrize(
    "clash",
    ["(B | A)[0.7]; (C | A)[0.6]; (B | C)[0]", "(B | A)[1]; (C | B)[1]; (C | A)[0]", "(B | A)[0.2]; (B | A)[0.4]"],
)
def test_a_contradiction_is_named_without_bystanders(clash, padding):
    others = "".join(f"; (X{i} | A)[0.5]" for i in range(padding + 1))
    tbox = tbox_of(lines(clash + others))
    [(concept, conditionals)] = contradictions(tbox)
    assert (concept, set(conditionals)) == (sides("(A)")[0], set(lines(clash)))
    assert padding or tbox.bounds(*sides("(X0 | A)")).empty


@pytest.mark.parametrize(("share", "found"), [(0.08, 0), (0.1, 1)])
def test_many_exclusive_shares_cannot_exceed_the_whole_in_a_large_knowledge_base(share, found):
    parts = [f"(P{i} | A)[{share}]" + "".join(f"; (P{i} | P{j})[0]" for j in range(i)) for i in range(12)]
    tbox = tbox_of(lines(";".join(parts + [f"(X{i} | A)[0.5]" for i in range(80)])))
    assert [concept for concept, _ in contradictions(tbox)] == [sides("(A)")[0]] * found


@pytest.mark.parametrize(("stated", "count"), [(5, 0), (80, 80)])
def test_conditionals_that_no_one_program_holds_count_as_partly_tested(stated, count):
    assert partly_tested(tbox_of(lines(";".join(f"(X{i} | A)[0.5]" for i in range(stated))))) == count
