import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from evalsheet.inputs.values.label_sets import split

LABELS = st.lists(st.text("ab,'\"\\/é😀[]|", min_size=1), max_size=4)


@given(LABELS)
def test_printed_lists_come_back(labels):
    for cell in (repr(labels), json.dumps(labels), repr(tuple(labels)), str(np.array(labels))):
        assert split(cell, "|") == labels


@pytest.mark.parametrize(
    ("cell", "labels"),
    [
        ("['a', 404]", ["a", "404"]),
        ("[np.str_('a'), np.int64(3)]", ["a", "3"]),
        ("[np.int64(1), np.int64(3)]", ["1", "3"]),
        ('{a,"b c",d}', ["a", "b c", "d"]),
        ("[women's, men's]", ["women's", "men's"]),
        ('["a\\/b"]', ["a/b"]),
        ("['C:\\xyz']", ["C:\\xyz"]),
        ("(a) one|two (b)", ["(a) one", "two (b)"]),
        ("[a]|[b]", ["[a]", "[b]"]),
        ("(other)", ["(other)"]),
        ("[local news]", ["local news"]),
        ("[2020 election, art]", ["2020 election", "art"]),
        ("[ 1 12]", ["1", "12"]),
        ("[a|b]", ["a", "b"]),
        ("set()", []),
    ],
)
def test_awkward_cells(cell, labels):
    assert split(cell, "|") == labels
