import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as numpy_st

from kgcomplete.store import arrays

_TYPES = st.sampled_from(["i4", "i8", "f4", "?", "u1", "U3"])
_ARRAYS = numpy_st.arrays(_TYPES, numpy_st.array_shapes(min_dims=0, min_side=0))


@pytest.mark.parametrize("fewest_to_map", [0, 1 << 30])
@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.dictionaries(st.text("ab.é", min_size=1), _ARRAYS | _ARRAYS.map(np.transpose), min_size=1, max_size=4))
def test_arrays_come_back_as_numpy_would_give_them(tmp_path_factory, fewest_to_map, saved):
    ours, theirs = (tmp_path_factory.mktemp("arrays") / "saved.npz" for _ in range(2))
    arrays.save(ours, saved)
    np.savez(theirs, **saved)
    with pytest.MonkeyPatch.context() as patch, np.load(ours) as by_numpy:
        patch.setattr(arrays, "_FEWEST_BYTES_TO_MAP", fewest_to_map)
        for found in arrays.load(ours), arrays.load(theirs), by_numpy:
            assert found.keys() == saved.keys()
            for name, array in saved.items():
                np.testing.assert_array_equal(found[name], array, strict=True)
                assert found[name].flags.aligned


def test_a_large_array_is_used_where_it_lies_and_changing_it_leaves_the_file(tmp_path):
    arrays.save(path := tmp_path / "saved.npz", {"odd": np.ones(3, np.uint8), "large": np.arange(1 << 20)})
    large = arrays.load(path)["large"]
    assert not large.base.flags.owndata
    large[:] = 0
    assert arrays.load(path, "large")["large"][-1] == (1 << 20) - 1
