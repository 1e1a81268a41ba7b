def test_the_query_is_text_or_a_file(oxigraph, run, tmp_path):
    oxigraph.update("INSERT DATA { <urn:a> <urn:knows> <urn:b> ; <urn:likes> <urn:b>, <urn:c> }")
    load = ("load", "--endpoint", f"{oxigraph.url}/query", "--query")
    assert "1 triple" in run(*load, "CONSTRUCT WHERE { ?s <urn:knows> ?o }").stdout
    (tmp_path / "likes.rq").write_text("CONSTRUCT WHERE { ?s <urn:likes> ?o }", encoding="utf-8-sig")
    assert "2 triples" in run(*load, tmp_path / "likes.rq").stdout
