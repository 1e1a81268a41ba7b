import pytest

QUADS = "SELECT * { GRAPH ?g { ?s ?p ?o } }"


@pytest.mark.parametrize("infer", [True, False])
@pytest.mark.parametrize("prologue", ["PREFIX g: <urn:kgcomplete:inferred>", "BASE <urn:kgcomplete:provenance>"])
def test_a_declaration_opts_in_to_nothing(zoo, prologue, infer):
    assert len(zoo.query(f"{prologue} {QUADS}", infer=infer)) == len(zoo.query(QUADS, infer=infer))


@pytest.mark.parametrize(("iri", "name"), [("urn:kgcomplete:inferred", "g:"), ("urn:kgcomplete:infer", "g:red")])
def test_using_the_prefix_opts_in(zoo, iri, name):
    assert zoo.query(f"PREFIX g: <{iri}> ASK {{ GRAPH {name} {{ :lynx a :Cat }} }}")


@pytest.mark.parametrize("view", [{}, {"plausible": True}, {"plausible": 0.9}, {"infer": False}])
def test_a_row_that_passes_a_filter_by_a_guess_is_rated_by_it(zoo, view):
    query = "SELECT ?s { VALUES ?s { :lion :lynx } FILTER(kgc:confidence(?s, rdf:type, :Cat) > 0.05) }"
    assert [row["_confidence"] for row in zoo.query(query, annotate=True, **view)] == [1, 0.8]


def test_each_copy_of_a_repeated_row_has_its_own_rating_on_any_page(zoo):
    def ratings(page):
        query = f"SELECT ?kind {{ VALUES ?kind {{ :Cat }} ?animal a ?kind }} {page}"
        return [row["_confidence"] for row in zoo.query(query, plausible=True, annotate=True)]

    assert ratings("") == ratings("LIMIT 1") + ratings("OFFSET 1 LIMIT 1") == [1, 0.8]
