"""The automatic order, and the limits on a sweep."""

import numpy as np
import pytest
from scipy.signal import lfilter

import forewave as fw


def test_a_true_short_process_keeps_its_order():
    noises = np.random.default_rng(0).normal(size=(40, 400))
    orders = [fw.predict(lfilter([1], [1, -1.2, 0.7], e)).models[0].order for e in noises]
    assert orders.count(2) >= 35


def test_a_long_cycle_gets_an_order_that_spans_it():
    rng = np.random.default_rng(0)
    y = np.tile(rng.normal(size=170), 11) + 0.2 * rng.normal(size=1870)
    r = fw.predict(y, holdout=170, n=170)
    assert 170 <= r.models[0].order <= 1700 // 3
    assert r.held_out.rmse < 0.4
    assert r.predicted == pytest.approx(fw.predict(y, holdout=170, n=170, order=r.models[0].order).predicted)


@pytest.mark.parametrize("options", [{"algorithm": "data-svd-fwd"}, {"stabilize": "reflect"}])
def test_a_sweep_that_would_take_an_hour_is_refused(options):
    with pytest.raises(fw.ForewaveError, match="limit is about 49 orders"):
        fw.predict(np.sin(np.arange(5000)), order="1:2000", **options)
