"""Where a learning curve with a source meets the one without."""

import numpy as np
import pytest
from made_up_scores import curve_of

from bioshift.stats.curve import Meeting, curve_points, meeting


def met(gains, **options):
    return meeting(curve_points(curve_of(gains, **options), "m"))


@pytest.mark.parametrize(
    ("gains", "ahead_until", "met_by"),
    [
        ((0.2, 0.05, 0.0), 5, 18),
        ((0.0, 0.05, 0.0), 5, 18),
        ((0.2, 0.005, -0.1), 2, 5),
        ((0.0, -0.1, 0.0), None, 2),
        ((0.2, 0.0, 0.03), 18, None),
    ],
)
def test_the_curves_meet_after_the_last_size_at_which_the_source_helps(gains, ahead_until, met_by):
    assert met(gains) == Meeting(ahead_until, met_by, False, source_alone=0.54, worth=5)


def test_a_lead_whose_interval_reaches_zero_is_doubtful():
    assert met((0.2, 0.05, 0.0), reach=0.06).is_doubtful


def test_curves_with_no_size_in_common_have_no_meeting():
    assert met([np.nan] * 3) is None
