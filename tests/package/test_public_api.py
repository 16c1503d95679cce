"""What a release promises to keep. Lines of data/public-api.txt only ever grow."""

import doctest
import enum
import importlib
import inspect
import pkgutil
import re

import pytest
from helpers import DATA, ROOT, needs, pigcore

import pigcore as library

EXTRAS = {
    "pigcore.batch": "numpy",
    "pigcore.envs": "rl",
    "pigcore.envs.pig_v1": "rl",
    "pigcore.plots": "plots",
    "pigcore.testing.strategies": "hypothesis",
}
MODULES = [
    "pigcore",
    "pigcore.analysis",
    "pigcore.arena",
    "pigcore.languages",
    "pigcore.testing",
    *EXTRAS,
]
PROMISED = (DATA / "public-api.txt").read_text("utf-8").splitlines()


def load(module):
    return (
        needs(module, EXTRAS[module])
        if module in EXTRAS
        else importlib.import_module(module)
    )


def arguments(function):
    signature = inspect.signature(function)
    bare = [
        p.replace(annotation=p.empty)
        for p in signature.parameters.values()
        if p.name != "self"
    ]
    text = str(signature.replace(parameters=bare, return_annotation=signature.empty))
    return re.sub(r" at 0x\w+", "", text)


def describe(name, value):
    """Yield a line for a public thing, and for each of its members."""
    if inspect.isroutine(value):
        yield name + arguments(value)
    elif isinstance(value, enum.EnumMeta):
        yield from (f"{name}.{member.name} = {member}" for member in value)
    elif isinstance(value, type):
        own = [kind for kind in value.__mro__ if kind.__module__.startswith("pigcore")]
        bases = "".join(
            f" < {base.__name__}"
            for base in own[1:]
            if base.__name__ in library.__all__
        )
        init = vars(value).get("__init__")
        can_be_made = inspect.isfunction(init) and (
            init.__name__ == "__init__" and "Get one from" not in value.__doc__
        )
        yield name + (arguments(init) if can_be_made else "") + bases
        members = {
            key for kind in own for key in [*vars(kind), *inspect.get_annotations(kind)]
        }
        for key in sorted(key for key in members if key[0] != "_"):
            yield from describe(f"{name}.{key}", getattr(value, key, None))
    else:
        yield name


def public_api(module):
    loaded = load(module)
    return [
        line
        for n in loaded.__all__
        for line in describe(f"{module}:{n}", getattr(loaded, n))
    ]


def flags(command):
    usage = pigcore(command, "--help").stdout.partition("\n\n")[0]
    return [f"$ {command} {flag}" for flag in sorted(re.findall(r"--[\w-]+", usage))]


@pytest.mark.parametrize("module", MODULES)
def test_the_public_names_and_their_arguments_are_as_promised(module):
    assert public_api(module) == [
        line for line in PROMISED if line.startswith(f"{module}:")
    ]


@pytest.mark.parametrize(
    "command", ["play", "replay", "review", "solve", "arena", "compare", "grade"]
)
def test_the_flags_are_as_promised(command):
    assert flags(command) == [
        line for line in PROMISED if line.startswith(f"$ {command} ")
    ]


def test_every_other_module_is_private():
    found = {
        f"pigcore.{module.name}" for module in pkgutil.iter_modules(library.__path__)
    }
    assert {name for name in found if "._" not in name} - {"pigcore.cli"} <= set(
        MODULES
    )


def docstrings(module):
    """Yield each public docstring that has an example, as a doctest."""
    loaded = load(module)
    for name in loaded.__all__:
        if f"{module}.{name}" not in MODULES:  # It has its own turn.
            names = {n: getattr(m, n) for m in (library, loaded) for n in dir(m)}
            found = doctest.DocTestFinder().find(
                getattr(loaded, name), name, False, names
            )
            yield from (test for test in found if test.examples)


def test_every_example_in_a_docstring_is_run_and_holds():
    runner, run = doctest.DocTestRunner(verbose=False), set()
    for test in (test for module in MODULES for test in docstrings(module)):
        run |= {example.source.splitlines()[0] for example in test.examples}
        assert not runner.run(test).failed
    sources = "".join(path.read_text("utf-8") for path in (ROOT / "src").rglob("*.py"))
    assert run == set(re.findall(r"^ *>>> (.*)", sources, re.M))
