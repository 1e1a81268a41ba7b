"""The example queries, which are written for the demo."""

import re
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True, slots=True)
class Example:
    name: str  # The file's name, without its extension.
    title: str
    text: str  # With its comments.
    fields: dict[str, str]  # The parameters of /sparql that it needs, such as {"plausible": "0.3"}.
    federated: bool  # It is for another store, which calls this one.


def examples() -> list[Example]:
    """In the order in which to read them."""
    package = Path(__file__).parent.parent
    folder = package / "queries" if (package / "queries").is_dir() else package.parent / "queries"  # Wheel or checkout.
    return [parse_example(file.stem, file.read_text(encoding="utf-8")) for file in sorted(folder.glob("*.rq"))]


def parse_example(name: str, text: str) -> Example:
    """The first comment is the title, and one that starts with "Ask with:" has the parameters."""
    fields = re.findall(r"(\w+)=(\S+)", "".join(re.findall(r"^# Ask with:.*", text, re.MULTILINE)))
    return Example(name, text.partition("\n")[0].removeprefix("# "), text, dict(fields), "SERVICE <" in text)
