"""Small graphs with gaps, and with things that only look like gaps, of the kinds that real graphs have."""

import itertools
from collections import defaultdict
from random import Random

import pytest

import kgcomplete
from kgcomplete.model.vocabulary import WELL_KNOWN_PREFIXES
from kgcomplete.reading import read_bytes
from kgcomplete.store.inferences import Filters

HEAD = "".join(f"@prefix {p}: <{iri}> .\n" for p, iri in {**WELL_KNOWN_PREFIXES, "": "urn:x:"}.items())
KINDS = ["gear", "pump", "valve", "lamp", "drill", "saw"]


def load(kb, lines, name="graph.ttl"):
    kb.load(read_bytes((HEAD + "\n".join(lines)).encode(), name))


def short(triple):
    return tuple(term.strip("<>").removeprefix("urn:x:").rpartition("#")[2] for term in triple)


def guessed(kb, lowest=0.5):
    return {short(g.triple): g for g in kb.generation.inferences.select(Filters(lowest, direct=True))}


def completed(kb, task, lines, lowest=0.5, **options):
    load(kb, lines)
    kb.complete(task, **options)
    return guessed(kb, lowest)


def tools(typed=lambda n, kind: kind, count=360):
    """Each tool's text says what it is for. `typed` gives its class, if it has one."""
    random, lines = Random(0), [f":{kind} rdfs:subClassOf :Tool ." for kind in KINDS]
    for n in range(count):
        kind, filler = KINDS[n % 6], " ".join(random.sample(["old", "red", "big", "cheap", "heavy", "spare"], 2))
        lines.append(f':t{n} rdfs:comment "Something {filler} for {kind}ing work" .')
        if stated := typed(n, kind):
            lines.append(f":t{n} a :{stated} .")
    return lines


def test_things_with_no_type_get_one_though_the_rest_is_complete(kb):
    found = completed(kb, "types", tools(lambda n, kind: n % 5 and kind), lowest=0.8)
    assert {t for t in found if t[2] != "Tool"} == {(f"t{n}", "type", KINDS[n % 6]) for n in range(0, 360, 5)}
    assert "72 terms have no class" in kb.generation.runs["types"].report.summary


def test_a_new_thing_is_rated_alike_before_and_after_the_next_run(kb):
    assert not completed(kb, "types", tools())
    load(kb, [':new rdfs:comment "Something red for pumping work" .'], "new.ttl")
    before = kb.predict(":new", "a", ":pump")[0]["confidence"]
    kb.complete("types")
    assert before > 0.85 and before == pytest.approx(guessed(kb)["new", "type", "pump"].confidence, abs=0.08)


def test_things_unlike_any_with_a_type_are_not_given_the_only_class(kb):
    lines = [f":p{n} a :Person ; :age {20 + n % 9} ; :bornIn :town{n % 12} ." for n in range(120)]
    lines += [f":town{n} :population {1000 * n} ; :mayor [] ." for n in range(12)]
    assert set(completed(kb, "types", [*lines, ":ada :age 22 ; :bornIn :town3 ."], 0.3)) == {("ada", "type", "Person")}


def patchy_tools():
    """Half of the pumps stop at Tool. A few things for sawing do too, as the one exception in a complete class."""
    return tools(lambda n, kind: "Tool" if (kind == "pump" and n % 12 == 1) or n == 5 else kind, count=900)


@pytest.mark.parametrize("missing", [None, 0.1])
def test_gaps_in_one_class_are_filled_and_the_complete_classes_stay_quiet(kb, missing):
    if missing:
        kb.config("missing", missing)
    found = completed(kb, "types", patchy_tools(), lowest=0.1)
    pumps = [found.pop((f"t{n}", "type", "pump")).confidence for n in range(1, 900, 12)]
    assert min(pumps) >= 0.7 and set(found) <= {("t5", "type", "saw")}
    assert "gather in pump" in kb.generation.runs["types"].report.summary


def test_reviews_set_the_level_and_leave_the_gaps_where_they_are(kb):
    sample = list(completed(kb, "types", patchy_tools(), lowest=0.7).values())[:40]
    kb.review_all([(guess.triple, "reject" if n % 2 else "accept") for n, guess in enumerate(sample)], sampled=True)
    kb.complete("types")
    found = guessed(kb, 0.1)
    assert {o for _, _, o in found} <= {"pump", "saw"} and len(found) >= 35
    assert sum(guess.confidence for guess in found.values()) / len(found) == pytest.approx(0.5, abs=0.1)


def test_gaps_among_little_known_things_are_filled(kb):
    lines = tools(lambda n, kind: "Tool" if n < 300 and n // 6 % 2 else kind, count=900)
    lines += [f":t{n} :weight {n % 7} ; :price {n % 11} ; :stock {n % 13} ." for n in range(300, 900)]
    expected = {(f"t{n}", "type", KINDS[n % 6]) for n in range(300) if n // 6 % 2}
    assert set(completed(kb, "types", lines)) == expected


def test_gaps_that_come_in_linked_pairs_are_filled(kb):
    lines = [":Key rdfs:subClassOf :Part . :Lock rdfs:subClassOf :Part ."]
    for n in range(90):
        key, lock = ("Part", "Part") if n % 6 == 0 else ("Key", "Lock")
        lines.append(f':k{n} a :{key} ; :opens :l{n} ; rdfs:comment "Cut from brass" .')
        lines.append(f':l{n} a :{lock} ; rdfs:comment "Set in a door" .')
    gaps = range(0, 90, 6)
    assert set(completed(kb, "types", lines)) == {
        (f"{c[0].lower()}{n}", "type", c) for n in gaps for c in ("Key", "Lock")
    }


@pytest.mark.parametrize(("effort", "seed"), list(itertools.product(["quick", "normal", "thorough"], [0, 1])))
def test_a_rule_without_exception_fills_the_gaps_of_a_small_graph(kb, effort, seed):
    lines = [f":shop{n} a :Shop ; :chain :firm{n % 4} ." for n in range(8)]
    for n in range(80):
        lines.append(f":c{n} a :Clerk ; :worksAt :shop{n % 8} ." + f" :c{n} :paidBy :firm{n % 4} ." * (n % 10 != 3))
    found = completed(kb, "links", lines, effort=effort, seed=seed)
    assert set(found) == {(f"c{n}", "paidBy", f"firm{n % 4}") for n in range(3, 80, 10)}


def test_exceptions_are_not_taken_for_gaps(kb):
    """Every box with the tag has a valve. Boxes as well described, but with a fan instead, just have no such tag."""
    random, lines = Random(0), []
    for n in range(150):
        lines.append(f":box{n} a :Box ; :fedBy :unit{n % 5} ; :point :flow{n}, :heat{n} ; :tag :air .")
        lines.append(f":flow{n} a :FlowSensor . :heat{n} a :Thermometer .")
        if n % 11:
            lines.append(f":box{n} :tag :reheat ; :point :cmd{n} . :cmd{n} a :Valve .")
        else:
            lines.append(f":box{n} :point :cmd{n} . :cmd{n} a :Fan .")
        if random.random() < 0.85:  # Real gaps elsewhere must not set the level for these.
            lines.append(f":box{n} :on :floor{n % 5} .")
    found = completed(kb, "links", lines)
    assert not [t for t in found if t[2] == "reheat"]
    assert len([t for t in found if t[2].startswith("floor")]) >= 12


@pytest.fixture(scope="module")
def laureates(tmp_path_factory):
    """People are born where one of their three schools is. The dead died anywhere, though most often in the capital."""
    random, lines = Random(0), [f":school{n} :in :town{n} ." for n in range(40)]
    for n in range(400):
        schools = random.sample(range(40), 3)
        lines += [f":p{n} a :Person ."] + [f":p{n} :studiedAt :school{school} ." for school in schools]
        if n % 10:
            lines.append(f":p{n} :bornIn :town{random.choice(schools)} .")
        if random.random() < 0.6:
            lines.append(f":p{n} :diedIn :town{0 if random.random() < 0.3 else random.randrange(40)} .")
    kb = kgcomplete.open(tmp_path_factory.mktemp("laureates") / "store")
    completed(kb, "links", lines)
    return kb


def test_rival_answers_add_up_to_at_most_one(laureates):
    totals = defaultdict(float)
    for (s, p, _), guess in guessed(laureates, 0.01).items():
        totals[s] += guess.confidence * (p == "bornIn")
    assert max(totals.values()) <= 1.015 and sum(totals.values()) > 15
    predicted = laureates.predict(":p10", ":bornIn", "?", top=3)
    assert 0.5 < sum(row["confidence"] for row in predicted) <= 1
    [alone] = laureates.predict(":p10", ":bornIn", predicted[1]["object"])
    assert alone["confidence"] == pytest.approx(predicted[1]["confidence"], abs=0.01)


def test_a_popular_value_is_not_taken_for_a_likely_one(laureates):
    assert not [t for t in guessed(laureates) if t[1] == "diedIn"]


def test_a_rules_record_counts_the_things_that_match_and_have_no_value(laureates):
    reasons = [
        part.reason for part in laureates.explain(*next(iter(guessed(laureates, 0.2).values())).triple).contributions
    ]
    assert any("matches 40 things with no such value" in (reason or "") for reason in reasons)


def catalogue(parent=lambda make, kind: kind):
    makes = ["red", "large", "quiet", "cheap", "old", "steel", "hand", "twin", "flat", "round", "light", "long"]
    makes += ["blue", "small", "loud", "dear", "new", "brass", "foot", "lone"]
    lines = [':Device rdfs:label "device" . :Wet rdfs:subClassOf :Device . :Dry rdfs:subClassOf :Device .']
    for k, kind in enumerate(KINDS):
        lines.append(f':{kind} rdfs:subClassOf :{"Wet" if k % 2 else "Dry"} ; rdfs:label "{kind}" .')
        for make in makes:
            text = f'rdfs:label "{make} {kind}" ; rdfs:comment "A {kind} that is {make}."'
            lines.append(
                f':{make}_{kind} rdfs:subClassOf :{parent(make, kind)} ; {text} ; :id "TOOL:{len(lines):07}" .'
            )
    return lines


def test_a_new_class_is_placed_alike_before_and_after_the_next_run(kb):
    assert not completed(kb, "subclasses", catalogue())
    load(kb, [':new a owl:Class ; rdfs:label "tidal pump" ; rdfs:comment "A pump that is tidal." .'], "new.ttl")
    before = kb.predict(":new", "rdfs:subClassOf", ":pump")[0]["confidence"]
    kb.complete("subclasses")
    after = guessed(kb)["new", "subClassOf", "pump"].confidence
    assert before > 0.75 and before == pytest.approx(after, abs=0.12)
    assert not [t for t in guessed(kb, 0.1) if t[0] == "Device"]


def test_a_better_parent_in_another_branch_is_found(kb):
    misplaced = {("red", "gear"): "pump", ("old", "valve"): "saw", ("twin", "lamp"): "drill", ("flat", "saw"): "gear"}
    found = completed(kb, "subclasses", catalogue(lambda make, kind: misplaced.get((make, kind), kind)))
    assert {t for t in found if t[2] in KINDS} == {(f"{make}_{kind}", "subClassOf", kind) for make, kind in misplaced}


def test_a_reason_does_not_quote_the_prefix_of_an_id(kb):
    lines = [*catalogue(), ':new a owl:Class ; rdfs:label "red thing" ; :id "TOOL:0009999" .']
    load(kb, lines)
    kb.complete("subclasses", methods="resemblance", min_confidence=0.01)
    reasons = [guess.reason for guess in guessed(kb, 0.01).values()]
    assert reasons and not [reason for reason in reasons if "'tool'" in reason]


def test_totals_count_direct_guesses_and_their_consequences_apart(kb):
    members = [f":thing{n} a :new ." for n in range(50)]
    load(kb, [*catalogue(), *members, ':new rdfs:label "tidal pump" ; rdfs:comment "A pump that is tidal." .'])
    [outcome] = kb.complete("subclasses")
    assert outcome.expected_true <= outcome.guesses == len(guessed(kb, 0.01)) < 10 and outcome.consequences >= 150
    assert f"{outcome.consequences} more triples would follow" in repr(outcome)
