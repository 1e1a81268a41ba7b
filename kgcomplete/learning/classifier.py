"""Learning from hidden facts and unlabelled candidates, where the missing share differs from place to place."""

from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np

from kgcomplete.learning.network import FOLDS, Network, TrainingSet
from kgcomplete.learning.plateau import RankedCandidates
from kgcomplete.learning.propensity import Propensity
from kgcomplete.methods.candidates import Columns, Situations
from kgcomplete.methods.task import Plan
from kgcomplete.model.parallel import run_parallel
from kgcomplete.model.triples import Floats, Ids, Mask, TripleSet

_NONE_MISSING = 1e-6


@dataclass(frozen=True)
class Labelled(Columns):
    signals: Floats
    situations: Situations
    hidden: Mask
    weights: Floats
    #: Rows whose question had all its answers hidden. Not being among those is a real negative, as far as an answered
    #: question is answered in full. For the other rows, not having been hidden says much less.
    checked: Mask


@dataclass(frozen=True, eq=False)
class Classifier:
    """Gives y, the chance that a candidate is true, and m, the share of such facts that is missing."""

    networks: list[Network]  # For the unchecked rows and, if there were any, for the checked ones.
    propensity: Propensity

    @classmethod
    def fit(cls, plan: Plan, rows: Labelled, scepticism: float, seed: int) -> Self:
        """A first pass ranks all the candidates, which shows m. With m known, a second pass learns y."""
        unchecked = rows.take(~rows.checked)
        nothing_missing = np.full(len(rows.hidden), _NONE_MISSING, np.float32)
        first = Network.untrained(rows.signals, seed)
        first = first.trained(_training_set(plan, rows, nothing_missing, nothing_missing), 0.5, seed)
        ranking = _ranking(plan, first, unchecked, nothing_missing[~rows.checked])
        propensity = Propensity.fit(ranking, unchecked.situations, scepticism)

        local_missing = propensity.missing(rows.situations)
        missing = _missing_among_answers(propensity, rows)

        def second_pass(group: Mask) -> Network:
            if not group.any():
                return first
            return first.trained(
                _training_set(plan, rows.take(group), missing[group], local_missing[group]), 1, seed + 1
            )

        groups = [~rows.checked, rows.checked] if rows.checked.any() else [~rows.checked]
        networks = run_parallel([partial(second_pass, group) for group in groups])
        ranking = _ranking(plan, networks[0], unchecked, local_missing[~rows.checked])
        return cls(networks, propensity.corrected(ranking, unchecked.situations))

    def log_odds(self, signals: Floats, situations: Situations, out_of_fold: bool = False) -> Floats:
        """logit y. An open question's candidates are rated as the checked rows were."""
        scores = np.empty(len(signals), np.float32)
        missing = self.propensity.missing(situations)
        for network, rows in ((self.networks[0], ~situations.is_open), (self.networks[-1], situations.is_open)):
            scores[rows] = network.log_odds(signals[rows], missing[rows], _folds(situations)[rows], out_of_fold)
        return scores


def _training_set(plan: Plan, rows: Labelled, missing: Floats, local_missing: Floats) -> TrainingSet:
    exposure = np.where(rows.checked, 1, plan.share).astype(np.float32)
    cases = len(TripleSet(rows.situations.questions[rows.hidden]))
    folds = _folds(rows.situations)
    return TrainingSet(rows.signals, folds, rows.hidden, rows.weights, exposure, missing, local_missing, cases)


def _ranking(plan: Plan, network: Network, rows: Labelled, local_missing: Floats) -> RankedCandidates:
    scores = network.log_odds(rows.signals, local_missing, _folds(rows.situations), out_of_fold=True)
    return RankedCandidates.of(plan, scores, rows.hidden, rows.weights)


def _folds(situations: Situations) -> Ids:
    folds: Ids = situations.questions[:, ::2].max(axis=1) % FOLDS
    return folds


def _missing_among_answers(propensity: Propensity, rows: Labelled) -> Floats:
    """An answered question can lack a true answer only in a part where facts go missing beside others."""
    places = propensity.places(rows.situations)
    count = len(propensity.parts) + 1
    hidden = np.bincount(places, rows.hidden, count)
    hidden_beside_others = np.bincount(places, rows.hidden & ~rows.checked, count)
    missing = propensity.missing(rows.situations)
    odds = missing / (1 - missing) * np.where(rows.checked, (hidden_beside_others / (hidden + 1))[places], 1)
    shares: Floats = (odds / (1 + odds)).clip(min=_NONE_MISSING).astype(np.float32)
    return shares
