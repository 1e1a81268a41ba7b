"""New terms get the signals that they would get in the graph, although it is not derived again."""

import numpy as np
import pytest

import kgcomplete
from kgcomplete.answering.models import trained
from kgcomplete.answering.suggest import vacancies
from kgcomplete.methods.arrivals import NewTerm, newcomers
from kgcomplete.methods.descriptions import Descriptions
from kgcomplete.methods.subclasses.texts import ClassTexts
from kgcomplete.model.snapshot import Snapshot

NEW = {
    "subclasses": [
        NewTerm("Wading Bird", "A bird with long legs that feeds in shallow water."),
        NewTerm("Desert Fox"),
        NewTerm("Seal", "A carnivoran with flippers."),  # Known definitions name it.
        NewTerm("Prey"),  # A known name holds it.
    ],
    "types": [NewTerm("sand cat", "A small wild cat of the desert that hunts rodents at night."), NewTerm("snowy owl")],
}


@pytest.fixture(scope="module")
def generation(demo_store):
    return kgcomplete.open(demo_store).generation


@pytest.mark.parametrize(("task", "new"), [(task, new) for task, terms in NEW.items() for new in terms])
def test_every_signal_is_nearly_what_the_whole_graph_would_give(generation, task, new):
    ensemble = trained(generation, task)[0].ensemble
    joined, questions = vacancies(generation, task).filled([new])
    asserted = np.unique(np.concatenate([joined.asserted, newcomers(joined).asserted]), axis=0)
    whole = Snapshot(joined.terms, asserted, joined.entailed, joined.settings)
    triples = ensemble.propose(whole, questions, 5)
    for name, method in ensemble.methods.items():
        expected = method.score(whole, triples)
        for signal, values in method.score(joined, triples).items():
            wanted = np.asarray(expected[signal], float)
            # The new text is not counted in the rarity of words, nor among the mentions of a class.
            slack = 0.05 + 0.25 * np.abs(np.nan_to_num(wanted)).max() + (signal == "definitions that name it")
            np.testing.assert_allclose(np.asarray(values, float), wanted, atol=slack, err_msg=f"{name}: {signal}")
    familiarity = [ensemble.task.familiarity(graph, questions) for graph in (joined, whole)]
    np.testing.assert_allclose(*familiarity, atol=0.15)


@pytest.mark.parametrize(("thing", "excerpt"), [(False, ClassTexts), (True, Descriptions)])
def test_a_new_text_is_all_that_is_read(demo, monkeypatch, thing, excerpt):
    demo.suggest("sea duck", thing=thing)
    read = []
    original = excerpt.__init__

    def reading(self, graph, *arguments, **options):
        read.append(len(graph.attributes))
        original(self, graph, *arguments, **options)

    monkeypatch.setattr(excerpt, "__init__", reading)
    assert demo.suggest("desert cat", "A small cat that lives in the desert.", thing=thing).places
    assert read == [2]
