import numpy as np
from scipy.sparse import csr_array

from kgcomplete.methods.expectations import Expectations, usual_traits


def test_lacking_what_all_of_a_large_group_have_is_surprising_and_finite():
    for size in (20_000, 50_000, 110_000):
        members = csr_array(np.append(np.ones(size, np.float32), np.float32(0))[None])
        held = members.T.tocsr()
        member, outsider = Expectations(usual_traits(members, held), held).unmet(np.zeros(2, int), np.array([0, size]))
        assert member == 0 and 5 < outsider < 10
