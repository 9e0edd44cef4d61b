"""The small stand-ins for numpy and `re` do what the originals do."""

import pkgutil
from importlib import import_module

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

import docparse
from docparse import patterns
from docparse.grouping import median, order_within

VALUES = st.floats(-1e6, 1e6, width=32)


@given(st.lists(st.tuples(st.integers(0, 5), VALUES | st.sampled_from([0.0, -0.0, 1.0])), max_size=40))
def test_ordering_within_groups_is_lexsort(rows):
    group, values = np.array([row[0] for row in rows], np.intp), np.array([row[1] for row in rows], np.float32)
    assert order_within(group, values).tolist() == np.lexsort((values, group)).tolist()


@given(st.lists(VALUES, min_size=1, max_size=20))
def test_the_median_is_numpy_s(values):
    assert median(np.array(values, np.float32)) == np.median(np.array(values, np.float32))


def test_every_deferred_pattern_compiles():
    names = (module.name for module in pkgutil.walk_packages(docparse.__path__, "docparse."))
    modules = [import_module(name) for name in names if name != "docparse.inference.served"]  # Only Triton can.
    kind = type(patterns.regex(""))
    deferred = [value for module in modules for value in vars(module).values() if isinstance(value, kind)]
    assert len(deferred) > 50
    assert all(pattern.groups >= 0 for pattern in deferred)
