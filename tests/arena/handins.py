"""Writing a class out, and reading what is found in it."""

import io
import json
import zipfile
from importlib.util import find_spec

import pytest

from pigcore import SetupError, State
from pigcore.arena import submissions

HAS_IPYTHON = find_spec("IPython") is not None
needs_ipython = pytest.mark.skipif(
    not HAS_IPYTHON, reason="needs the extra 'notebooks'"
)

FORMS = "folder", "zip", "zip of the folder"


def notebook(*cells):
    return json.dumps({"cells": [{"cell_type": "code", "source": c} for c in cells]})


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def hand_in(folder, files, form="folder"):
    """Write a class into a folder in one of the `FORMS`, and return its path."""
    top = "Week 3/" if form.endswith("of the folder") else ""
    litter = [f"__MACOSX/{top}._a.py", f"{top}.DS_Store", f"{top}Thumbs.db"]
    files = {top + name: files[name] for name in files} | dict.fromkeys(litter, "\0")
    if form.startswith("folder"):
        zipfile.ZipFile(io.BytesIO(zipped(files))).extractall(folder / "class")
        return folder / "class"
    (folder / "class.zip").write_bytes(zipped(files))
    return folder / "class.zip"


def outcome(policy):
    """Return the turn total at which a policy holds, or why it is broken."""
    totals = range(1, 99)
    try:
        return next(n for n in totals if policy(State((0, 0), turn_total=n)) == "hold")
    except SetupError as error:
        return str(error)


class Found:
    def __init__(self, path, **options):
        self.skipped = {}
        policies = submissions(path, on_skip=self.skipped.__setitem__, **options)
        self.outcomes = {name: outcome(policies[name]) for name in policies}
        self.labels = {name: policies[name].label for name in policies}
        self.ids = {name: label.id for name, label in self.labels.items()}
        self.notes = {name: " ".join(it.notes) for name, it in self.labels.items()}
        first = next(iter(self.labels.values()))
        self.layout, self.class_notes = first.layout, " ".join(first.class_notes)
