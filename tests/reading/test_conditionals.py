from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kgcomplete.model.concepts import Conditional, Some, conjunction, has_value
from kgcomplete.model.errors import InputError
from kgcomplete.model.vocabulary import NAMES, THING
from kgcomplete.reading import read_bytes
from kgcomplete.reading.conditionals import read_conditional_table, read_sel
from kgcomplete.reading.names import concept_namer

A, B, C, R = (f"<http://e.org/#{name}>" for name in "ABCr")
SEVEN = '"7"^^<http://www.w3.org/2001/XMLSchema#integer>'
PREFIX = "PREFIX : <http://e.org/#>\n"
TURTLE = "@prefix : <http://e.org/#> . @prefix kgc: <urn:kgcomplete:> . @prefix owl: <http://www.w3.org/2002/07/owl#> ."
seeded = settings(max_examples=200, derandomize=True, deadline=None, database=None)


def read(text, name):
    return read_bytes(text.encode(), name).conditionals


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("(:A | :B)[0.4]  # it's 40%", Conditional(A, B, 0.4, 0.4)),
        ("(:A|:B) [ 35 %, 4.5e-1 ]", Conditional(A, B, 0.35, 0.45)),
        ("(:r some :A and :B | :C)[1]", Conditional(conjunction(Some(R, A), B), C, 1, 1)),
        ("(:r some (:A and :B) | owl:Thing)[0]", Conditional(Some(R, conjunction(A, B)), THING, 0, 0)),
        ("((:A) | :r some :r some Thing)[.5]", Conditional(A, Some(R, Some(R, THING)), 0.5, 0.5)),
        ("(:r value :A and :B | :C)[1]", Conditional(conjunction(has_value(R, A), B), C, 1, 1)),
        (
            '(r value "a ] # b"@EN | r value 07)[1]',
            Conditional(has_value(R, '"a ] # b"@en'), has_value(R, SEVEN), 1, 1),
        ),
        (
            "(net value | value added)[1]",
            Conditional("<http://e.org/#net%20value>", "<http://e.org/#value%20added>", 1, 1),
        ),
        (f"({A} and B)[0.5]", Conditional(conjunction(A, B), THING, 0.5, 0.5)),
    ],
)
def test_a_line_is_read(line, expected):
    assert read(PREFIX + line + "\r\n", "a.sel") == (expected,)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("(:A | :B)[40]", "not between 0 and 1"),
        ("(:A | :B)[0.5, 0.4]", "above the upper"),
        ("(:A | :B)[0,1, 0,2]", "with a point"),
        ("(:A | :B)[nan]", "Expected a share"),
        ("(:A | :B)", r"Expected \(D \| C\)"),
        ("(:A or :B | :C)[1]", "'or' is not part of EL"),
        ("(not :A | :C)[1]", "'not' is not part of EL"),
        ("(not A | A)[0]", "not part of EL"),
        ('(:r value "a"@1 | :B)[1]', "not a valid literal"),
        ("(:r value | :B)[1]", "Expected a name"),
        ("(:A | :B[1]", r"Expected '\)'"),
        ("(ex:A | :B)[1]", "prefix of ex:A is not declared"),
        ("(<A> | :B)[1]", "not an IRI"),
        ("(" * 5000 + ":A" + ")" * 5000 + "[1]", "nest 32 deep"),
        (":r some " * 5000 + ":A[1]", "nest 32 deep"),
        (":A and " * 5000 + ":A[1]", "256 names"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_line_is_refused_with_file_line_and_cause(line, cause):
    with pytest.raises(InputError, match=f"^a.sel:3: .*{cause}"):
        read_sel(f"{PREFIX}\n{line}", "a.sel")


def test_a_spreadsheet_is_read_as_people_save_it():
    text = "Survey 2026;;;\nNote;Target;Given;Probability\n;Income (high);65 or older and Some college;4,5 %\n;;;\n"
    older, college = f"<{NAMES}65%20or%20older>", f"<{NAMES}Some%20college>"
    assert read(text, "a.csv") == (
        Conditional(f"<{NAMES}Income%20%28high%29>", conjunction(older, college), 0.045, 0.045),
    )


def test_a_table_may_give_one_bound():
    rows = f"target,given,lower,upper\n{A},Thing,10%,20%\nhttp://e.org/#B,{A},,0.3\n"
    assert read(rows, "a.csv") == (Conditional(A, THING, 0.1, 0.2), Conditional(B, A, 0, 0.3))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("answer,group,value\nYes,Men,0.4\nNo,Men,0.6", ":1: .*target, given"),
        ("answer,group,percent\nYes,Men,40", ":1: .*target, given"),
        ("Yes,Men,40%\nNo,Men,60%", ":1: .*target, given"),
        ("target,given,lower\nYes,Men,0.4", ":1: .*lower and upper"),
        ("target,given,probability\nYes,Men,0,4", ":2: .*more cells"),
        ("target,given,probability\nYes,,0.4", ":2: .*Write Thing"),
        ("target,given,probability\nCat or Dog,Pet,0.9\nCat,Dog,0", ":3: .*not part of EL"),
    ],
)
def test_a_doubtful_table_is_refused(text, message):
    with pytest.raises(InputError, match=message):
        read(text, "a.csv")


def test_numeric_ids_are_not_shares():
    document = read_bytes(b"10\t0\t11\n11\t1\t12\n", "a.tsv")
    assert (len(document.quads), document.conditionals) == (2, ())


def test_rdf_takes_class_expressions_and_manchester_strings():
    text = """[] a kgc:Conditional ; kgc:lower 0.2 ; kgc:upper 0.3 ; kgc:given ":A and :B" ;
        kgc:target [ owl:intersectionOf (:C [ owl:onProperty :r ; owl:someValuesFrom :A ]) ] ."""
    assert read(TURTLE + text, "a.ttl") == (Conditional(conjunction(C, Some(R, A)), conjunction(A, B), 0.2, 0.3),)


def test_bare_names_in_rdf_go_under_the_base():
    text = b"""@prefix kgc: <urn:kgcomplete:> .
        [] a kgc:Conditional ; kgc:lower 0.2 ; kgc:upper 0.3 ; kgc:target "A" ; kgc:given "B" ."""
    assert read_bytes(text, "a.ttl", base="http://e.org/#").conditionals == (Conditional(A, B, 0.2, 0.3),)


@pytest.mark.parametrize(
    ("rest", "cause"),
    [
        ("kgc:lower 0.2 ; kgc:target :A .", "one kgc:upper"),
        ("kgc:lower 0 ; kgc:upper :A ; kgc:target :A .", "Expected a share"),
        ("kgc:lower 0 ; kgc:upper 1 ; kgc:target [ owl:unionOf (:A :B) ] .", "Expected a named class"),
        ("kgc:lower 0 ; kgc:upper 1 ; kgc:target _:x . _:x owl:intersectionOf (_:x _:x) .", "nest"),
    ],
)
def test_bad_rdf_is_refused(rest, cause):
    with pytest.raises(InputError, match=f"#c>: .*{cause}"):
        read(f"{TURTLE} :c a kgc:Conditional ; kgc:given :B ; {rest}", "a.ttl")


concepts = st.recursive(
    st.sampled_from([A, B, C, THING, has_value(R, A), has_value(R, SEVEN), has_value(R, r'"\\ \" | <a> and\n"@en')]),
    lambda inner: st.builds(Some, st.just(R), inner) | st.builds(conjunction, inner, inner),
    max_leaves=8,
)


@seeded
@given(concepts, concepts, st.floats(0, 1), st.floats(0, 1))
def test_what_is_written_is_read_back(target, condition, a, b):
    conditional = Conditional(target, condition, min(a, b), max(a, b))
    assert read_sel(str(conditional), "a.sel")[0] == (conditional,)


PIECES = [*"()[]|,<>'\"#:%@\\ \n\0\ud800⊓", ":A", A, "0.4", "1e999", "PREFIX ", "Thing", "^^"]
PIECES += [" and ", " some ", " value ", " or ", "not "]
noise = st.lists(st.sampled_from(PIECES) | st.text(max_size=2), max_size=8).map("".join)


@seeded
@given(noise, noise, noise)
def test_any_text_is_read_or_clearly_refused(a, b, c):
    found = []
    for text in (a + b + c, f"({a} | {b})[{c}]", f"({a} | :A)[1]", f'(:r value "{a}"{b})[1]', f"PREFIX {a}: <{b}>"):
        with suppress(InputError):
            found += read_sel(PREFIX + text, "a.sel")[0]
    for header in (["target", "given", "probability"], [a, b, c]):
        for cells in ([a, b, c], [a, b, "1"], [a]):
            with suppress(InputError):
                found += (
                    read_conditional_table(
                        [(1, header), (2, [cell.strip() for cell in cells])], "a.csv", concept_namer({}, NAMES)
                    )
                    or ()
                )
    assert all(read_sel(str(conditional), "a.sel")[0] == (conditional,) for conditional in found)
