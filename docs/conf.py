"""Build the manual as a site: sphinx-build -W docs build/site"""

project = "certcp"
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.mathjax"]
myst_enable_extensions = ["dollarmath"]
myst_heading_anchors = 3
default_role = "code"
autodoc_member_order = "bysource"
autodoc_typehints = "none"
html_theme = "furo"
html_title = "certcp"
html_show_copyright = False


def bars_are_not_markup(app, what, name, obj, options, lines):
    lines[:] = [line.replace("|", r"\|") for line in lines]


def proofs_are_downloads(app, page, source):
    source[0] = source[0].replace("](../proofs/README.md", "](path:../proofs/README.md")


def setup(app):
    app.connect("autodoc-process-docstring", bars_are_not_markup)
    app.connect("source-read", proofs_are_downloads)
