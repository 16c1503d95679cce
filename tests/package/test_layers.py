"""Imports flow one way, and the library keeps to itself."""

import ast
import sys
from functools import cache
from graphlib import TopologicalSorter
from importlib.util import resolve_name

import pytest
from helpers import ROOT, python

SOURCE = ROOT / "src"
FILES = {
    ".".join(path.relative_to(SOURCE).with_suffix("").parts).removesuffix(
        ".__init__"
    ): path
    for path in sorted(SOURCE.rglob("*.py"))
}
INSIDE = ["_support", "_rules", "_text", "_game", "_loading"]
LAYERS = [
    *([part] for part in INSIDE),
    ["pigcore", "_classes", "_process", "_solving"],
    ["_arrays", "_judging"],
    ["analysis"],
    ["arena", "batch", "languages"],
    ["envs", "plots", "testing"],
    ["cli"],
    ["__main__"],
]
DEPTH = {part: depth for depth, parts in enumerate(LAYERS) for part in parts}
OPTIONAL = {
    "_loading": {"IPython", "traitlets"},
    "_arrays": {"numpy"},
    "batch": {"numpy"},
    "envs": {"gymnasium", "numpy", "pettingzoo"},
    "plots": {"matplotlib"},
    "testing": {"hypothesis"},
}
STANDARD = {
    *sys.stdlib_module_names,
    "annotationlib",
    "tomllib",
}  # Older Pythons lack these two.


def part_of(module):
    return module.split(".")[:2][-1]


def is_private(name):
    return name.startswith("_") and not name.endswith("__")


@cache
def nodes(path):
    return list(ast.walk(ast.parse(path.read_text("utf-8"))))


def imports(path, package=None):
    """Yield the dotted name of all that a file imports, wherever in it they stand."""
    for node in nodes(path):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{module}.{alias.name}" for alias in node.names)


@cache
def used_by(module):
    package = ".".join(FILES[module].relative_to(SOURCE).parent.parts)
    return set(imports(FILES[module], package))


def own_modules_used_by(module):
    own = (name for name in used_by(module) if name.partition(".")[0] == "pigcore")
    return {name if name in FILES else name.rpartition(".")[0] for name in own}


def crossings():
    """Return each import between two parts of pigcore, as (importer, imported)."""
    pairs = [
        (module, other) for module in FILES for other in own_modules_used_by(module)
    ]
    return [
        (module, other) for module, other in pairs if part_of(module) != part_of(other)
    ]


def test_a_layer_imports_only_from_those_above_it():
    assert {part_of(module) for module in FILES} == DEPTH.keys()
    assert [
        (a, b) for a, b in crossings() if DEPTH[part_of(b)] >= DEPTH[part_of(a)]
    ] == []


def test_no_modules_import_each_other_in_a_circle():
    TopologicalSorter(
        {module: own_modules_used_by(module) for module in FILES}
    ).prepare()


def test_no_public_package_is_entered_by_a_private_name():
    for module in FILES:
        for name in used_by(module):
            library, package, *rest = [*name.split("."), ""]
            is_another = library == "pigcore" and package != part_of(module)
            if is_another and not is_private(package):
                assert not any(map(is_private, rest)), (module, name)


def test_a_package_needs_only_the_requirements_and_its_own_extra():
    for module in FILES:
        used = {name.partition(".")[0] for name in used_by(module)} - STANDARD
        allowed = {
            "pigcore",
            "attrs",
            "typing_extensions",
            *OPTIONAL.get(part_of(module), ()),
        }
        assert used <= allowed, module


def test_the_rules_have_no_randomness_and_no_input_or_output():
    rules = [module for module in FILES if part_of(module) == "_rules"]
    used = {name.partition(".")[0] for module in rules for name in used_by(module)}
    assert "attrs" in used
    assert not used & {
        "random",
        "secrets",
        "os",
        "sys",
        "io",
        "json",
        "pathlib",
        "time",
    }


def test_only_a_bots_own_process_touches_the_global_random():
    """There it is no user's stream, and is seeded for the bot that uses it."""
    for module in FILES.keys() - {"pigcore._process.randomness"}:
        used = {name for name in used_by(module) if name.partition(".")[0] == "random"}
        assert used <= {"random.Random", "random.SystemRandom"}, module


@pytest.mark.parametrize(
    ("folder", "plumbing"),
    [("src/pigcore/cli", ("pigcore._support.",)), ("examples", ())],
)
def test_the_command_and_the_examples_stand_on_the_public_api(folder, plumbing):
    package = ".".join(folder.split("/")[1:]) or folder
    for path in (ROOT / folder).rglob("*.py"):
        for name in imports(path, package):
            if name.startswith("pigcore.") and not name.startswith(
                (f"{package}.", *plumbing)
            ):
                assert not any(map(is_private, name.split("."))), path
        for node in nodes(path):
            if isinstance(node, ast.Attribute) and is_private(node.attr):
                assert ast.unparse(node.value) in ("self", "super()", *STANDARD), path


def test_importing_pigcore_loads_only_its_inside():
    code = (
        "import sys; old = {*sys.modules}\n"
        "import pigcore; print(*sys.modules.keys() - old)"
    )
    loaded = python("-c", code).stdout.split()
    own = {part_of(name) for name in loaded if name in FILES}
    assert own == {"pigcore", *INSIDE}
    outside = {name.partition(".")[0] for name in loaded} - STANDARD
    assert outside <= {"pigcore", "attr", "attrs", "typing_extensions"}
    assert "asyncio" not in loaded
