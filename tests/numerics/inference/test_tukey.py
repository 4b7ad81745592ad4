"""The studentised range against SciPy."""

import numpy as np
import pytest
from scipy import stats
from support import near

from readerlab.numerics.inference import intervals as inference


@pytest.mark.parametrize(("df", "n_levels"), [(1, 3), (2.5, 12), (9, 4), (200, 30), (np.inf, 5)])
def test_tukeys_adjustment_equals_scipys_studentised_range(df, n_levels):
    critical = inference.tukey_critical_value(df, 0.95, n_levels)
    assert stats.studentized_range.sf(critical * np.sqrt(2), n_levels, df) == near(0.05, 1e-6)
    assert inference.tukey_p(2 * stats.t.sf(critical, df), df, n_levels) == near(0.05, 1e-6)
