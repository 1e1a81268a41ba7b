"""Example queries."""

from kgcomplete.demo.examples import Example
from kgcomplete.demo.examples import examples as demo_examples


def examples() -> list[Example]:
    return [example for example in demo_examples() if not example.federated]
