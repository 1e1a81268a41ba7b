import threading
from collections import Counter
from http.server import BaseHTTPRequestHandler, HTTPServer

import pyoxigraph as ox
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import kgcomplete
from kgcomplete.model.errors import LimitError, RequestError
from kgcomplete.model.vocabulary import PREFIXES
from kgcomplete.query.text import MAX_DEPTH, MAX_TOKENS, QueryText

ALL = "SELECT ?s ?p ?o { ?s ?p ?o }"
ANY_GRAPH = "SELECT ?s ?p ?o { GRAPH ?g { ?s ?p ?o } }"


@pytest.fixture(scope="module")
def animals(demo_store):
    return kgcomplete.open(demo_store)


@pytest.fixture(scope="module")
def guesses(animals):
    found = {guess.triple: guess.confidence for guess in animals.generation.inferences.select()}
    assert len(set(found.values())) > 10
    return found


def rows(kb, query, **options):
    return Counter(tuple(map(str, row)) for row in kb.sparql(query, **options))


def over(guesses, threshold):
    return Counter(triple for triple, confidence in guesses.items() if confidence >= threshold)


def test_a_threshold_adds_exactly_the_guesses_at_or_above_it(animals, guesses):
    known = rows(animals, ALL)
    assert not known.keys() & guesses.keys()
    assert set(rows(animals, ALL, infer=False)) < set(known)
    assert rows(animals, ALL, plausible=True) == known + over(guesses, 0.5)
    for threshold in (0.0, 1.0, 0.555, *sorted(set(guesses.values()))[::5]):
        assert rows(animals, ALL, plausible=threshold) == known + over(guesses, threshold), threshold


@pytest.mark.parametrize(
    "query",
    [
        ANY_GRAPH,
        ANY_GRAPH + " # kgc:inferred",
        'SELECT ?s ?p ?o { GRAPH ?g { ?s ?p ?o } FILTER(?g != "kgc:inferred") }',
        "SELECT ?s ?p ?o { GRAPH ?g { ?s ?p ?o } FILTER(?g != ex:inferred) }",
        "PREFIX kgc: <urn:other:> SELECT ?s ?p ?o { GRAPH ?g { ?s ?p ?o } FILTER(?g != kgc:inferred) }",
    ],
)
def test_graph_patterns_see_no_guess_unless_the_query_names_their_graph(animals, query):
    assert rows(animals, query).keys() == rows(animals, ALL).keys()
    assert rows(animals, query, infer=False).keys() == rows(animals, ALL, infer=False).keys()


@pytest.mark.parametrize(
    "query",
    [
        "SELECT ?s ?p ?o { GRAPH kgc:inferred { ?s ?p ?o } }",
        "SELECT ?s ?p ?o{GRAPH<urn:kgcomplete:inferred>{?s ?p ?o}}",
        "PREFIX k: <urn:kgcomplete:> SELECT ?s ?p ?o { VALUES ?g { k:inferred } GRAPH ?g { ?s ?p ?o } }",
        "SELECT ?s ?p ?o from # a comment\n kgc:inferred { ?s ?p ?o }",
        "SELECT ?s ?p ?o FROM NAMED kgc:inferred { GRAPH ?g { ?s ?p ?o } }",
    ],
)
def test_naming_the_graph_opts_in(animals, guesses, query):
    assert rows(animals, query) == rows(animals, query, plausible=0.8) == over(guesses, 0)


def test_the_graphs_behind_views_are_private(animals):
    for graph in animals.generation.guess_graphs(0.23):
        assert not rows(animals, f"SELECT * FROM {graph} {{ ?s ?p ?o }}")
        assert not rows(animals, f"SELECT * {{ GRAPH {graph} {{ ?s ?p ?o }} }}")
        assert not rows(animals, ANY_GRAPH, named_graphs=[graph.value])


def test_a_threshold_adds_guesses_to_a_chosen_dataset(animals, guesses):
    wanted = rows(animals, ALL, infer=False) + over(guesses, 0.7)
    assert rows(animals, "SELECT ?s ?p ?o FROM kgc:asserted { ?s ?p ?o }", plausible=0.7) == wanted
    overridden = "SELECT ?s ?p ?o FROM <urn:unknown> { ?s ?p ?o }"
    assert rows(animals, overridden, plausible=0.7, default_graphs=["urn:kgcomplete:asserted"]) == wanted
    assert not rows(animals, overridden)


def test_named_graphs_keep_their_names(kb, tmp_path):
    (tmp_path / "a.trig").write_text("<urn:g> { <urn:a> <urn:p> 1 } <urn:h> { <urn:a> <urn:p> 1, 2 }")
    kb.load(tmp_path / "a.trig")
    assert rows(kb, ALL).total() == 2
    assert rows(kb, "SELECT * { GRAPH <urn:g> { ?s ?p ?o } }").total() == 1
    assert rows(kb, "BASE <urn:x> SELECT * FROM <urn:h> FROM NAMED <urn:g> { ?s ?p ?o GRAPH ?g {} }").total() == 2


def test_the_graphs_of_from_are_merged(kb, tmp_path):
    graphs = "<urn:g> { _:a <urn:p> 1, 3 } <urn:h> { _:a <urn:p> 1, 2 } <urn:i> { _:a <urn:p> 4 }"
    (tmp_path / "a.trig").write_text(graphs)
    kb.load(tmp_path / "a.trig")
    for chosen, values in {
        "<urn:g> <urn:h>": [1, 2, 3],
        "<urn:g> <urn:i> <urn:unknown>": [1, 3, 4],
        "<urn:g> <urn:g>": [1, 3],
        "<urn:h> kgc:asserted": [1, 2, 3, 4],
    }.items():
        clauses = " ".join(f"FROM {graph}" for graph in chosen.split())
        query = f"SELECT ?o {clauses} FROM NAMED <urn:i> {{ ?s ?p ?o GRAPH <urn:i> {{ ?s ?p 4 }} }} ORDER BY ?o"
        assert [row["o"] for row in kb.query(query)] == values


@pytest.mark.parametrize("clauses", ["FROMkgc:asserted", "FROM <urn:g> FROMkgc:asserted", "FROM NAMEDkgc:asserted"])
def test_no_graph_of_from_is_overlooked(kb, clauses):
    with pytest.raises(RequestError, match="white space"):
        kb.query(f"SELECT * {clauses} {{ ?s ?p ?o }}")


def test_confidence(animals, guesses):
    query = "SELECT ?s ?p ?o (kgc:confidence(?s, ?p, ?o) AS ?c) { ?s ?p ?o }"
    for *triple, confidence in animals.sparql(query, plausible=0.0):
        assert float(confidence.value) == guesses.get(tuple(map(str, triple)), 1)
    for arguments in ("ex:lion, rdf:type, ex:Nowhere", "1, 2, 3", "ex:lion"):
        assert rows(animals, f"SELECT (kgc:confidence({arguments}) AS ?c) {{}}") == {("None",): 1}


@pytest.mark.parametrize("threshold", [0.0, 0.5, 0.83])
def test_annotate_gives_the_highest_tenth_that_returns_the_row(animals, guesses, threshold):
    found = {
        tuple(map(str, r))[:3]: float(r["_confidence"].value)
        for r in animals.sparql(ALL, plausible=threshold, annotate=True)
    }
    assert found.keys() == rows(animals, ALL, plausible=threshold).keys()
    assert found == {triple: round(100 * guesses.get(triple, 1)) // 10 / 10 for triple in found}


@pytest.mark.parametrize("page", ["LIMIT 20 OFFSET 30", "offset 9 limit 40", "OFFSET 100"])
def test_annotate_does_not_depend_on_where_a_page_ends(animals, page):
    query = "SELECT ?s ?o { { SELECT * { ?s a ?o } LIMIT 9999 } } ORDER BY ?s "
    whole = rows(animals, query, plausible=0.0, annotate=True)
    part = rows(animals, query + page, plausible=0.0, annotate=True)
    assert part and part <= whole


PATTERNS = [
    "?s ?p ?o",
    "$s a $o OPTIONAL { ?s ex:habitat ?p }",
    "?s rdfs:label ?o { ?s a ?p } UNION { ?s ex:habitat ?p }",
    "?s a ?o MINUS { ?s a ex:Predator }",
    "?s a ?o FILTER NOT EXISTS { ?s ex:habitat ?p }",
    "OPTIONAL { ex:lynx a ?o } ?s a ?o",
    "?s a ?p { SELECT ?p (COUNT(*) AS ?o) { ?s a ?p } GROUP BY ?p }",
]


@pytest.mark.parametrize("pattern", PATTERNS)
@pytest.mark.parametrize("page", ["", "LIMIT 40", "ORDER BY DESC(?o) limit # of 5\n30 OFFSET50"])
def test_annotate_agrees_with_running_the_whole_query_at_every_tenth(animals, pattern, page):
    query, levels = f"SELECT ?s ?p ?o {{ {pattern} }} ", [*(tenth / 10 for tenth in range(9, -1, -1)), 0.43]
    returned = {level: set(map(tuple, animals.sparql(query, plausible=level))) for level in levels}
    known = set(map(tuple, animals.sparql(query)))
    annotated = list(animals.sparql(query + page, plausible=0.43, annotate=True))
    assert annotated
    for *row, rating in annotated:
        highest = 1 if tuple(row) in known else next(level for level in returned if tuple(row) in returned[level])
        assert float(rating.value) == highest


def test_annotate_finds_the_rows_of_a_page_among_billions(animals, guesses):
    s, p, o = min(guesses, key=guesses.get)
    query = f"SELECT * {{ ?a a ?b . ?c a ?d . ?e a ?f . ?g a ?h . ?s {p} {o} FILTER(?s = {s}) }} LIMIT 5"
    ratings = {float(row["_confidence"].value) for row in animals.sparql(query, plausible=0.0, annotate=True)}
    assert ratings == {round(100 * guesses[s, p, o]) // 10 / 10}


def test_annotate_rates_no_row_that_cannot_be_returned_twice(animals):
    query = "SELECT ?s (CONCAT(STR(?s), STRUUID()) AS ?id) { ?s a ex:Predator }"
    assert {row["_confidence"] for row in animals.sparql(query, plausible=True, annotate=True)} == {None}


def test_annotate_keeps_order_and_unbound_values(animals):
    query = "SELECT ?s ?none ?text { ?s a ex:Predator ; rdfs:comment ?text } ORDER BY DESC(?s)"
    annotated = [tuple(row)[:-1] for row in animals.sparql(query, plausible=True, annotate=True)]
    assert annotated == [tuple(row) for row in animals.sparql(query, plausible=True)]
    for nothing in ("SELECT * {}", "SELECT ?none {}"):
        assert [float(row["_confidence"].value) for row in animals.sparql(nothing, annotate=True)] == [1]


def test_annotate_never_calls_a_row_from_the_graph_of_guesses_certain(animals):
    query = "SELECT * { GRAPH kgc:inferred { ?s ?p ?o } }"
    assert {row["_confidence"] for row in animals.sparql(query, plausible=True, annotate=True)} == {None}


def test_service_is_refused_and_nothing_is_contacted(kb):
    seen = []

    class Witness(BaseHTTPRequestHandler):
        def log_message(self, *_):
            seen.append(self.path)

    with HTTPServer(("127.0.0.1", 0), Witness) as witness:
        threading.Thread(target=witness.serve_forever, args=[0.01], daemon=True).start()
        url = f"http://127.0.0.1:{witness.server_port}/"
        for call in ("SERVICE <{}>", "sErViCe silent<{}>", "?a ?b 1.SERVICE#\n<{}>", "SERVICE:x", "\\u0053ERVICE <{}>"):
            with pytest.raises(RequestError):
                list(kb.sparql(f"PREFIX : <{url}> SELECT * {{ {call.format(url)} {{ ?s ?p ?o }} }}"))
        assert not seen
        list(kb.sparql(f"SELECT * {{ SERVICE SILENT <{url}> {{ ?s ?p ?o }} }}", allow_service=True))
        witness.shutdown()
    assert seen


_DECOYS = [
    "?service ?Service ?from .",
    "service:from <urn:service#from> 'SERVICE <urn:x> {} FROM <urn:x>'@from .",
    '?a ?b """\n"from" # service\n""", "\\from" .',
    "# SERVICE <urn:x> {} ' FROM \n",
    "FILTER(?a<?b&&?service>1)",
    "?a service:a\\#b _:service .",
]


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.sampled_from(_DECOYS), max_size=3), st.booleans(), st.booleans())
def test_only_keywords_count(decoys, service, dataset):
    body = " ".join(decoys) + " SERVICE <urn:x> {}" * service
    query = QueryText(f"SELECT * {'FROM service:g' * dataset} {{ {body} }}", {"service": "urn:s:"})
    assert query.uses("SERVICE") == service
    assert query.dataset() == (([ox.NamedNode("urn:s:g")], []) if dataset else None)


@pytest.mark.parametrize(
    "query",
    [
        "ASK " + "{" * 5000 + "}" * 5000,
        "ASK { FILTER(" + "(" * 5000 + "1" + ")" * 5000 + ") }",
        "ASK { ?s ?p " + "<<( ?s ?p " * 5000 + "1" + ")>>" * 5000 + " }",
        "ASK { " + "UNION".join(["{}"] * 15_000) + " }",
        "ASK { FILTER(" + "!" * 20_000 + "1) }",
        "ASK { FILTER(1 IN (" + "1-" * 20_000 + "1)) }",
        "ASK { ?s " + "a|" * 20_000 + "a ?o }",
        "ASK {} #" + "x" * 2_000_000,
    ],
    ids=len,
)
def test_queries_that_would_crash_the_engine_are_refused(query):
    with pytest.raises(LimitError):
        QueryText(query, PREFIXES).check_limits()


def test_queries_within_the_limits_are_answered(kb):
    numbers = [f"<urn:item:{n}>" for n in range(20_000)]
    assert rows(kb, f"SELECT * {{ VALUES (?x) {{ ({') ('.join(numbers)}) }} }}").total() == 20_000
    assert kb.sparql(f"ASK {{ FILTER(<urn:item:7> IN ({','.join(numbers)})) FILTER('{'(' * 999}' != '') }}")
    assert kb.sparql("ASK " + "{" * MAX_DEPTH + "}" * MAX_DEPTH)
    assert kb.sparql("ASK { FILTER(" + "!!" * (MAX_TOKENS // 2 - 4) + "true) }")


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("", "empty"),
        ("SELECT * {\n  ?s ?p }", "line 2"),
        ("SELECT * { ?s foo:bar ?o }", "prefix foo: is not declared"),
        ("SELECT ?x { ?s ?p ?o } GROUP BY ?s", "variable that is unbound"),
        ("PREFIX a: <urn:a> INSERT DATA { a: a: a: }", "no SPARQL Update"),
        ("SELECT (<urn:f>(1) AS ?x) {}", "urn:f"),
    ],
)
def test_errors_name_the_cause(kb, query, cause):
    with pytest.raises(RequestError, match=cause):
        kb.sparql(query)
