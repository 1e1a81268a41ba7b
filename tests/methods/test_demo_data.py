from pathlib import Path

from kgcomplete.demo import FILES

LEFT_OUT = Path(__file__).parents[1] / "data" / "left_out.ttl"


def test_the_demo_is_consistent_with_the_facts_that_it_leaves_out(kb, run):
    kb.load(*FILES)
    before = kb.generation.counts["asserted"]
    kb.load(LEFT_OUT)
    assert kb.generation.counts["asserted"] - before == 234
    run("check")
