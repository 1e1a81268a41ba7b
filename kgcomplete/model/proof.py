"""Why a triple is entailed, and what is wrong with a graph."""

from collections.abc import Callable
from dataclasses import dataclass

from kgcomplete.model.answer import Contradiction
from kgcomplete.model.terms import Term, Triple

ASSERTED_RULE = "asserted"
MOST_CLASHES = 5  # That are listed for one thing and one rule.


@dataclass(frozen=True, slots=True)
class Proof:
    """A tree whose leaves are asserted triples."""

    triple: Triple
    rule: str  # The name of the rule that concludes it, or "asserted".
    premises: tuple["Proof", ...] = ()
    text: str = ""  # The triple in words.
    meaning: str = ""  # The rule in words.

    def leaves(self) -> frozenset[Triple]:
        steps = [self]
        seen: set[Triple] = set()
        for step in steps:  # The list grows as it is read.
            steps += [premise for premise in step.premises if premise.triple not in seen]
            seen.update(premise.triple for premise in step.premises)
        return frozenset(step.triple for step in steps if not step.premises)

    def tree(self, sources_of: Callable[[Triple], list[str]] = lambda triple: []) -> str:
        """One line a step, each with its premises indented below it. A step that recurs is proved once."""
        lines = []
        proved = set()
        todo = [(0, self)]
        while todo:
            depth, step = todo.pop()
            if not step.premises:
                grounds = ", ".join(sources_of(step.triple)) or step.rule
            elif step.triple in proved:
                grounds = "shown above"
            else:
                grounds = f"{step.rule}: {step.meaning}"
                todo += [(depth + 1, premise) for premise in reversed(step.premises)]
                if depth:
                    proved.add(step.triple)
            lines.append(f"{'  ' * depth}{step.text}  [{grounds}]")
        return "\n".join(lines)


@dataclass(frozen=True, slots=True, repr=False)
class Findings:
    clashes: tuple[Proof, ...]  # Each concludes that the thing at fault is an owl:Nothing.
    unsatisfiable: tuple[Proof, ...]  # Each concludes that a named class is under owl:Nothing.
    unused: dict[str, int]  # Axioms that deduction uses in part or not at all, by cause.
    contradictions: tuple[Contradiction, ...] = ()  # Among the conditionals.
    partly_tested: int = 0  # Conditionals among which a contradiction may have been missed.
    more_clashes: bool = False  # Whether some thing has more than are listed.

    def __repr__(self) -> str:
        return self.text()

    def text(
        self, name: Callable[[Term], str] = str, sources_of: Callable[[Triple], list[str]] = lambda triple: []
    ) -> str:
        parts = [f"{name(proof.triple[0])}: {proof.tree(sources_of)}\n" for proof in self.clashes + self.unsatisfiable]
        for each in self.contradictions:
            parts.append("\n  ".join([f"{each.concept} is forced to be empty by:", *each.conditionals]) + "\n")
        kinds = {
            "Clashes": self.clashes,
            "Unsatisfiable classes": self.unsatisfiable,
            "Classes that the conditionals force to be empty": self.contradictions,
        }
        parts += [f"{kind}: {len(found):,}" for kind, found in kinds.items() if found] or ["Nothing clashes."]
        if self.more_clashes:
            parts.append(f"There are more: at most {MOST_CLASHES} of one kind are listed for each thing.")
        if self.partly_tested:
            parts.append(f"Conditionals tested only in part, so a contradiction may remain: {self.partly_tested:,}")
        parts.append(f"Axioms used in part or not at all: {sum(self.unused.values()):,}")
        return "\n".join([*parts, *(f"  {count:,} with {cause}" for cause, count in self.unused.items())])
