"""How far each path rule can be trusted.

A rule is measured on known facts, each with its own edge out of the graph. Rules overlap, so besides its record each
gets weights from a logistic regression over all the rules of its relation.
"""

from typing import NamedTuple

import numpy as np
import scipy
from scipy.sparse import csr_array, hstack, vstack
from scipy.special import expit

from kgcomplete.methods.links.arrays import Array, batches, pairs, totals, unpaired
from kgcomplete.methods.links.steps import Steps
from kgcomplete.methods.links.walking import walk
from kgcomplete.model.triples import Floats, Ids, Mask

UNSEEN = 5  # Failures added to every record, so that a rule right twice out of two is not taken for certain.
WORTH_QUOTING = 0.05  # A rule with less confidence still adds to a score, but is no reason.
_WRONG_ANSWERS = 30  # Kept for each fact in the regression.
_PATHS_AT_ONCE = 200_000  # So few stay in the processor's cache.


def strength(mass: Floats) -> Floats:
    return np.sqrt(np.sqrt(mass))


class _Answers(NamedTuple):
    """What rules answer when asked for the ends of some facts. A case is a fact and an answer."""

    rule: Array  # By firing, as are the next two.
    mass: Floats
    case: Array
    right: Mask  # By case, as are the next two.
    wrong: Mask  # Another known end is neither.
    worth: Array

    @classmethod
    def to(cls, steps: Steps, facts: Array, bodies: Ids) -> "_Answers":
        count = len(bodies)
        starts, _, truth = steps.edges[facts].T
        without = np.repeat(facts, count)
        walks, ends, mass = walk(steps, np.repeat(starts, count), np.tile(bodies, (len(facts), 1)), without)
        fact, rule = np.divmod(walks, count)
        cases, case = np.unique(pairs(fact, ends), return_inverse=True)
        fact, ends = unpaired(cases)
        right = ends == truth[fact]
        slots = steps.slot_of_edge[facts][fact]
        wrong = ends != starts[fact]
        wrong[steps.holders.find(slots, ends)[0]] = False
        # A start with k known ends is asked k times, and its wrong answers should count once.
        return cls(rule, mass, case, right, wrong, right + wrong / steps.fan[slots])

    def records(self, rules: int) -> Array:
        return np.column_stack([np.bincount(self.rule, of[self.case], rules) for of in (self.right, self.worth)])

    def temptations(self, confidences: Array) -> Floats:
        """By case: how strongly the rules speak for a wrong answer."""
        return np.asarray(totals(self.case, confidences[self.rule], len(self.right)) * self.wrong + 1e-9)

    def drawn(self, chance: Array, rules: int, random: np.random.Generator) -> tuple[csr_array, Mask, Array]:
        """A sample of the cases: the strength of each rule, which are right, and how many each stands for."""
        chance = np.where(self.right, 1, chance.clip(max=1))
        kept = random.random(len(chance)) < chance
        rows = np.flatnonzero(kept)
        cells = np.flatnonzero(kept[self.case])
        place = np.searchsorted(rows, self.case[cells]), self.rule[cells]
        fired = csr_array((strength(self.mass[cells]), place), shape=(len(rows), rules))
        return fired, self.right[rows], self.worth[rows] / chance[rows]


def measure(steps: Steps, facts: Array, paths: Array, bodies: Ids, random: np.random.Generator) -> tuple[Array, Array]:
    """The records and weights of rules, from asking for the end of each fact as if it were not known.

    `paths` are about as many as the rules will find from each.
    """
    count = len(bodies)
    if not count or not len(facts):
        return np.zeros((count, 2)), np.zeros((count, 3))
    parts = [_Answers.to(steps, facts[batch], bodies) for batch in batches(paths + count, _PATHS_AT_ONCE)]
    records = np.sum([part.records(count) for part in parts], axis=0)

    # The regression sees every right answer, and a weighted sample of the wrong ones that favours the tempting.
    tempting = [part.temptations(records[:, 0] / (records[:, 1] + UNSEEN)) for part in parts]
    scale = _WRONG_ANSWERS * len(facts) / max(sum(some.sum() for some in tempting), 1e-9)
    samples = [part.drawn(some * scale, count, random) for part, some in zip(parts, tempting, strict=True)]
    strengths, right, worth = zip(*samples, strict=True)
    fired = vstack(strengths, format="csr")
    features = hstack([fired.sign(), fired, csr_array(np.ones((fired.shape[0], 1)))], format="csr")
    weights = _regress(features, np.concatenate(right), np.concatenate(worth))
    return records, np.column_stack([weights[:count], weights[count:-1], np.full(count, weights[-1])])


def _regress(features: csr_array, labels: Array, worth: Array) -> Array:
    """Logistic regression with a Gaussian prior."""
    penalty = np.r_[np.full(features.shape[1] - 1, 2.0), 0.1]
    scale = (features.power(2).T @ (worth * (labels + 0.02)) / 4 + penalty) ** -0.5  # Evens out the curvature.
    transposed = features.T

    def loss(scaled: Array) -> tuple[float, Array]:
        weights = scaled * scale
        odds = features @ weights
        value = worth @ (np.logaddexp(0, odds) - labels * odds) + penalty @ weights**2 / 2
        return value, scale * (transposed @ (worth * (expit(odds) - labels)) + penalty * weights)

    fitted = scipy.optimize.minimize(
        loss, np.zeros(len(scale)), jac=True, method="L-BFGS-B", options={"maxiter": 30, "ftol": 1e-4}
    )
    return np.asarray(fitted.x * scale)
