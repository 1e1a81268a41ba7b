"""Simulated trials, in which every candidate's chance of being true and every missing share is known."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import expit

from kgcomplete.learning.classifier import Classifier, Labelled
from kgcomplete.learning.propensity import true_if_unstated
from kgcomplete.learning.scaling import Scaling
from kgcomplete.methods.candidates import Situations
from kgcomplete.methods.storage import Unpacker, pack
from kgcomplete.methods.task import Plan
from kgcomplete.model.triples import ANY, stack

PLAN = Plan(share=0.3, trials=1, top=1)


def simulate(missing, count=60_000):
    """`missing` gives the share by part and description. Returns a trial's candidates, and which are true."""
    random = np.random.default_rng(0)
    log_odds, part, described = (
        random.normal(0, 6, count),
        random.integers(6, size=count),
        random.integers(1, 13, count),
    )
    true = random.random(count) < expit(log_odds)
    stated = true & (random.random(count) >= missing(part, described))
    hidden = stated & (random.random(count) < PLAN.share)
    signals = np.column_stack([log_odds, described, np.full(count, np.nan)]).astype(np.float32)
    never = np.zeros(count, bool)
    situations = Situations(
        stack(np.arange(count), 0, ANY), never, 0 * part + 9, part, 0 * part, described.astype(np.float32)
    )
    rows = hidden | ~stated
    return Labelled(signals, situations, hidden, np.ones(count, np.float32), never).take(rows), true[rows]


@pytest.mark.parametrize(
    "missing",
    [
        lambda part, described: 0.2 + 0 * part,
        lambda part, described: 0.6 * (part < 2),
        lambda part, described: 0.6 * (1 - described / 12) ** 2,
        lambda part, described: 0.0 * part,
    ],
    ids=["evenly", "patchy", "obscure", "complete"],
)
def test_the_missing_shares_are_recovered_and_confidence_is_truthful(missing):
    rows, true = simulate(missing)
    classifier = Unpacker(pack({"model": Classifier.fit(PLAN, rows, 3, 0)}))(Classifier, "model")
    situations, propensity = rows.situations, classifier.propensity
    assert np.abs(propensity.missing(situations) - missing(situations.part, situations.described)).mean() < 0.04
    confidence = true_if_unstated(
        classifier.log_odds(rows.signals, situations), propensity.log_missing(situations), 0.005
    )
    confidence, true = confidence[~rows.hidden], true[~rows.hidden]
    bands = np.digitize(confidence, [0.3, 0.5, 0.7, 0.9])
    overclaims = [(confidence - true)[bands == band].mean() for band in set(bands) if (bands == band).sum() > 100]
    assert min(overclaims) > -0.3 and max(overclaims) < 0.1
    assert np.count_nonzero(confidence >= 0.5) == pytest.approx(true.sum(), rel=0.3, abs=30)


@settings(derandomize=True, max_examples=30, deadline=None)
@given(
    st.lists(st.floats(width=32, min_value=-(2.0**40), max_value=2.0**40) | st.just(np.nan), min_size=1, max_size=40)
)
def test_inputs_are_finite_and_keep_the_order_of_a_signal(values):
    scaling = Scaling.fit(np.array(values, np.float32)[:, None])
    asked = np.array([-np.inf, *sorted(value for value in values if value == value), np.inf], np.float32)
    inputs = scaling.inputs(asked[:, None])
    assert np.isfinite(inputs).all() and (np.diff(inputs, axis=0) >= 0).all()
    assert not scaling.inputs(np.full((1, 1), np.nan, np.float32)).any()
