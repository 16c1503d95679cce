"""Tools that read annotations at run time, such as validators, can resolve ours."""

import inspect
from typing import get_type_hints

import pytest
from test_public_api import MODULES, load


@pytest.mark.parametrize("module", MODULES)
def test_the_type_hints_of_every_public_class_and_function_resolve(module):
    loaded, annotated = load(module), []
    for value in (getattr(loaded, name) for name in loaded.__all__):
        members = inspect.getmembers(value) if inspect.isclass(value) else []
        public = [
            m
            for name, m in members
            if name[0] != "_" or name in ("__init__", "__call__")
        ]
        for thing in (getattr(each, "fget", each) for each in [value, *public]):
            is_code = inspect.isclass(thing) or inspect.isroutine(thing)
            if is_code and (getattr(thing, "__module__", None) or "").startswith(
                "pigcore"
            ):
                annotated.append(get_type_hints(thing))
    assert any(annotated)
