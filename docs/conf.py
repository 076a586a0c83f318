"""Sphinx's settings, for `make docs`. The site's root is the project's, so that links hold."""

import re

project = "lassolab"
extensions = ["myst_parser", "sphinx.ext.autodoc", "numpydoc"]
root_doc = "README"
include_patterns = [
    "README.md",
    "CHANGELOG.md",
    "docs/*.md",
    "docs/reference/*",
    "benchmarks/results/*",
]
html_theme = "furo"
html_title = project

myst_heading_anchors = 4
default_role = "code"
autodoc_default_options = {"members": True}
autodoc_typehints = "none"
numpydoc_show_class_members = False
suppress_warnings = [
    "toc.not_included"
]  # benchmarks' results are reached from the performance page


def add_contents(app, name, source):
    """Make the site's contents from the README's table of pages."""
    if name == root_doc:
        pages = re.findall(r"^\| \[.*?\]\((.*?)\.md\)", source[0], re.MULTILINE)
        source[0] += "\n```{toctree}\n:hidden:\n\n" + "\n".join(pages) + "\n```\n"
        source[0] += (
            "\n```{toctree}\n:hidden:\n:glob:\n:caption: Reference\n\ndocs/reference/*\n```\n"
        )


def setup(app):
    app.connect("source-read", add_contents)
