"""From how a fact compares with its rivals to its chance of being wrong. docs/doubts.md gives the reasoning.

Mistakes that were not planted hide among the stated facts just as missing facts hide among the candidates, so the
network and the plateau that find the one share find the other.
"""

from dataclasses import replace

import numpy as np
from scipy.special import expit

from kgcomplete.learning.doubts.cases import BESIDE_A_SIBLING, FURTHER_ANSWER, ONLY_ANSWER, Cases
from kgcomplete.learning.network import FOLDS, Network, TrainingSet
from kgcomplete.learning.plateau import Doubles, RankedCandidates, missing_odds
from kgcomplete.methods.task import Task
from kgcomplete.model.doubt import HIGHEST_DOUBT

_PLANTED_SHARE = 0.1  # What the planted mistakes weigh, over the stated facts.
_MOST_UPDATES = 300
_NONE_UNPLANTED = 1e-6
# See `missing_odds`. A further class is often one that nothing else suggests, and is still right.
_SCEPTICISM_OF_CLASSES = {BESIDE_A_SIBLING: 3, ONLY_ANSWER: 5, FURTHER_ANSWER: 12}
# A ranking of links hardly levels off, so the prior must not be far below the rates that real graphs have.
_SCEPTICISM_OF_LINKS = {ONLY_ANSWER: 4, FURTHER_ANSWER: 2}


def chances_of_being_wrong(task: Task, cases: Cases, seed: int) -> Doubles:
    """Of the stated cases. How many are wrong is estimated apart for each standing, as each has its own mistakes."""
    planted = cases.planted
    stated_count = float(cases.weights[~planted].sum())
    weights = np.where(planted, _PLANTED_SHARE * stated_count / cases.weights[planted].sum(), 1) * cases.weights
    ones, zeros = np.ones_like(cases.weights), np.zeros_like(cases.weights)
    folds = cases.triples[:, 0] % FOLDS
    examples = TrainingSet(
        cases.signals, folds, planted, weights, ones, _NONE_UNPLANTED * ones, zeros, cases=int((~planted).sum())
    )
    length = min(_MOST_UPDATES / examples.updates, 0.5)
    first = Network.untrained(cases.signals, seed).trained(examples, length, seed)

    scores = first.log_odds(cases.signals, zeros, folds, out_of_fold=True)
    ranking = RankedCandidates(scores, planted, weights.astype(float), exposure=1)
    unplanted = np.zeros_like(cases.weights)
    for standing, scepticism in (_SCEPTICISM_OF_CLASSES if task.answers_are_classes else _SCEPTICISM_OF_LINKS).items():
        rows = cases.standings == standing
        [odds] = missing_odds(ranking.take(rows), np.zeros(rows.sum(), np.intp), 1, scepticism)
        unplanted[rows] = odds / (1 + odds)

    second = first.trained(replace(examples, missing=unplanted), length, seed + 1)
    log_odds = second.log_odds(cases.signals, zeros, folds, out_of_fold=False) + np.log(unplanted)
    chances: Doubles = HIGHEST_DOUBT * expit(log_odds[~planted], dtype=float)
    return chances
