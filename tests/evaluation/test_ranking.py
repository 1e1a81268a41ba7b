import numpy as np

from kgcomplete.deduction import deduce
from kgcomplete.evaluation.ranking import fair_ranks, rank_links
from kgcomplete.learning.learn import learn
from kgcomplete.learning.predictor import Predictor
from kgcomplete.model.settings import Options, Settings
from kgcomplete.model.triples import Terms, TripleSet, distinct


def test_ties_cost_half_a_place_each_and_an_unproposed_answer_is_never_found():
    question, scores = np.array([0, 0, 0, 0, 1, 2]), np.array([0.9, 0.5, 0.5, 0.1, 0.2, 0.3])
    assert fair_ranks(question, scores, np.array([0.5, 0.7, np.nan, 0.1])).tolist() == [3, 1, np.inf, 1]


def test_other_true_answers_are_passed_over_and_relations_are_reported_apart():
    members = [(f"<x:p{n}>", "<x:in>", f"<x:club{n // 5}>") for n in range(100)]
    mates = [
        (f"<x:p{n}>", "<x:mate>", f"<x:p{m}>") for n in range(100) for m in range(100) if n != m and n // 5 == m // 5
    ]
    noise = [(f"<x:p{n}>", "<x:met>", f"<x:p{n * 37 % 100}>") for n in range(1, 50)]
    terms = Terms.of(term for triple in members + mates + noise for term in triple)
    whole, hidden = distinct(terms.encode(members + mates + noise)), terms.encode(mates[:3] + mates[20::9] + noise[:4])
    graph = deduce(terms, whole[~TripleSet(hidden).contains(whole)], Settings())
    predictor = Predictor.from_arrays(learn("links", graph, Options(effort="quick")).model)

    together, mate, met = rank_links(predictor, graph, hidden, whole)
    assert [(r.relation, r.links) for r in (together, mate, met)] == [("", 50), ("mate", 46), ("met", 4)]
    assert mate.hits1 == mate.mrr == 1
    assert met.mrr < together.mrr < 1
