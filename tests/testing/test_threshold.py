"""The threshold check against the zoo."""

import numpy as np
import pytest

from certcp import testing
from tests.testing import zoo


def kinds(report):
    return {finding.kind for finding in report.findings}


@pytest.mark.parametrize("name", zoo.RIGHT)
def test_right_code_passes(name):
    report = testing.check_threshold(zoo.RIGHT[name])
    assert (report.verdict, report.findings) == ("exact", ())


@pytest.mark.parametrize("name", zoo.FAULTY)
def test_faulty_code_is_diagnosed(name):
    fn, verdict, expected = zoo.FAULTY[name]
    report = testing.check_threshold(fn)
    assert (report.verdict, kinds(report)) == (verdict, set(expected.split()))
    for finding in report.findings if name != "randomised" else ():
        with np.errstate(all="ignore"), pytest.raises((AssertionError, ValueError)):
            exec(finding.code, {report.subject: fn})
        exec(finding.code, {report.subject: zoo.right})
