"""How far each path rule can be trusted.

A rule is measured on known facts, each with its own edge out of the graph. Rules overlap, so besides its record each
gets weights from a logistic regression over all the rules of its relation.
"""

import numpy as np
import scipy
from scipy.sparse import csr_array, hstack
from scipy.special import expit

from kgcomplete.methods.links.arrays import Array, pairs, totals, unpaired
from kgcomplete.methods.links.steps import Steps
from kgcomplete.methods.links.walking import walk
from kgcomplete.model.triples import Floats, Ids

UNSEEN = 5  # Failures added to every record, so that a rule right twice out of two is not taken for certain.
WORTH_QUOTING = 0.05  # A rule with less confidence still adds to a score, but is no reason.
_WRONG_ANSWERS = 30  # Kept for each fact in the regression.


def strength(mass: Floats) -> Floats:
    return np.sqrt(np.sqrt(mass))


def measure(steps: Steps, facts: Array, bodies: Ids, random: np.random.Generator) -> tuple[Array, Array]:
    """The records and weights of rules, from asking for the end of each fact as if it were not known."""
    count = len(bodies)
    if not count or not len(facts):
        return np.zeros((count, 2)), np.zeros((count, 3))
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
    worth = right + wrong / steps.fan[slots]
    records = np.column_stack([totals(rule, right[case], count), totals(rule, worth[case], count)])

    # The regression sees every right answer, and a weighted sample of the wrong ones that favours the tempting.
    tempting = totals(case, (records[:, 0] / (records[:, 1] + UNSEEN))[rule], len(cases)) * wrong + 1e-9
    chance = np.where(right, 1, (tempting * _WRONG_ANSWERS * len(facts) / tempting.sum()).clip(max=1))
    kept = random.random(len(cases)) < chance
    cells = np.flatnonzero(kept[case])
    place = (np.cumsum(kept) - 1)[case[cells]], rule[cells]
    fired = csr_array((strength(mass[cells]), place), shape=(kept.sum(), count))
    features = hstack([fired.sign(), fired, np.ones((kept.sum(), 1))], format="csr")
    weights = _regress(features, right[kept], (worth / chance)[kept])
    return records, np.column_stack([weights[:count], weights[count:-1], np.full(count, weights[-1])])


def _regress(features: csr_array, labels: Array, worth: Array) -> Array:
    """Logistic regression with a Gaussian prior."""
    penalty = np.r_[np.full(features.shape[1] - 1, 2.0), 0.1]
    scale = (features.power(2).T @ (worth * (labels + 0.02)) / 4 + penalty) ** -0.5  # Evens out the curvature.

    def loss(scaled: Array) -> tuple[float, Array]:
        weights = scaled * scale
        odds = features @ weights
        value = worth @ (np.logaddexp(0, odds) - labels * odds) + penalty @ weights**2 / 2
        return value, scale * ((worth * (expit(odds) - labels)) @ features + penalty * weights)

    fitted = scipy.optimize.minimize(
        loss, np.zeros(len(scale)), jac=True, method="L-BFGS-B", options={"maxiter": 30, "ftol": 1e-4}
    )
    return np.asarray(fitted.x * scale)
