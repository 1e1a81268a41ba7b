"""From how a fact compares with its rivals to its chance of being wrong. docs/doubts.md gives the reasoning.

Mistakes that were not planted hide among the stated facts just as missing facts hide among the candidates, so the
network and the plateau that find the one share find the other.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from kgcomplete.learning.doubts.cases import BESIDE_A_SIBLING, FURTHER_ANSWER, ONLY_ANSWER, UNPRECEDENTED, Cases
from kgcomplete.learning.network import FOLDS, Network, TrainingSet
from kgcomplete.learning.plateau import RankedCandidates, missing_odds
from kgcomplete.methods.task import Task
from kgcomplete.model.doubt import HIGHEST_DOUBT
from kgcomplete.model.priors import Doubles

_PLANTED_SHARE = 0.05  # What the planted mistakes weigh, over the stated facts.
_NONE_UNPLANTED = 1e-6
_TOP = 0.4  # A share of the planted mistakes.


class _Prior(NamedTuple):
    """Of one standing. Odds are real mistakes for each planted one."""

    scepticism: float  # See `missing_odds`.
    lowest_odds: float  # Far-off mistakes vary more than the planted ones, so the plateau finds too few.
    exceptions: float = 0  # The odds that true facts alone give.


class _Caution(NamedTuple):
    most_updates: int
    priors: dict[int, _Prior]


# A further class is often one that nothing else suggests, and is still right.
_FOR_CLASSES = _Caution(
    600, {BESIDE_A_SIBLING: _Prior(0.5, 0.01), ONLY_ANSWER: _Prior(0.5, 0.2), FURTHER_ANSWER: _Prior(5, 0.2)}
)
# Wrong links gather in some relations, and a network that trains for long takes them for that relation's custom.
# A link without precedent is mostly just rare.
_FOR_LINKS = _Caution(
    300, {ONLY_ANSWER: _Prior(2, 0.2), FURTHER_ANSWER: _Prior(2, 0.4), UNPRECEDENTED: _Prior(10, 0.04, exceptions=0.35)}
)


def chances_of_being_wrong(task: Task, cases: Cases, fact_count: int, seed: int) -> Doubles:
    """Of the stated cases. How many are wrong is estimated apart for each standing, as each has its own mistakes."""
    caution = _FOR_CLASSES if task.answers_are_classes else _FOR_LINKS
    planted = cases.planted
    weights = cases.weights.copy()
    weights[planted] *= _PLANTED_SHARE * fact_count / weights[planted].sum()
    ones = np.ones_like(weights)
    zeros = np.zeros_like(weights)
    folds = cases.triples[:, 0] % FOLDS
    examples = TrainingSet(
        cases.signals,
        folds,
        hidden=planted,
        weights=weights,
        exposure=ones,
        missing=_NONE_UNPLANTED * ones,
        local_missing=zeros,
        cases=fact_count,
    )
    length = min(caution.most_updates / examples.updates, 0.5)
    first = Network.untrained(cases.signals, seed).trained(examples, length, seed)

    scores = first.log_odds(cases.signals, zeros, folds, out_of_fold=True)
    ranking = RankedCandidates(scores, planted, weights.astype(float), exposure=1)
    unplanted = np.zeros_like(weights)
    for standing, prior in caution.priors.items():
        rows = cases.standings == standing
        [odds] = missing_odds(ranking.take(rows), np.zeros(rows.sum(), np.intp), 1, prior.scepticism)
        if standing == BESIDE_A_SIBLING:
            odds = max(odds, _odds_at_the_top(ranking.take(rows)))
        odds = max(odds - prior.exceptions, prior.lowest_odds)
        unplanted[rows] = odds / (1 + odds)

    second = first.trained(replace(examples, missing=unplanted), length, seed + 1)
    log_odds = second.log_odds(cases.signals, zeros, folds, out_of_fold=False) + np.log(unplanted)
    chances: Doubles = HIGHEST_DOUBT * expit(log_odds[~planted], dtype=float)
    return chances


def _odds_at_the_top(ranking: RankedCandidates) -> float:
    """Stated facts for each planted one. Hardly any that loses so clearly to a sibling is right."""
    order = np.argsort(-ranking.scores, kind="stable")
    planted = np.cumsum((ranking.counts * ranking.hidden)[order])
    is_top = planted <= _TOP * planted.max(initial=0)
    return float((is_top & ~ranking.hidden[order]).sum() / (planted[is_top].max(initial=0) + 1)) if planted.any() else 0
