import pandas as pd
import pytest

pytest.register_assert_rewrite("support")

from support import COHORT  # noqa: E402


def pytest_configure(config):
    # The package must not lean on anything that numpy or pandas is about to remove.
    config.addinivalue_line("filterwarnings", "error")
    config.addinivalue_line("filterwarnings", "ignore::endofit.EndofitWarning")


@pytest.fixture
def cohort():
    return pd.read_csv(COHORT, float_precision="round_trip")
