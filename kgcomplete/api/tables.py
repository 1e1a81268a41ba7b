"""Results as tables, for terminals, notebooks and `pandas.DataFrame`."""

import html
from collections.abc import Iterable
from typing import Any

from kgcomplete.model.wording import cell, counted, table

_SHOWN = 20


class Rows(list[dict[str, Any]]):
    """A list of dictionaries that prints as a table."""

    def __repr__(self) -> str:
        if not self:
            return self._size
        return f"{table(list(self[0]), (list(row.values()) for row in self[:_SHOWN]))}\n{self._size}"

    def _repr_html_(self) -> str:
        lines = [_html_row("th", self[0].keys())] if self else []
        lines += [_html_row("td", row.values()) for row in self[:_SHOWN]]
        return f"<table>{''.join(lines)}</table><p>{self._size}</p>"

    @property
    def _size(self) -> str:
        shown = f", the first {_SHOWN} shown" if len(self) > _SHOWN else ""
        return f"({counted(len(self), 'row')}{shown})"


def _html_row(tag: str, values: Iterable[object]) -> str:
    cells = "".join(f"<{tag}>{html.escape(cell(value))}</{tag}>" for value in values)
    return f"<tr>{cells}</tr>"
