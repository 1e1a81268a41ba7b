import re
from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kgcomplete.deduction import deduce
from kgcomplete.methods.links import embedding, training, weighing
from kgcomplete.methods.links.arrays import Keys, best_in_groups
from kgcomplete.methods.links.constants import Constants
from kgcomplete.methods.links.context import Context
from kgcomplete.methods.links.embedding import Embedding
from kgcomplete.methods.links.mining import reverse
from kgcomplete.methods.links.paths import Paths
from kgcomplete.methods.links.steps import Steps
from kgcomplete.methods.links.walking import walk
from kgcomplete.model.settings import Options, Settings
from kgcomplete.model.triples import ANY, Terms, distinct
from kgcomplete.model.vocabulary import TYPE, term

QUICK = settings(max_examples=25, deadline=None, derandomize=True)


def iri(name):
    return name if name[0] in '<"' else f"<http://example.org/{name}>"


def graph_of(facts):
    triples = [tuple(map(iri, fact)) for fact in facts]
    terms = Terms.of(name for triple in triples for name in triple)
    return deduce(terms, distinct(terms.encode(triples)), Settings())


def ids(graph, *facts):
    return graph.terms.encode(tuple(map(iri, fact)) for fact in facts)


def people(count=60):
    """Nationality follows the country of birth, but for p1, who is foreign, and p0, of whom it is not known."""
    facts = [(f"town{t}", "in", f"land{t % 5}") for t in range(20)]
    facts += [(f"p{n}", "born", f"town{n % 20}") for n in range(count)]
    return [
        *facts,
        ("p1", "nationality", "land4"),
        *((f"p{n}", "nationality", f"land{n % 5}") for n in range(2, count)),
    ]


@pytest.fixture(scope="module")
def world():
    return graph_of(people())


@QUICK
@given(
    st.sets(st.tuples(st.sampled_from("abcde"), st.sampled_from("pq"), st.sampled_from("abcde")), min_size=1),
    st.lists(st.integers(0, 3), min_size=1, max_size=4),
    st.booleans(),
)
def test_walks_agree_with_following_edges_one_by_one(facts, choices, symmetric):
    graph = graph_of([*facts, *[("p", TYPE, term("owl:SymmetricProperty"))] * symmetric])
    steps = graph.derive(Steps)
    body = steps.link_steps[np.array(choices) % len(steps.link_steps)]
    edges = list(zip(steps.edges.tolist(), steps.weighted.data.tolist(), strict=True))
    rows, starts = np.arange(len(edges)), steps.edges[:, 0]
    walks, ends, mass = walk(steps, starts, np.tile(body, (len(rows), 1)), without=rows)
    for row in rows:
        reached = {starts[row]: 1.0}
        for step in body:
            onward = Counter()
            for number, ((start, along, end), weight) in enumerate(edges):
                if along == step and start in reached and number not in (row, steps.opposite[row]):
                    onward[end] += reached[start] * weight
            reached = onward
        found = dict(zip(ends[walks == row].tolist(), mass[walks == row].tolist(), strict=True))
        assert found == pytest.approx(dict(reached), rel=1e-3)
    assert (reverse(steps, reverse(steps, body[None])) == body).all()


@QUICK
@given(st.sets(st.integers(-5, 2**40)), st.lists(st.integers(-5, 50)))
def test_keys_finds_exactly_what_it_holds(held, others):
    keys, wanted = np.array(sorted(held), np.int64), np.array([*others, *held], np.int64)
    found, places = Keys(keys).find(wanted)
    assert found.tolist() == [i for i, key in enumerate(wanted.tolist()) if key in held]
    assert (keys[places] == wanted[found]).all()


@QUICK
@given(st.lists(st.tuples(st.integers(0, 4), st.integers(-9, 9))))
def test_best_in_groups_sorts_each_group(rows):
    groups, values = np.array(rows, int).reshape(-1, 2).T
    best = best_in_groups(groups, values.astype(np.float32), 2)
    expected = [(g, v) for g in range(5) for v in sorted((v for h, v in rows if h == g), reverse=True)[:2]]
    assert [rows[i] for i in best] == expected


def test_a_path_reason_gives_the_path_the_rule_and_its_record(world):
    (reason,) = Paths.fit(world, Options()).explain(world, ids(world, ("p0", "nationality", "land0")))
    assert reason.text == (
        "p0 born town0, and town0 in land0; "
        "the rule 'if X born A and A in Y, then X nationality Y' holds in 58 of 59 cases checked, "
        "and matches 1 thing with no such value at all."
    )
    assert list(map(list, reason.evidence)) == ids(world, ("p0", "born", "town0"), ("town0", "in", "land0")).tolist()


def test_a_fact_is_no_evidence_for_itself():
    # Every fact lies on the path X likes A, B likes A, B likes Y, if it may use itself. No other path joins its ends.
    graph = graph_of([(f"fan{n}", "likes", f"band{n // 3}") for n in range(60)])
    assert not Paths.fit(graph, Options()).records[:, 0].any()


def test_a_symmetric_fact_is_no_evidence_for_itself():
    couples = [(f"a{n}", "married", f"b{n}") for n in range(30)]
    graph = graph_of([*couples, ("married", TYPE, term("owl:SymmetricProperty"))])
    assert not Paths.fit(graph, Options()).records[:, 0].any()


def test_a_constant_reason_has_a_record_that_can_be_counted():
    facts = [(f"p{n}", "playsFor", "Arsenal") for n in range(10)] + [(f"p{n}", "job", "footballer") for n in range(8)]
    graph = graph_of(facts)
    model = Constants.fit(graph, Options())
    (reason,) = model.explain(graph, ids(graph, ("p9", "job", "footballer")))
    assert re.fullmatch(
        r"p9 playsFor Arsenal; .*if X playsFor Arsenal, then X job footballer.* 8 of 8 .* matches 2 things .*",
        reason.text,
    )
    for question in (("p9", "job", "?"), ("?", "job", "footballer")):
        assert (
            ids(graph, ("p9", "job", "footballer"))[0].tolist()
            in model.propose(graph, ids(graph, question), 5).tolist()
        )


@pytest.mark.parametrize("method", [Paths, Constants, Embedding, Context])
def test_signals_depend_neither_on_the_batch_nor_on_the_direction_of_an_inverse(method):
    graph = graph_of([*people(), ("hasCitizen", term("owl:inverseOf"), "nationality")])
    model = method.fit(graph, Options(methods=("alone",), effort="quick"))
    facts = [(f"p{n}", "nationality", "land0") for n in range(12)]
    together = model.signal_matrix(graph, ids(graph, *facts))
    alone = np.concatenate([model.signal_matrix(graph, ids(graph, (o, "hasCitizen", s))) for s, _, o in facts])
    np.testing.assert_allclose(together, alone, rtol=1e-4, atol=1e-5)


def test_the_embedding_finds_the_missing_value_and_names_known_cases(world):
    model = Embedding.fit(world, Options(methods=("embedding",)))
    missing = ids(world, ("p0", "nationality", "land0"))
    assert model.propose(world, ids(world, ("p0", "nationality", "?")), 1).tolist() == missing.tolist()
    (reason,) = model.explain(world, missing)
    assert "embedding" in reason.text
    assert {world.label(s) for s, _, _ in reason.evidence} == {"p20", "p40"}


def test_the_embedding_compares_few_outsiders_only_where_new_values_are_rare(world, monkeypatch):
    model = Embedding.fit(world, Options(methods=("embedding",), effort="quick"))
    monkeypatch.setattr(embedding, "_OUTSIDERS", 0)
    proposed = model.propose(world, ids(world, ("p0", "nationality", "?"), ("?", "nationality", "land0")), 1000)
    named = {(world.label(s), world.label(o)) for s, _, o in proposed.tolist()}
    assert {o for s, o in named if s == "p0"} == {f"land{n}" for n in range(5)}
    assert ("town3", "land0") in named


def test_the_embedding_is_the_same_with_and_without_a_second_core(world, monkeypatch):
    monkeypatch.setattr(training, "_UNSETTLED", 10)
    vectors = []
    for cores in (1, 2):
        monkeypatch.setattr("joblib.cpu_count", lambda cores=cores: cores)
        vectors.append(Embedding.fit(world, Options(methods=("embedding",))).resource_vectors)
    np.testing.assert_array_equal(*vectors)


def test_rules_are_the_same_in_batches_of_any_size(world, monkeypatch):
    whole = Paths.fit(world, Options())
    monkeypatch.setattr(weighing, "_PATHS_AT_ONCE", 50)
    piecemeal = Paths.fit(world, Options())
    np.testing.assert_allclose(piecemeal.records, whole.records, rtol=1e-5)
    np.testing.assert_allclose(piecemeal.weights, whole.weights, atol=1e-3)


@pytest.mark.parametrize("method", [Paths, Constants, Embedding, Context])
def test_a_graph_without_links_gives_no_answers(method):
    graph = graph_of([("a", TYPE, "Thing"), ("a", "says", '"hello"')])
    model, triple = method.fit(graph, Options()), ids(graph, ("a", "says", "Thing"))
    assert not len(model.propose(graph, np.where([0, 0, 1], ANY, triple), 5))
    assert not len(model.propose(graph, triple[:0], 5))
    assert len(model.signal_matrix(graph, triple)) == 1
    assert model.explain(graph, triple) == [None]


def test_the_written_out_gradients_of_the_penalty_are_those_of_its_formula():
    import torch

    from kgcomplete.methods.links.training import _penalty_gradients

    random = torch.Generator().manual_seed(0)
    s, r, o = (torch.randn(5, 4, dtype=torch.complex64, generator=random, requires_grad=True) for _ in range(3))
    of_s, of_o = torch.rand(2, 5, 1, generator=random)
    ((of_s * s.abs() ** 2 + of_o * o.abs() ** 2) * (1 + 3 * r.abs() ** 2)).sum().backward()
    written = _penalty_gradients(s.detach(), r.detach(), o.detach(), of_s.cfloat(), of_o.cfloat())
    torch.testing.assert_close(written, (s.grad, r.grad, o.grad))
