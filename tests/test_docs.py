"""The manual's examples. Python and bash blocks run; sh blocks, on readers' files, are parsed."""

import re
import shlex
from pathlib import Path

import click
import pytest

from lassolab.cli import main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def pages_with(*languages):
    found = [page for page in PAGES if blocks(page, *languages)]
    return pytest.mark.parametrize("page", found, ids=lambda page: page.name)


def blocks(page, *languages):
    return [block for block in BLOCK.findall(page.read_text("utf-8")) if block[0] in languages]


def commands(code):
    parts = re.split(r"\n|&&", code.replace("\\\n", " "))
    lines = (shlex.split(part, comments=True) for part in parts)
    return [words[1:] for words in lines if words[:1] == ["lassolab"]]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", BLOCK.sub("", page.read_text("utf-8")), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pages_with("python", "bash")
def test_examples_run(page, lassolab):
    names = {"__name__": "__main__"}
    for language, code in blocks(page, "python", "bash"):
        if language == "python":
            exec(compile(code, page.name, "exec"), names)
        else:
            for arguments in commands(code):
                lassolab(*arguments)


@pages_with("sh")
def test_commands_have_these_options(page):
    root = click.Context(main)
    for _, code in blocks(page, "sh"):
        for name, *arguments in filter(None, commands(code)):
            command = main.get_command(root, name)
            assert command, name
            try:
                command.make_context(name, arguments, root)
            except click.exceptions.Exit as done:
                if done.exit_code:
                    raise


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    text = BLOCK.sub("", page.read_text("utf-8"))
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), f"{file}#{anchor}"


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text("utf-8")
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in readme] == []
