from collections import Counter

import numpy as np
import pytest

from kgcomplete.deduction import deduce
from kgcomplete.learning.rounds import Rounds
from kgcomplete.methods.tasks import task_named
from kgcomplete.model.settings import Settings
from kgcomplete.model.triples import ANY, Terms, distinct, stack

PEOPLE = 12_000


@pytest.fixture(scope="module")
def graph():
    """Everyone has a birthplace, and the first half have a job."""
    triples = [(f"<x:p{n}>", "<x:born>", f"<x:town{n % 9}>") for n in range(PEOPLE)]
    triples += [(f"<x:p{n}>", "<x:job>", f"<x:trade{n % 7}>") for n in range(PEOPLE // 2)]
    terms = Terms.of(name for triple in triples for name in triple)
    return deduce(terms, distinct(terms.encode(triples)), Settings())


def asked_by_kind(graph, confidence_of, lowest=0.1, task="links"):
    """`confidence_of` takes a kind and a person's number, and rates the one answer to that question."""
    people = graph.terms.ids(f"<x:p{n}>" for n in range(PEOPLE))
    numbers = dict(zip(people.tolist(), range(PEOPLE), strict=True))
    born, job, answer = graph.terms.ids(["<x:born>", "<x:job>", "<x:town0>"])

    def described(person, relation, _):
        number = numbers[person]
        return "birthplace" if relation == born else "further job" if number < PEOPLE // 2 else "first job", number

    questions = np.concatenate([stack(people, born, ANY), stack(people, job, ANY)])
    rounds = Rounds(task_named(task), graph, questions, lowest)
    asked = []
    while len(questions := rounds.next()):
        latest = [described(*question) for question in questions.tolist()]
        confidence = np.array([confidence_of(*question) for question in latest], float)
        rounds.credit(questions, stack(questions[:, 0], questions[:, 1], answer), confidence)
        asked += latest
    assert len(set(asked)) == len(asked)
    return Counter(kind for kind, _ in asked)


def only_first_jobs(kind, number):
    return 0.9 if kind == "first job" else 0.05


def test_only_the_kinds_that_yield_guesses_are_asked_to_the_end(graph):
    assert asked_by_kind(graph, only_first_jobs) == {"first job": PEOPLE // 2, "further job": 500, "birthplace": 500}


def test_a_few_sure_guesses_keep_a_kind_going_and_as_many_faint_ones_do_not(graph):
    def confidence_of(kind, number):
        return 0.9 if kind == "first job" else 0 if number % 50 else {"birthplace": 0.9, "further job": 0.1}[kind]

    asked = asked_by_kind(graph, confidence_of)
    assert asked["birthplace"] == PEOPLE
    assert asked["further job"] <= 1000


def test_rare_guesses_are_looked_for_where_there_are_no_others(graph):
    asked = asked_by_kind(graph, lambda kind, number: 0.9 * (kind == "birthplace" and number % 2000 == 0))
    assert asked["birthplace"] == PEOPLE


def test_a_graph_that_yields_nothing_is_not_asked_everything(graph):
    assert asked_by_kind(graph, lambda kind, number: 0)["birthplace"] < PEOPLE


def test_every_question_for_a_class_is_asked(graph):
    assert asked_by_kind(graph, only_first_jobs, task="types").total() == 2 * PEOPLE
