"""Simulated trials, in which every candidate's chance of being true is known."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import expit, logit

from kgcomplete.completion.calibration import Calibration
from kgcomplete.learning.ensemble import BARE
from kgcomplete.completion.ranked import Ranked
from kgcomplete.learning.tasks.base import Plan

PLAN = Plan(share=0.1, trials=1, top=1)


def simulate(missing, mean=0, spread=6, seed=0, count=60_000, stratum=0):
    """The trial's ranked; and the scores and truth of the candidates that the whole graph lacks."""
    random = np.random.default_rng(seed)
    chance = expit(random.normal(mean, spread, count))
    ceiling = PLAN.share * (1 - missing) / (PLAN.share * (1 - missing) + missing)
    true = random.random(count) < chance
    hidden = true & (random.random(count) < ceiling)
    scores = logit((chance * ceiling).clip(1e-9, 1 - 1e-9))
    return Ranked.of(scores, hidden, np.ones(count), np.full(count, stratum)), scores[~hidden], true[~hidden]


def joined(*rankings):
    scores, found, strata = (
        np.concatenate([getattr(r, name) for r in rankings]) for name in ("scores", "found", "strata")
    )
    return Ranked.of(scores, found > 0, np.ones(len(scores)), strata)


def overclaim(calibration, scores, true):
    confidence = calibration.confidence(scores, np.zeros(len(scores), int))
    bands = np.digitize(confidence, [0.3, 0.5, 0.7, 0.9])
    return [(confidence - true)[bands == band].mean() for band in range(1, 5) if (bands == band).sum() > 100]


@pytest.mark.parametrize("missing", [0.05, 0.2, 0.5])
def test_the_missing_share_is_recovered_and_confidence_is_truthful(missing):
    ranked, scores, true = simulate(missing)
    calibration = Calibration.fit(ranked, PLAN, None)
    assert calibration.basis == "estimated" and calibration.missing == pytest.approx(missing, rel=0.12)
    assert np.abs(overclaim(calibration, scores, true)).max() < 0.1


def test_weak_evidence_errs_low():
    ranked, scores, true = simulate(0.2, mean=-2, spread=1.5)
    calibration = Calibration.fit(ranked, PLAN, None)
    assert calibration.basis == "cautious" and max(overclaim(calibration, scores, true)) < 0


def test_many_equally_doubtful_candidates_are_not_taken_for_certain():
    ranked, scores, _ = simulate(0.2, mean=-3, spread=0.01)
    calibration = Calibration.fit(ranked, PLAN, None)
    assert calibration.basis == "cautious" and calibration.confidence(scores, np.zeros(len(scores), int)).max() < 0.1


def test_a_complete_graph_gets_next_to_nothing():
    ranked, scores, _ = simulate(0)
    confidence = Calibration.fit(ranked, PLAN, None).confidence(scores, np.zeros(len(scores), int))
    assert (confidence >= 0.5).sum() < 0.001 * ranked.found.sum() / PLAN.share


@pytest.mark.parametrize("stratum", [BARE, 7])
def test_a_kind_of_fact_that_is_never_missing_does_not_silence_the_rest(stratum):
    ranked = joined(simulate(0.2)[0], simulate(0, stratum=stratum, count=20_000)[0])
    assert Calibration.fit(ranked, PLAN, None).missing == pytest.approx(0.2, rel=0.15)


def test_a_stated_share_or_reviews_settle_what_weak_evidence_cannot():
    ranked, scores, true = simulate(0.4, mean=-2, spread=1.5)
    stated = Calibration.fit(ranked, PLAN, 0.4)
    assert stated.basis == "stated" and np.abs(overclaim(stated, scores, true)).max() < 0.1
    sample = np.flatnonzero(scores > np.quantile(scores, 0.8))[:300]
    reviewed = Calibration.fit(ranked, PLAN, None).reviewed(scores[sample], np.zeros(300, int), true[sample])
    assert reviewed.basis == "reviews" and reviewed.missing == pytest.approx(0.4, abs=0.06)


def test_scores_that_run_high_on_the_whole_graph_are_brought_back():
    ranked, scores, true = simulate(0.2)
    calibration = Calibration.fit(ranked, PLAN, None)
    assert max(overclaim(calibration, scores + 1, true)) > 0.2
    assert max(overclaim(calibration.aligned(ranked, PLAN, scores + 1, 1), scores + 1, true)) < 0.1


def test_averaged_scores_that_run_low_are_rated_by_their_rank():
    ranked, scores, true = simulate(0.2)
    calibration = Calibration.fit(ranked, PLAN, None)
    assert min(overclaim(calibration, scores - 0.4, true)) < -0.15
    aligned = calibration.aligned(ranked, replace(PLAN, averaged=True, made_up=0.6), scores - 0.4, 1)
    assert np.abs(overclaim(aligned, scores - 0.4, true)).max() < 0.1


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.floats(0, 0.9), st.floats(-2, 4), st.floats(0.1, 8), st.integers(2000, 6000))
def test_confidence_is_a_chance_that_rises_with_the_score(missing, mean, spread, count):
    ranked, scores, _ = simulate(missing, mean, spread, count=count)
    calibration = Calibration.fit(ranked, PLAN, None).aligned(ranked, PLAN, scores, 1)
    confidence = calibration.confidence(np.linspace(-15, 15, 200), np.zeros(200, int))
    assert confidence[0] >= 0 and confidence[-1] <= 0.99 and (np.diff(confidence) > 0).all()


def test_exceptions_where_nearly_nothing_is_missing_are_not_taken_for_certain_gaps():
    alone = simulate(0.003)[0]
    beside_gaps = joined(simulate(0.2, stratum=1)[0], alone)
    for ranked in (alone, beside_gaps):
        assert 0.5 < Calibration.fit(ranked, PLAN, None).confidence(alone.scores, alone.strata).max() <= 0.75
