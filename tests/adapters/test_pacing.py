import asyncio
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from adapters import pacing
from adapters.pacing import ChatPaces, Pace
from tests.adapters.test_markup import seeded


@pytest.fixture(scope="module")
def clock():
    """Time stands still, and `clock.woken` is when the last sleeper would wake."""
    clock = SimpleNamespace(now=0.0, woken=0.0)

    async def sleep(seconds):
        clock.woken = clock.now + seconds

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(pacing, "monotonic", lambda: clock.now)
        patch.setattr(pacing, "asyncio", SimpleNamespace(sleep=sleep))
        yield clock


@seeded
@given(gaps=st.lists(st.integers(0, 8), max_size=30), turns=st.integers(1, 4))
def test_each_turn_comes_as_soon_as_the_limit_allows(clock, gaps, turns):
    async def take_turns():
        pace, times = Pace(turns, 10), []
        for gap in gaps:
            clock.now = clock.woken = clock.now + gap
            await pace.turn()
            assert clock.woken == max(clock.now, times[-turns] + 10 if len(times) >= turns else 0)
            times.append(clock.woken)

    asyncio.run(take_turns())


@pytest.mark.parametrize(
    ("turns", "sharers", "waits"),
    [(4, 2, [0, 0, 10, 10, 20]), (5, 2, [0, 0, 10, 10, 20]), (3, 2, [0, 10, 20, 30, 40]), (1, 3, [0, 30, 60, 90, 120])],
)
async def test_a_process_takes_only_its_share_of_a_burst(clock, turns, sharers, waits):
    pace = Pace(turns, 10)
    clock.woken = clock.now
    for wait in waits:
        await pace.turn(sharers)
        assert clock.woken == clock.now + wait


async def test_quiet_chats_are_forgotten_and_busy_ones_are_not(clock):
    paces = ChatPaces(1, 10)
    for _ in range(1000):
        await paces.turn("busy")
    for chat in range(5000):
        clock.now += 1
        await paces.turn(str(chat))
    await paces.turn("busy")
    assert clock.woken == clock.now + 5000
    assert len(paces._paces) < 200
