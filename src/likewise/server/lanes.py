"""Limit how many requests of each kind run at once, so that no kind holds up another."""

from collections.abc import AsyncIterator

from anyio import Semaphore
from fastapi import Depends, Request, params

from likewise.common.machine import cores


def new_lanes() -> dict[str, Semaphore]:
    """More requests at once than there are cores would only make each of them slower."""
    turns = {"ranking": cores(), "pictures": 2 * cores(), "converting": max(cores() // 2, 1)}
    turns["exporting"] = max(cores() // 2, 2)  # so that one long export holds up no short one
    return {name: Semaphore(count) for name, count in turns.items()}


def _lane(name: str) -> list[params.Depends]:
    async def wait_for_a_turn(request: Request) -> AsyncIterator[None]:
        async with request.app.state.lanes[name]:
            yield

    # The turn ends with the route, or a client that reads slowly would keep it.
    return [Depends(wait_for_a_turn, scope="function")]


RANKING, PICTURES = _lane("ranking"), _lane("pictures")
CONVERTING, EXPORTING = _lane("converting"), _lane("exporting")
