"""`likewise demo`: a simulated user searches, marks and saves a tag, on drawn pictures."""

from pathlib import Path

import numpy as np

from likewise.collection import Collection
from likewise.common.progress import Progress
from likewise.evaluation.drawing import Design, draw, draw_gallery
from likewise.records.results import Hit

PICTURES, LATER = 450, 150
MOST_ROUNDS = 6
WISH, TAG = Design("striped", "red", "star"), "house brand"


def run_demo(collection: Collection, folder: Path, progress: Progress) -> str:
    """Draw, index, search, mark and name. Returns the story of it."""
    designs = draw_gallery(folder, range(PICTURES))
    collection.index(folder, progress=progress, writing=False)
    wanted = {path for path, design in designs.items() if _is_wanted(design)}
    story = [f"Drew and indexed {PICTURES} pictures. {len(wanted)} are striped stars.", ""]

    def tally(hits: list[Hit], of: set[Path]) -> str:
        right = sum(hit.path in of for hit in hits)
        return f"{right} of the {len(of)}, and {len(hits) - right} others"

    if reads_text := collection.status().reads_text:
        absent = collection.search("a submarine", record=False)
        verdict = "Nothing fits." if absent.nothing_fits else f"{absent.remaining}."
        story.append(f"A simulated user asks for a submarine. {verdict}")
        search = collection.search("a striped star", user="simulated")
    else:
        search = collection.search(like=draw(WISH, np.random.default_rng(0)), user="simulated")
    story.append("The user asks for striped stars, and marks what Likewise suggests:")
    for round_ in range(1, MOST_ROUNDS + 1):
        seen = search.suggest(10)
        yes = [hit for hit in seen if hit.path in wanted]
        search.mark(yes, [hit for hit in seen if hit not in yes])
        story.append(f"  Round {round_}: {len(search.entry.yes)} found; {search.remaining}.")
        if search.entry.yes and search.remaining.high <= 2:
            break
    story += [f"The matches hold {tally(search.matches(), wanted)}.", ""]

    tag = search.save(TAG)
    designs = draw_gallery(folder, range(PICTURES, PICTURES + LATER))
    collection.index(folder, progress=progress, writing=False)
    later = {path for path, design in designs.items() if _is_wanted(design)}
    story.append(f"The user saves them as the tag {TAG!r}. Then {LATER} more pictures arrive.")
    story.append(f"Among those, the tag finds {tally(tag.new(), later)}.")
    if reads_text:
        everything = wanted | later
        hits = collection.search(TAG, k=len(everything), user="colleague", record=False).hits
        story.append(f"A colleague who types {TAG!r} gets {tally(hits, everything)}.")
    return "\n".join(story)


def _is_wanted(design: Design) -> bool:
    return (design.texture, design.shape) == (WISH.texture, WISH.shape)
