import pytest

from tests.negotiation.negotiators.own_agents import STATE


@pytest.fixture
def state():
    """What a test tells the classes of `own_agents`, and what they saw."""
    STATE.clear()
    return STATE
