import numpy as np
from scipy.special import expit

from kgcomplete.learning.network import Network
from kgcomplete.methods.storage import pack, unpack


def test_it_learns_weighted_odds_through_gaps_and_constant_signals():
    random = np.random.default_rng(0)
    signals = random.standard_normal((40_000, 5), np.float32)
    odds = 2 * signals[:, 0] - np.abs(signals[:, 1]) - 1
    signals[::3, 2], signals[:, 3], signals[:, 4] = np.nan, 7, np.nan
    labels = random.random(len(odds)) < expit(odds)
    kept = labels | (random.random(len(odds)) < 0.25)
    fitted, again = (Network.fit(signals[kept], labels[kept], np.float32(4 - 3 * labels[kept]), 0) for _ in range(2))
    assert np.abs(expit(fitted.log_odds(signals)) - expit(odds)).mean() < 0.03
    assert (unpack(Network, pack(again, "network"), "network").log_odds(signals) == fitted.log_odds(signals)).all()
