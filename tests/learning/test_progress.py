import io
import logging
import sys
from functools import partial

import pytest

from kgcomplete.model import progress
from kgcomplete.model.parallel import run_parallel


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.mark.parametrize(
    ("stream", "level", "wanted", "drawn"),
    [
        (Terminal, logging.INFO, True, True),
        (io.StringIO, logging.INFO, True, False),
        (Terminal, logging.WARNING, True, False),
        (Terminal, logging.INFO, False, False),
    ],
)
def test_a_bar_is_drawn_only_on_a_terminal_and_when_wanted(stream, level, wanted, drawn, monkeypatch, caplog):
    monkeypatch.setattr(sys, "stderr", stream())
    monkeypatch.setattr(progress, "_wanted", wanted)
    caplog.set_level(level, "kgcomplete")
    assert run_parallel([partial(pow, n, 2) for n in range(4)], "squaring") == [0, 1, 4, 9]
    written = sys.stderr.getvalue()
    assert ("squaring" in written and "left" in written) if drawn else not written
