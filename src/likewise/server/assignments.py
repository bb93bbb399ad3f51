"""Give people who review one tag or search at the same time different images."""

import threading
import time
from collections.abc import Callable, Sequence

from likewise import Hit

#: How long an image stays with a reviewer after they last asked. Then anyone may get it.
HELD_SECONDS = 120
MOST_HELD = 500


class Assignments:
    def __init__(self) -> None:
        self._lock = threading.RLock()
        #: By what is reviewed and by whom: until when they hold which images.
        self._held: dict[tuple[str, str], tuple[float, set[str]]] = {}

    def assign(
        self,
        subject: str,
        reviewer: str,
        judging: str | None,
        count: int,
        suggest: Callable[[int], Sequence[Hit]],
    ) -> list[Hit]:
        """`judging` is on the reviewer's screen, and so stays theirs unless another has it."""
        with self._lock:
            taken = self._taken(subject, reviewer)
        # Ranking takes a while, so it runs outside the lock, and asks for some images to spare.
        offered = suggest(2 * count + min(len(taken), MOST_HELD))
        with self._lock:
            taken = self._taken(subject, reviewer)  # someone may have asked meanwhile
            free = [hit for hit in offered if hit.id not in taken][:count]
            self.hold(subject, reviewer, [hit.id for hit in free] + ([judging] if judging else []))
        return free

    def hold(self, subject: str, reviewer: str, images: Sequence[str]) -> list[str]:
        """Keep these images for a reviewer, and return those that another one has taken."""
        with self._lock:
            taken = self._taken(subject, reviewer)
            self._held[subject, reviewer] = time.monotonic() + HELD_SECONDS, {*images} - taken
        return [image for image in images if image in taken]

    def _taken(self, subject: str, reviewer: str) -> set[str]:
        now = time.monotonic()
        self._held = {key: held for key, held in self._held.items() if held[0] > now}
        others = (ids for (s, r), (_, ids) in self._held.items() if s == subject and r != reviewer)
        return set[str]().union(*others)
