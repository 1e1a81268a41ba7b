"""The task `boxes`: gather conditionals, fit a model to them, and say how well it fits."""

from collections.abc import Sequence
from statistics import mean, median

import numpy as np
from scipy.sparse import csr_array

from kgcomplete.model.concepts import Concept, Conditional
from kgcomplete.model.inference import Learned, Report
from kgcomplete.model.matrices import ones_where
from kgcomplete.model.settings import Options
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.vocabulary import NOTHING, THING
from kgcomplete.statistical import BOX_METHODS, starts
from kgcomplete.statistical.axioms import axioms_of
from kgcomplete.statistical.boxes import Boxes, load_boxes
from kgcomplete.statistical.counting import Population
from kgcomplete.statistical.logic import Logic, basics_of, mentions
from kgcomplete.statistical.sampling import common_concepts, count_conditionals

_EFFORT = {"quick": 0.4, "normal": 1, "thorough": 3}
_MAX_STATED = 50_000
_MAX_COUNTED = 1500  # Concepts, the largest first. Their overlaps are a dense matrix.
_MAX_CELLS = 35_000_000  # Of the arrays of one step. Larger problems get fewer models, then fewer cubes.
_STATED_WEIGHT = 10  # A count weighs as much only from 10,000 instances.


def learn_boxes(graph: Snapshot, conditionals: Sequence[Conditional], options: Options) -> Learned:
    population = Population(graph)
    common = common_concepts(population)
    if not common and not conditionals:
        return Learned(Report("No boxes were fitted: there are no conditionals, and no class has instances."))
    random = np.random.default_rng(options.seed)
    logic = Logic(axioms_of(graph), conditionals, common)
    stated = sorted({c for c in conditionals if not logic.is_empty(basics_of(c.given))}, key=str)
    stated = [stated[i] for i in random.permutation(len(stated))[:_MAX_STATED]]
    concepts = _concepts_to_fit(logic, common, stated)
    implies = starts.closures(logic, list(map(basics_of, concepts)), concepts)
    members = ones_where(implies.T @ population.matrix(concepts))
    sizes = members.sum(axis=1)
    counted_rows = np.argsort(-sizes, kind="stable")[: min(_MAX_COUNTED, np.count_nonzero(sizes))]
    weights = _weights(stated, [concepts[row] for row in counted_rows], members[counted_rows], random)
    if not weights:
        return Learned(Report("No boxes were fitted: the condition of every conditional is empty."))

    from kgcomplete.statistical import training

    effort = _EFFORT[options.effort]
    method = next((name for name in options.methods if name in BOX_METHODS), BOX_METHODS[0])
    if method == "cubes":
        # Shares of pairs alone leave most of the population open, and a close fit to them makes the unseen ones worse.
        of_three = sum(len(mentions(c)) > 2 for c in stated)
        regularised = not common and of_three < len(stated) / 5
        models, cubes = _ensemble_size(len(stated) + 8 * len(concepts), regularised, has_counts=bool(common))
        start = starts.logits_from_shares(logic, stated, concepts, implies)[:, None]
        start = start + random.normal(0, 0.3, (len(concepts), models, cubes))
        if len(counted_rows):
            for model in range(models):
                start[counted_rows, model] = starts.logits_from_members(members, implies, cubes, random)[counted_rows]
        steps = round(effort * min(120 + len(stated) // 10, 450))
        schedule = training.REGULARISED if regularised else training.CLOSE_FIT
        arrays = training.fit_cubes(training.Objective(weights), logic, concepts, start, schedule, steps)
    else:
        arrays = training.fit_boxsel(training.Objective(weights), concepts, random, round(effort * 600))
    boxes = load_boxes(arrays, logic.axioms, conditionals, population)
    return Learned(_report(graph, method, boxes, list(weights), len(stated)), model=arrays)


def _concepts_to_fit(logic: Logic, common: Sequence[Concept], stated: Sequence[Conditional]) -> list[Concept]:
    """owl:Thing first, then those that are mentioned and the classes above them."""
    mentioned = basics_of(*common).union(*map(mentions, stated))
    implied = {name for basic in mentioned for name in logic.closure(basics_of(basic)) if isinstance(name, str)}
    return [THING, *sorted((mentioned | implied) - {NOTHING}, key=str)]


def _weights(
    stated: Sequence[Conditional], concepts: Sequence[Concept], members: csr_array, random: np.random.Generator
) -> dict[Conditional, float]:
    """The stated conditionals, and counted ones that ask something else."""
    weights = dict.fromkeys(stated, float(_STATED_WEIGHT))
    if concepts:
        asked = {(c.target, c.given) for c in stated}
        for counted, size in count_conditionals(concepts, members, random).items():
            if (counted.target, counted.given) not in asked:
                weights[counted] = min(_STATED_WEIGHT, size**0.5 / 10)
    return weights


def _ensemble_size(rows: int, regularised: bool, has_counts: bool) -> tuple[int, int]:
    """The number of models, and of cubes in each."""
    if regularised:
        models, cubes = 25, 96
    elif has_counts:
        models, cubes = 3, 192
    else:
        models, cubes = 5, 256
    room = _MAX_CELLS // rows
    models = max(3, min(models, room // cubes))
    return models, max(8, min(cubes, room // models))


def _report(graph: Snapshot, method: str, boxes: Boxes, conditionals: list[Conditional], stated: int) -> Report:
    counted = len(conditionals) - stated
    sample = conditionals[:: len(conditionals) // 1000 + 1]
    error = mean(distance(c, median(boxes.shares(c.target, c.given))) for c in sample)
    summary = (
        f"Fitted {method} to {stated:,} stated and {counted:,} counted conditionals, to within {error:.3f} on average."
    )
    figures = {"stated": stated, "counted": counted, "error": error, "asserted": len(graph.asserted)}
    return Report(summary, figures=figures)


def distance(conditional: Conditional, share: float) -> float:
    return max(0.0, conditional.lower - share, share - conditional.upper)
