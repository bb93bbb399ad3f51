"""Assign images to train, validation and test, so that no photograph is on two sides."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from numbers import Real

from likewise.common.arguments import as_list
from likewise.errors import LikewiseError
from likewise.records.results import Hit

SPLITS = "train", "validation", "test"
USUAL = {"train": 0.8, "validation": 0.1, "test": 0.1}


def checked_shares(given: Sequence[float]) -> dict[str, float]:
    """Two shares are those of train and test. They may be in percent."""
    shares = as_list(given) if not hasattr(given, "tolist") else list(given)
    is_sound = all(isinstance(share, Real) and 0 <= float(share) <= 100 for share in shares)
    if not (is_sound and 1 <= len(shares) <= 3 and round(sum(shares), 3) in (1, 100)):
        raise LikewiseError(
            f"A split is the shares of train, validation and test, like 80, 10, 10, not {given!r}."
        )
    names = SPLITS[::2] if len(shares) == 2 else SPLITS
    return {name: share / sum(shares) for name, share in zip(names, shares, strict=False) if share}


def assign_splits(
    hits: Sequence[Hit], groups: Sequence[Hashable], shares: dict[str, float], seed: int
) -> list[str]:
    """The split of each hit. A group stays together, and each class is divided by the shares."""
    members = defaultdict(list)
    for hit, group in zip(hits, groups, strict=True):
        members[group].append(hit)

    def shuffle_key(group: Hashable) -> bytes:
        """From the ids, so that the order of the hits does not change the split."""
        return hashlib.sha256(f"{seed} {min(hit.id for hit in members[group])}".encode()).digest()

    sizes, counts = Counter(hit.label for hit in hits), Counter[Hashable]()
    splits: dict[Hashable, str] = {}
    # The large groups go first, while there is still room to even them out.
    for group in sorted(members, key=lambda one: (-len(members[one]), shuffle_key(one))):
        labels = [hit.label for hit in members[group]]
        # How far each split is below its share of the group's classes, with half the group added.
        shortfall = {
            split: sum(
                1 - (counts[one, split] + len(labels) / 2) / (share * sizes[one]) for one in labels
            )
            for split, share in shares.items()
        }
        splits[group] = max(shortfall, key=shortfall.__getitem__)
        counts.update((label, splits[group]) for label in labels)
    of_class = defaultdict(list)
    for group in reversed(splits):
        if len(kinds := {hit.label for hit in members[group]}) == 1:
            of_class[kinds.pop()].append(group)
    for smallest_first in of_class.values():
        _reach_every_split(splits, smallest_first, shares)
    return [splits[group] for group in groups]


def _reach_every_split(
    splits: dict[Hashable, str], groups: Sequence[Hashable], shares: dict[str, float]
) -> None:
    """Move the first of one class's `groups` to the splits that lack it, while any can be spared.

    torchvision numbers each split's classes by its folders, so a missing one would shift the rest.
    """
    held = Counter(splits[group] for group in groups)
    for lacking in [split for split in shares if not held[split]]:
        for spare in [group for group in groups if held[splits[group]] > 1][:1]:
            held[splits[spare]] -= 1
            splits[spare] = lacking
