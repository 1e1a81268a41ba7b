"""The guesses behind a row. The query's solutions for that row are put back into its triple patterns."""

from collections.abc import Iterator, Sequence

from pyoxigraph import NamedNode

from kgcomplete.model.inference import Inference
from kgcomplete.model.terms import Term, Triple, is_iri
from kgcomplete.query.annotate import rows_of
from kgcomplete.query.patterns import PatternBlock, blocks
from kgcomplete.query.prepared import PreparedQuery
from kgcomplete.query.syntax import Node, assignments, text_of, variables, where_clause
from kgcomplete.query.text import QueryText
from kgcomplete.query.volatile import changing_variables, without_sampling


def behind_row(prepared: PreparedQuery, row: dict[str, Term | None]) -> Iterator[Inference]:
    """`row` has the value of each column. For ASK it is empty."""
    query = prepared.query
    aggregated = {each.variable for each in assignments(query.tree()) if each.aggregates}
    not_in_solutions = aggregated | changing_variables(query)
    conditions = [_has_value(name, value) for name, value in row.items() if name not in not_in_solutions]
    return _matched(prepared, conditions)


def behind_triple(prepared: PreparedQuery, triple: Triple) -> Iterator[Inference]:
    """The triple itself, if it is a guess. Otherwise those in the solutions that hold its subject and object."""
    if guess := prepared.generation.inferences.get(triple):
        return iter([guess])
    query = prepared.query
    ends = [NamedNode(term[1:-1]) for term in (triple[0], triple[2]) if is_iri(term)]
    in_template = query.mentioned(ends)
    anywhere = ", ".join(f"?{name}" for name in sorted(variables(query.tree())))
    return _matched(prepared, [f"{term} IN ({anywhere})" for term in ends if term not in in_template])


def _has_value(name: str, value: Term | None) -> str:
    if value is None:
        return f"!BOUND(?{name})"
    return f"BOUND(?{name})" if value.startswith(("_:", "<<")) else f"sameTerm(?{name}, {value})"


def _matched(prepared: PreparedQuery, conditions: Sequence[str]) -> Iterator[Inference]:
    query = without_sampling(prepared.query)
    clause = where_clause(query.tree())
    if not clause:
        return
    seen: set[Triple] = set()
    for block in blocks(clause):
        for subject, predicate, value in rows_of(prepared.run(_construct(query, clause, block, conditions))):
            triple = str(subject), str(predicate), str(value)
            if triple not in seen:
                seen.add(triple)
                guess = prepared.generation.inferences.get(triple)
                if guess and (block.graph or guess.confidence >= (prepared.view.threshold or 0)):
                    yield guess


def _construct(query: QueryText, clause: Node, block: PatternBlock, conditions: Sequence[str]) -> str:
    """A query for the triples that the block matched, in the solutions that meet the conditions."""
    tree = query.tree()
    values = next((query.text[node.start :] for node in tree if node.word == "VALUES"), "")
    # Keys of GROUP BY come after the clause, and are computed before the columns.
    computed = assignments(sorted(tree, key=lambda node: node.start < clause.start))
    binds = [f"BIND({text_of(each.expression)} AS ?{each.variable})" for each in computed if not each.aggregates]
    filters = [f"FILTER({each})" for each in (*conditions, *(f"BOUND(?{name})" for name in sorted(block.bound)))]
    solutions = "\n".join([values, clause.text, *binds, *filters])
    patterns = "\n".join(block.patterns)
    scope = f"GRAPH {block.graph}" if block.graph else ""
    template = "\n".join(block.template)
    return f"{query.prologue()} CONSTRUCT {{ {template} }} {{ {{ {solutions} }} {scope} {{ {patterns} }} }}"
