import asyncio
import time

LIMIT = 60


def wait_for(condition, describe=lambda: "", limit=LIMIT):
    """The first true value of `condition`."""
    deadline = time.monotonic() + limit
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still waiting after {limit} s\n{describe()}"
        time.sleep(0.02)
    return value


async def until(condition, describe=lambda: "", limit=LIMIT):
    deadline = time.monotonic() + limit
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still waiting after {limit} s\n{describe()}"
        await asyncio.sleep(0.02)
    return value
