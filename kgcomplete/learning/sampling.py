"""The candidates of a sample of the questions, weighted so that they stand for all."""

from functools import partial

import numpy as np

from kgcomplete.learning.ensemble import Ensemble, batches
from kgcomplete.methods.candidates import Candidates
from kgcomplete.model.parallel import run_parallel
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.triples import ANY, Floats, Mask, Triples, TripleSet, stack


class QuestionSample:
    def __init__(self, questions: Triples, most: int, random: np.random.Generator, favoured: Triples) -> None:
        """About `most` questions, up to half of them from among the `favoured`."""
        self._all = TripleSet(questions)
        is_favoured = TripleSet(favoured).contains(self._all.triples)
        favoured_count = int(is_favoured.sum())
        other_count = int((~is_favoured).sum())
        favoured_asked = min(favoured_count, max(most // 2, most - other_count))
        chances = favoured_asked / max(favoured_count, 1), (most - favoured_asked) / max(other_count, 1)
        self._chances = np.where(is_favoured, *chances).clip(max=1)
        is_drawn: Mask = random.random(len(self._chances)) < self._chances
        self.drawn, self.rest = self._all.triples[is_drawn], self._all.triples[~is_drawn]

    def answered(self, ensemble: Ensemble, graph: Snapshot) -> Candidates | None:
        """Each candidate once, if there is any."""
        jobs = [partial(ensemble.answer, graph, batch) for batch in batches(self.drawn)]
        answers = run_parallel(jobs, f"{ensemble.task.name}: scoring")
        parts = [candidates for candidates in answers if candidates]
        if not parts:
            return None
        candidates = Candidates.joined(parts)
        return candidates.take(candidates.firsts())

    def weights(self, triples: Triples) -> Floats:
        """How many candidates each stands for. A link can be found from either end."""
        s, p, o = triples.T
        chances = np.append(self._chances, 0)
        by_subject, by_object = (chances[self._all.find(asked)] for asked in (stack(s, p, ANY), stack(ANY, p, o)))
        found = 1 - (1 - by_subject) * (1 - by_object)
        weights: Floats = (1 / np.where(found > 0, found, 1)).astype(np.float32)
        return weights
