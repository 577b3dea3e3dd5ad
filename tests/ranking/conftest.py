import pytest

from tests.ranking.worlds import World


@pytest.fixture(scope="session")
def world():
    return World.make()


@pytest.fixture(scope="session")
def noisy_world():
    return World.make(noise=2.0)
