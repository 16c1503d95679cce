"""People pickle tables that are keyed by positions. Every later release loads them."""

import pickle

import attrs
import pytest
from helpers import DATA
from pickled import VALUES

from pigcore import State


@pytest.mark.parametrize("release", VALUES)
def test_a_value_that_a_release_pickled_is_equal_and_finds_its_entry(release):
    table = pickle.loads((DATA / "pickles" / f"{release}.pickle").read_bytes())
    values = VALUES[release]()
    assert [table[value] for value in values] == [*range(len(table))]
    for loaded, value in zip(table, values, strict=True):
        assert (loaded, hash(loaded), repr(loaded)) == (value, hash(value), repr(value))
        assert pickle.loads(pickle.dumps(loaded)) == value
        # What follows from a state's fields is no part of equality.
        if isinstance(value, State):
            assert attrs.astuple(loaded, recurse=False) == attrs.astuple(
                value, recurse=False
            )
