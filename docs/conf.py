"""Sphinx settings. The build needs no network."""

import sys
from importlib.metadata import version as installed_version
from pathlib import Path

from sphinx.util.inspect import TypeAliasForwardRef

project = "pigcore"
release = installed_version("pigcore")
extensions = ["sphinx.ext.autodoc", "sphinx.ext.doctest"]
exclude_patterns = ["_build"]

html_theme = "furo"
html_title = "pigcore"
html_show_copyright = False

autodoc_default_options = {"members": True, "undoc-members": True}
autodoc_member_order = "bysource"
# This rewrites the signatures from which reprs are made, so the examples must run
# without it.
autodoc_preserve_defaults = "doctest" not in sys.argv
python_use_unqualified_type_names = True
maximum_signature_line_length = 100
toc_object_entries_show_parents = "hide"

# Show these unions by name. Inside another type, Sphinx prints an alias by its repr.
autodoc_type_aliases = {"Event": "pigcore.Event", "ArrayLike": "ArrayLike"}
TypeAliasForwardRef.__repr__ = lambda alias: alias.name

# Linking to other projects' manuals would take the network. All of pigcore's names
# must resolve.
nitpicky = True
nitpick_ignore_regex = [
    (
        "py:.*",
        r"(collections|concurrent|matplotlib|numpy|os|pettingzoo|random|typing)\..*",
    ),
    ("py:.*", r"(hypothesis|st|np|spaces)\..*|NDArray|ArrayLike|Self|OSError"),
    ("py:class", r"pigcore\._game\.game\._E"),  # A type variable.
]

doctest_test_doctest_blocks = ""  # The examples in docstrings run under pytest.

# Each page's examples run in an empty folder, but for a copy of examples/.
doctest_global_setup = f"""
import os, shutil, tempfile, matplotlib
matplotlib.use("agg")
__name__, _home, _folder = "__main__", os.getcwd(), tempfile.mkdtemp()
os.chdir(_folder)
shutil.copytree({str(Path(__file__).parent.parent / "examples")!r}, "examples")
"""
doctest_global_cleanup = "os.chdir(_home); shutil.rmtree(_folder)"
