"""The manual's page on the command leaves nothing out, and makes nothing up."""

import re
import sys
from textwrap import dedent

from helpers import ROOT
from terminal import in_process

from pigcore.cli import parser

PAGE = (ROOT / "docs" / "command.rst").read_text("utf-8")


def flags_in(text):
    return set(re.findall(r"(?<!-)--[a-z][a-z-]+", text)) - {"--help", "--version"}


def test_each_command_has_a_section_with_its_own_flags():
    _, *parts = re.split(r"(?m)^(.+)\n-+$", PAGE)
    sections = dict(zip(parts[::2], parts[1::2], strict=True))
    shared = flags_in(sections["Bots"] + sections["Rules"])
    (commands,) = (action.choices for action in parser()._actions if action.choices)
    for title in {*sections} - {"Bots", "Rules", "Output files", "Exit status"}:
        usages = [
            commands.pop(name).format_usage() for name in re.split(", | and ", title)
        ]
        assert (
            flags_in(sections[title]) - shared == flags_in("".join(usages)) - shared
        ), title
    assert commands == {}


def test_its_files_of_rules_can_be_played(tmp_path):
    for form in ("json", "toml") if sys.version_info >= (3, 11) else ("json",):
        (text,) = re.findall(rf":: {form}\n\n((?:   .*\n)+)", PAGE)
        path = tmp_path / f"rules.{form}"
        path.write_text(dedent(text))
        output = in_process("play", "--bot", "easy", "--rules", path).stdout
        assert "two-dice, target 50, finish-round, ties shared, minimum:10." in output
