"""Runs the manual. docs/contributing.md says what the fences mean."""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PAGES = {page: page.read_text(encoding="utf-8") for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}
ADDRESS = "http://127.0.0.1:7880"
BLOCK = re.compile(r"^```sh\n(.*?)^```\n(?:\n```text\n(.*?)^```)?", re.DOTALL | re.MULTILINE)
#: A here-document, or a line with those that continue it.
COMMAND = re.compile(r"^\w.*<<'END'\n(?:.*\n)*?END$|^\w(?:.*\\\n)*.*", re.MULTILINE)
#: The only other programs that a page may run. They must stay in the scratch folder.
PROGRAMS = ("cat", "cp", "printf", "curl", "flock")
#: The nightly job needs another store, and has a test of its own.
RUNNABLE = [page for page, text in PAGES.items() if BLOCK.search(text) and page.name != "nightly.md"]


class Terminal:
    """Runs kgcomplete in this process, because starting it anew for each command would take minutes."""

    def __init__(self, run):
        self.run, self.server, self.url = run, None, None

    def type(self, command):
        lexer = shlex.shlex(command.replace("\\\n", ""), posix=True, punctuation_chars=True)
        lexer.whitespace_split = True
        program = lexer.get_token()
        if program != "kgcomplete":
            assert program in PROGRAMS, f"Fence this as bash, if it cannot run on the demo: {command}"
            return self.shell(command)
        match list(lexer):
            case ["serve", *options]:
                return self.serve(*options)
            case [*words, ">", file]:
                Path(file).write_bytes(self.run(*words).stdout_bytes)
                return ""
            case words:
                assert words[0] != "demo" and not {*words} & {*"()|;<"}, f"A shell would read this otherwise: {command}"
                assert "://" not in command or words[0] == "query", f"This needs another host: {command}"
                return self.run(*words).stdout

    def shell(self, command):
        if command.startswith("curl"):
            assert ADDRESS in command, f"This needs another host: {command}"
            self.url or self.serve()
            command = command.replace(ADDRESS, self.url).replace("curl", "curl --fail-with-body --noproxy '*'", 1)
        done = subprocess.run(["sh", "-ec", command], capture_output=True, text=True)
        assert done.returncode == 0, f"{command}\n{done.stdout}{done.stderr}"
        return done.stdout

    def serve(self, *options):
        self.close()
        command = [sys.executable, "-Pm", "kgcomplete", "-q", "serve", "--port", "0", *options]
        self.server = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
        greeting = self.server.stdout.readline()
        self.url = re.search(r"http://[\d.:]+", greeting)[0]
        return greeting

    def close(self):
        if self.server:
            with self.server:
                self.server.terminate()


@pytest.fixture
def terminal(run, tmp_path, monkeypatch):
    """In a folder that looks like a clone, and whose default store is that of `run`."""
    shutil.copytree(ROOT / "kgcomplete/demo", tmp_path / "kgcomplete/demo")
    (tmp_path / "kgcomplete-store").symlink_to("store")
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("KGCOMPLETE_STORE", raising=False)
    monkeypatch.setenv("KGCOMPLETE_TOKEN", "s3cret")
    yield (terminal := Terminal(run))
    terminal.close()


def loosely(text):
    return " ".join(re.sub(r"\d[\d.,]*", "0", text).split())


@pytest.mark.parametrize("page", RUNNABLE, ids=lambda page: page.name)
def test_the_commands_run_and_print_what_is_shown(page, terminal, request):
    if not re.search("(load|cp -r) kgcomplete/demo", PAGES[page]):
        request.getfixturevalue("demo")
    for block, shown in BLOCK.findall(PAGES[page]):
        printed = "\n".join(map(terminal.type, COMMAND.findall(block)))
        for line in shown.splitlines():
            assert loosely(line) in loosely(printed), printed


def prose(text):
    return re.sub(r"```.*?```", "", text, flags=re.DOTALL)


def anchors(text):
    headings = re.findall(r"^#+ (.*)", prose(text), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#\s]*)#?([^)]*)\)", re.sub("`.*?`", "", prose(PAGES[page]))):
        target = (page.parent / path).resolve() if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(PAGES[target]), f"{path}#{anchor}"


def test_the_readme_lists_every_page():
    contents = PAGES[ROOT / "README.md"].partition("## Manual")[2]
    assert [page.name for page in ROOT.glob("docs/*.md") if f"(docs/{page.name})" not in contents] == []
