"""The commented YAML block above an SSSOM table. See https://mapping-commons.github.io/sssom/spec-formats-tsv/."""

import re
import textwrap
from itertools import takewhile

from kgcomplete.model.errors import InputError

#: Stands in for the subject or the object of a row which says that there is no mapping.
NO_TERM_FOUND = ("sssom:NoTermFound", "https://w3id.org/sssom/NoTermFound")

_BUILT_IN = {"semapv": "https://w3id.org/semapv/vocab/", "sssom": "https://w3id.org/sssom/"}
# A spreadsheet pads each line with separators, and may put quotation marks around it.
_PADDING = "\t,;| "
_QUOTED = re.compile(r'"((?:[^"]|"")*+)"')
_BEGINNING = re.compile(r'(?:.*\n){0,10}?(?="?#)')
_BLOCK = re.compile(rf'(?:"?#.*\n|[{_PADDING}]*\n)++')
_KEYS = re.compile(r'^"?# *(curie_map|mapping_set_id) *:', re.MULTILINE)
_CURIE_MAP = re.compile(r" *curie_map *:")


def split_metadata(text: str, source: str) -> tuple[dict[str, str], str]:
    """The prefixes of the block's `curie_map`, and the table with empty lines in the block's place."""
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    title = _BEGINNING.match(text)
    block = title and _BLOCK.match(text, title.end())
    if not block or not _KEYS.search(block[0]):
        return {}, text
    lines = block[0].split("\n")
    prefixes = _curie_map([_uncommented(line) for line in lines], source, text.count("\n", 0, block.start()) + 1)
    return _BUILT_IN | prefixes, text[: block.start()] + "\n" * (len(lines) - 1) + text[block.end() :]


def _uncommented(line: str) -> str:
    if quoted := _QUOTED.match(line):
        line = quoted[1].replace('""', '"')
    return line.rstrip(_PADDING).removeprefix("#")


def _curie_map(lines: list[str], source: str, first_line: int) -> dict[str, str]:
    """Only this key is parsed, so a slip elsewhere in the block does no harm."""
    import yaml

    start = next((place for place, line in enumerate(lines) if _CURIE_MAP.match(line)), None)
    if start is None:
        return {}
    deeper = " " * (lines[start].index("curie_map") + 1)
    entries = takewhile(lambda line: not line or line.startswith(deeper), lines[start + 1 :])
    try:
        # This loader makes nothing but strings, so the prefix NO does not become false.
        prefixes = yaml.load(textwrap.dedent("\n".join([lines[start], *entries])), yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError):
        prefixes = None
    prefixes = prefixes.get("curie_map") if isinstance(prefixes, dict) else None
    if not isinstance(prefixes, dict) or not all(isinstance(iri, str) and ":" in iri for iri in prefixes.values()):
        cause = "the curie_map is invalid. Give each prefix an indented line, such as '#  ex: http://example.org/'."
        raise InputError(source, cause, first_line + start)
    return prefixes
