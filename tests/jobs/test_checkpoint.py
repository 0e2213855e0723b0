from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from riskfront.jobs.checkpoint import _flatten, _unflatten

DTYPES = st.sampled_from(["?", "u1", "i2", "i8", "u8", "f4", "f8", "U3"])
ARRAYS = arrays.arrays(DTYPES, arrays.array_shapes(min_dims=0, min_side=0))


@given(st.dictionaries(st.text(max_size=5), ARRAYS | ARRAYS.map(lambda array: array.T), max_size=5))
def test_a_search_state_comes_back_bit_for_bit_and_can_be_written_to(state):
    def facts(arrays):
        return [(name, each.dtype, each.shape, each.tobytes()) for name, each in arrays.items()]

    restored = _unflatten(_flatten(state))
    assert facts(restored) == facts(state)
    assert all(array.flags.writeable for array in restored.values())
