"""Which of a student's files has the bot, as far as reading them can tell."""

from __future__ import annotations

import os
import re
from fnmatch import fnmatchcase

from .._loading.origin import USUAL_NAME
from .._loading.source import check_size, read_source, text_of
from .._rules.errors import SetupError
from .layouts import Upload
from .unpacking import Entry, common_start, listed

_IMPORT = re.compile(r"(?m)^[ \t]*(?:from|import) [^(\n]*(?:\([^)]*)?")
_TEST = re.compile(r"(?i)tests?(_.*)?|.*_tests?")
_FUNCTION_OF_THE_STATE = re.compile(r"(?m)^[ \t]*def \w+\((self, *)?state\b")
# What differs between a notebook and its export: text, comments, magics and spaces.
_NOT_CODE = re.compile(r'(?ms)^""".*?"""|^[ \t]*(?:[#%!]|get_ipython\(\)\.)[^\n]*')


class CodeFile:
    """A student's .py file or notebook."""

    def __init__(self, entry: Entry, upload: Upload) -> None:
        self.entry = entry
        self.upload = upload
        self.is_loose = entry == upload.entry
        """Whether it was handed in by itself, and not in a folder or a zip."""
        self.path = entry.shown
        """Its path as the student wrote it."""
        if self.is_loose and upload.files:
            self.path = upload.files[-1]
        *folders, self.stem = os.path.splitext(self.path)[0].split("/")
        self.module = folders[-1] if folders and self.stem == "__init__" else self.stem
        self.source = b""
        self.text = ""
        self.problem: str | None = None
        try:
            check_size(entry.shown, entry.size or 0)
            self.source = read_source(entry.path, entry.shown)
            self.text = text_of(entry.path, self.source)
        except SetupError as error:
            self.problem = str(error)
        words = re.findall(r"\w+", " ".join(_IMPORT.findall(self.text)))
        self.imports = set(words) - {self.module}
        """The words in its imports, among which are the modules that it uses."""

    @property
    def code(self) -> str:
        """What it has in common with a copy or an export of itself."""
        lines = map(str.rstrip, _NOT_CODE.sub("", self.text).splitlines())
        return self.problem or "\n".join(filter(None, lines))


class Choice:
    """The file with a student's bot, or a `SetupError` if two could be meant."""

    def __init__(self, files: list[CodeFile], name: str | None, file: str | None):
        self.notes: list[str] = []
        self._modules: dict[str, list[CodeFile]] = {}
        for each in files:
            self._modules.setdefault(each.module, []).append(each)
        meant = [each for each in files if not _TEST.fullmatch(each.stem)] or files
        candidates = _candidates(meant, name)
        named = _called(file, files) if file else []
        best = _newest(named or _without_parts_of_bot_py(candidates))
        # Of a file and its copies, the plainest is run.
        self.main = min(best, key=lambda each: (len(each.entry.shown), each.path))
        self.needed = self._needed_by(self.main)
        if len(best) > 1 and not self._are_copies(best):
            raise TwoBotsError(
                f"any of {listed([each.entry.shown for each in best])} may have the "
                "bot: name one with --file"
            )
        if file and not named and not self.main.is_loose:
            self.notes.append(f"There is no {file}, so {self.main.path} was taken.")
        self.has_unrelated_code = any(
            each.stem != "__init__" and self.main.module not in each.imports
            for each in {*meant} - {*best} - self.needed
        )
        self._note_others({*candidates, *named} - {*best}, meant)

    def _needed_by(self, main: CodeFile) -> set[CodeFile]:
        """Return a file, and all that it may import, directly or not."""
        needed = {main}
        modules = self._modules.copy()
        waiting = [main]
        while waiting:
            for module in waiting.pop().imports:
                helpers = modules.pop(module, [])
                needed.update(helpers)
                waiting += helpers
        return needed

    def _are_copies(self, files: list[CodeFile]) -> bool:
        """Whether the files have the same code, and their helpers too."""
        helpers = {each.module for each in self.needed - {self.main}}
        groups = [files, *(self._modules[module] for module in helpers)]
        return all(len({each.code for each in group}) == 1 for group in groups)

    def _note_others(self, rivals: set[CodeFile], files: list[CodeFile]) -> None:
        version = self.main.upload.version
        others = [
            each.entry.shown
            for each in files
            if each not in self.needed
            and (each in rivals or each.problem or each.upload.version > version)
        ]
        if others:
            self.notes.append(
                f"There may be another bot in {listed(others)}, which was passed over."
            )


class TwoBotsError(SetupError):
    """A student has two files that could be meant."""


def _candidates(files: list[CodeFile], name: str | None) -> list[CodeFile]:
    """Return the files that may have the bot, by the surest sign that any has."""
    word = re.escape((name or USUAL_NAME).partition(".")[0])
    definition = re.compile(
        rf"(?m)(^|__main__.:\s+)((def|class)\s+{word}\b|{word}\s*[:=])"
    )
    bots = [each for each in files if definition.search(each.text)]
    usual = [each for each in files if each.stem.lower() == USUAL_NAME]
    imported = {module for each in files for module in each.imports}
    scripts = [each for each in files if each.module not in imported]
    if not bots and not usual:
        return [each for each in scripts if each.stem != "__init__"] or files
    found = {*bots, *usual} if name is None or not bots else {*bots}
    # A script that has nothing to do with those may call its bot anything, and one that
    # cannot be read may have any. They yield only to a bot.py with the bot, if as new.
    modules = {each.module for each in found}
    sure = [each.upload.version for each in {*bots} & {*usual}]
    newest_sure = max(sure, default=None)
    for each in scripts:
        has_one = name is None and _FUNCTION_OF_THE_STATE.search(each.text)
        is_rival = newest_sure is None or each.upload.version > newest_sure
        if (has_one or each.problem) and is_rival and not each.imports & modules:
            found.add(each)
    return [each for each in files if each in found]


def _without_parts_of_bot_py(files: list[CodeFile]) -> list[CodeFile]:
    """Leave out the helpers of bot.py, and the scripts that only put it to use."""
    usual = [each for each in files if each.module == USUAL_NAME]
    helpers = {module for each in usual for module in each.imports}
    return [
        each
        for each in files
        if not usual or not (each.module in helpers or USUAL_NAME in each.imports)
    ]


def _newest(files: list[CodeFile]) -> list[CodeFile]:
    """Return the files of the latest upload, if all the uploads can be put in order."""
    if not all(each.upload.version for each in files):
        return files
    imported = {module for each in files for module in each.imports}
    files = [each for each in files if each.module not in imported] or files
    latest = max(each.upload.version for each in files)
    return [each for each in files if each.upload.version == latest]


def _called(end: str, files: list[CodeFile]) -> list[CodeFile]:
    """Return the files whose paths end so, or the one that lies above the others."""
    pattern = "*/" + end.replace("\\", "/").removeprefix("./").lower()
    found = [
        each
        for each in files
        if fnmatchcase(f"/{each.path}".lower(), pattern)
        or f"/{each.entry.shown}".lower().endswith(pattern[1:])
    ]
    folders = [each.entry.shown.rpartition("/")[0] + "/" for each in found]
    top = common_start(folders, "/")
    return [each for each, at in zip(found, folders, strict=True) if at == top] or found
