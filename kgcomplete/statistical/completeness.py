"""How many members a class lacks beyond its known and guessed ones, and which things they are likely to be.

A guess needs evidence about one thing. A share needs only the total, which can be known where no single thing stands
out. If a class states the part c of its members, then among the things that look most like members the stated share
levels off at c (Elkan and Noto 2008). Only where it levels off is c seen, so the classes lend each other a prior.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, hstack
from scipy.special import expit, ndtri

from kgcomplete.model.matrices import indicator, row_of
from kgcomplete.model.priors import Doubles, learned_prior, normalised
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.triples import Floats, Ids

_FEATURES_OF_A_KIND = 500
_FEWEST_HOLDERS = 5  # Of a feature.
_FOLDS = 5
_RIDGE = 30

#: The values of c that are weighed against each other. None is taken to exceed what the guesses leave.
_LEVELS = np.array([1, 0.98, 0.95, *np.arange(0.9, 0.24, -0.05), 0.2, 0.16, 0.13, 0.1, 0.08, 0.06])
#: The ranking is cut into bins after these shares of the known members. The first few bins show the plateau.
_RECALLS = np.array([0.15, 0.3, 0.45, 0.6, 0.7, 0.8, 0.9, 0.95, 1])
_PLATEAU_BINS = 4
_MOST_EVIDENCE = 60  # Members. With more, the model's own error would outweigh chance.
_CURVE_KINDS = np.array([0.6, 0.3, 0.1])  # The prior of each kind. See `_curves`.
_PRIOR_CLASSES = 150  # The largest classes, from which the prior is learned.
_FEWEST_MEMBERS = 10  # The regression learns too little from fewer, so a smaller class keeps the prior.
_FIRST_PRIOR = np.append(0.5, 0.5 * normalised(_LEVELS[1:]))  # Half of all classes lack nothing beyond the guesses.
_PRIOR_WEIGHT = 5  # The classes that the first prior counts for.
_ROUNDS = 50


@dataclass(frozen=True)
class Shortfall:
    """The members of a class that are neither known nor guessed."""

    sizes: Doubles  # How many there are: the 5% quantile, the estimate and the 95% quantile.
    weights: Floats  # By id, in proportion to the chance of being one.


class Completeness:
    def __init__(self, graph: Snapshot, guessed: Floats) -> None:
        """`guessed` is, by class, the number of unstated members that guesses account for."""
        self._graph = graph
        self._guessed = guessed
        self._regression = _Regression(graph)
        largest = _commonest(graph.types)[:_PRIOR_CLASSES]
        largest = largest[graph.class_sizes[largest] >= _FEWEST_MEMBERS]
        likelihoods = np.array([self._likelihood(id, self._ranking(id)) for id in largest.tolist()])
        self._prior, _ = learned_prior(likelihoods.reshape(-1, len(_LEVELS)), _FIRST_PRIOR, _PRIOR_WEIGHT, _ROUNDS)
        self._scale = 1.0
        if graph.settings.missing is not None:  # What the user says is missing in all must not be exceeded.
            stated_odds = graph.settings.missing / max(1 - graph.settings.missing, 1e-6)
            allowed = stated_odds * graph.class_sizes[largest].sum() - guessed[largest].sum()
            expected = sum(self.shortfall(id).sizes[1] for id in largest.tolist())
            self._scale = float(np.clip(allowed / max(expected, 1e-6), 0, 1))

    def shortfall(self, class_id: int) -> Shortfall:
        """For a class with at least one known member."""
        ranking = self._ranking(class_id)
        posterior = normalised(self._prior * self._likelihood(class_id, ranking))
        levels = self._levels(class_id)
        highest, lowest = levels[np.searchsorted(posterior.cumsum(), [0.05, 0.95])]
        level = posterior @ levels
        known = self._graph.class_sizes[class_id]
        totals = known / np.array([max(highest, level), level, min(lowest, level)])
        sizes = self._scale * (totals - known - self._guessed[class_id]).clip(min=0)

        stated_rate = ranking.members / ranking.things.clip(min=1)
        true_rate = np.minimum(stated_rate / level, 1)
        missing = max(1 - level, 1e-3)
        true_if_unstated = missing * true_rate / (missing * true_rate + 1 - true_rate)
        return Shortfall(sizes, np.append(true_if_unstated, 0).astype(np.float32)[ranking.bins])

    def _levels(self, class_id: int) -> Doubles:
        known = float(self._graph.class_sizes[class_id])
        return _LEVELS.clip(max=known / (known + float(self._guessed[class_id])))

    def _ranking(self, class_id: int) -> "_RankedThings":
        return _RankedThings.of(self._regression.scores(class_id), row_of(self._graph.members, class_id))

    def _likelihood(self, class_id: int, ranking: "_RankedThings") -> Doubles:
        """Of each level, up to a factor. The true share in each bin is unknown, and is summed over."""
        if ranking.members.sum() < _FEWEST_MEMBERS:
            return np.ones(len(_LEVELS))
        members = ranking.members[:_PLATEAU_BINS]
        others = ranking.things[:_PLATEAU_BINS] - members
        curves, curve_prior = _CURVES
        stated = self._levels(class_id)[:, None, None] * curves  # Shape (levels, curves, bins).
        logs = np.log(stated) @ members + np.log1p(-stated) @ others
        logs *= min(1, _MOST_EVIDENCE / members.sum())
        likelihood: Doubles = np.exp(logs - logs.max()) @ curve_prior
        return likelihood


@dataclass(frozen=True)
class _RankedThings:
    """Things in bins by how much they look like members, the most alike first."""

    bins: NDArray[np.intp]  # By id. What ranks below every member is in an extra bin, which is not counted.
    things: NDArray[np.intp]  # By bin.
    members: NDArray[np.intp]  # By bin, the known ones.

    @classmethod
    def of(cls, scores: Floats, members: Ids) -> "_RankedThings":
        edges = np.quantile(-scores[members], _RECALLS, method="inverted_cdf")
        bins = np.searchsorted(edges, -scores)
        count = len(_RECALLS)
        return cls(bins, np.bincount(bins, minlength=count)[:count], np.bincount(bins[members], minlength=count))


class _Regression:
    """Ridge regression of a class on all else that is known of a thing, scored out of fold.

    With P = (XᵀX + λI)⁻¹, the weights for column j of X on the other columns are −P[j] / P[j, j] (Steck 2019).
    So one inverse a fold serves every class.
    """

    def __init__(self, graph: Snapshot) -> None:
        self._members = graph.members
        classes = _commonest(graph.types)
        self._columns = {id: column for column, id in enumerate(classes.tolist())}
        features = csr_array(hstack([graph.types[:, classes], *_link_features(graph)]))
        self._size = graph.size
        described = np.flatnonzero(np.diff(features.indptr) + np.diff(graph.types.indptr))
        # In order of name, so that the folds do not depend on the order of loading.
        described = np.array(sorted(described.tolist(), key=graph.terms.names.__getitem__), np.intp)
        self._folds = np.array_split(np.random.default_rng(0).permutation(described), _FOLDS)
        self._features = [features[rows] for rows in self._folds]
        gram = (features.T @ features).toarray() + _RIDGE * np.eye(features.shape[1])
        self._inverses = [np.linalg.inv(gram - (x.T @ x).toarray()).astype(np.float32) for x in self._features]

    def scores(self, class_id: int) -> Floats:
        """By id. Minus infinity for a term of which nothing is known."""
        scores = np.full(self._size, -np.inf, np.float32)
        for rows, features, weights in zip(self._folds, self._features, self._weights(class_id), strict=True):
            scores[rows] = features @ weights
        return scores

    def _weights(self, class_id: int) -> list[Floats]:
        if (column := self._columns.get(class_id)) is not None:
            weights = np.array([-inverse[column] / inverse[column, column] for inverse in self._inverses])
            weights[:, column] = 0
            return list(weights)
        is_member = self._members[[class_id]].toarray()[0]
        moments = [is_member[rows] @ features for rows, features in zip(self._folds, self._features, strict=True)]
        return [inverse @ (sum(moments) - own) for inverse, own in zip(self._inverses, moments, strict=True)]


def _link_features(graph: Snapshot) -> list[csr_array]:
    """Having a relation, and having it to one certain thing, each in either direction. Shape (ids, features)."""
    subjects, predicates, objects = graph.links.T.astype(np.int64)
    things = np.concatenate([subjects, objects])
    relations = np.concatenate([2 * predicates, 2 * predicates + 1])
    values = relations * graph.size + np.concatenate([objects, subjects])
    blocks = []
    for keys in (relations, values):
        distinct, columns = np.unique(keys, return_inverse=True)
        block = indicator(things, columns, (graph.size, len(distinct)))
        blocks.append(block[:, _commonest(block)])
    return blocks


def _commonest(matrix: csr_array) -> NDArray[np.intp]:
    """The fullest columns, in descending order."""
    sizes = np.bincount(matrix.indices, minlength=matrix.shape[1])
    columns = np.argsort(-sizes, kind="stable")[:_FEATURES_OF_A_KIND]
    return columns[sizes[columns] >= _FEWEST_HOLDERS]


def _curves() -> tuple[Doubles, Doubles]:
    """How the true share of members may run through the first bins, in the shape (curves, bins), and their prior.

    It rises towards one as a logistic curve, or stays at the share that members have among their lookalikes, or stays
    near zero because nothing that the regression sees marks them out.
    """
    edges = np.append(0, _RECALLS[:_PLATEAU_BINS])
    ranks = ndtri(1 - (edges[:-1] + edges[1:]) / 2)
    rising = [expit(centre + slope * ranks) for centre in np.arange(-3, 8, 0.5) for slope in (0.8, 1.3, 2, 3)]
    level = [np.full(_PLATEAU_BINS, share) for share in np.linspace(0.25, 0.95, 10)]
    unmarked = [np.full(_PLATEAU_BINS, share) for share in np.geomspace(1e-5, 0.04, 12)]
    counts = [len(rising), len(level), len(unmarked)]
    return np.array(rising + level + unmarked), np.repeat(_CURVE_KINDS / counts, counts)


_CURVES = _curves()
