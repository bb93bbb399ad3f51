"""Give people who review one tag or search at the same time different images."""

import threading
import time
from collections.abc import Callable, Sequence

from likewise import Hit

#: An image stays with a reviewer for so long after they last asked, and then anyone may get it.
HELD_SECONDS = 120
MOST_HELD = 500


class Dealer:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        #: By what is reviewed and by whom: until when they hold which images.
        self._hands: dict[tuple[str, str], tuple[float, set[str]]] = {}

    def deal(
        self,
        subject: str,
        reviewer: str,
        judging: str | None,
        count: int,
        suggest: Callable[[int], Sequence[Hit]],
    ) -> list[Hit]:
        """`judging` is on the reviewer's screen, and so stays theirs."""
        with self._lock:
            taken = self._taken(subject, reviewer)
        offered = suggest(2 * count + min(len(taken), MOST_HELD))
        with self._lock:
            taken = self._taken(subject, reviewer)  # someone may have been dealt meanwhile
            free = [hit for hit in offered if hit.id not in taken][:count]
            hand = {hit.id for hit in free} | ({judging} if judging else set())
            self._hands[subject, reviewer] = time.monotonic() + HELD_SECONDS, hand
        return free

    def _taken(self, subject: str, reviewer: str) -> set[str]:
        now = time.monotonic()
        self._hands = {key: hand for key, hand in self._hands.items() if hand[0] > now}
        others = (ids for (s, r), (_, ids) in self._hands.items() if s == subject and r != reviewer)
        return set[str]().union(*others)
