"""A simulated team teaches Likewise its own idea of "alike"."""

from pathlib import Path

import numpy as np

from likewise.collection import Collection
from likewise.evaluation.drawing import Design, draw_gallery
from likewise.evaluation.team import Habits, simulate
from likewise.progress import Progress

PICTURES = 450
SEARCHES = 90
TEST_QUERIES = 60
PAGE = 20


def run_demo(collection: Collection, folder: Path, progress: Progress) -> str:
    """Draw, index, search, mark and learn. Returns the story of it."""
    designs = draw_gallery(folder, PICTURES)
    collection.index(folder, progress=progress)
    images = collection.search(like=list(designs)[:1], k=PICTURES, record=False).hits
    design = {
        hit.id: designs[hit.path] for hit in sorted(images, key=lambda hit: hit.id) if hit.path
    }
    # The team sorts by texture, whereas an encoder is struck by shape and colour.
    wish = {id_: one.texture for id_, one in design.items()}
    tests, known = list(design)[:TEST_QUERIES], list(design)[TEST_QUERIES:]

    def first_pages() -> list[list[Design]]:
        searches = (collection.search(like=query, k=PAGE, record=False) for query in tests)
        return [[design[hit.id] for hit in search.hits if hit.id in design] for search in searches]

    def precisions(pages: list[list[Design]]) -> list[float]:
        return [
            float(np.mean([one.texture == wish[query] for one in page]))
            for query, page in zip(tests, pages, strict=True)
        ]

    before = first_pages()
    habits, rng = Habits(searches=SEARCHES), np.random.default_rng(0)
    simulate(collection, {id_: wish[id_] for id_ in known}, None, habits, rng, progress)
    report = collection.learn(progress=progress)
    after = first_pages()

    shown = int(np.argsort(precisions(before))[len(tests) // 2])
    query = design[tests[shown]]

    def line(one: Design) -> str:
        return f"{'yes' if one.texture == query.texture else 'no ':<4}{one!s:<30}"

    return "\n".join(
        [
            f"Drew and indexed {PICTURES} pictures that differ in shape, colour and texture.",
            f"A simulated team made {SEARCHES} searches, and got a tenth of its marks wrong.",
            "To this team, two pictures are alike when they have the same texture.",
            "",
            str(report),
            "",
            f"A typical first page for a new example, the {query}:",
            f"{'Before':<34}After",
            *(
                f"{line(a)}{line(b)}".rstrip()
                for a, b in zip(before[shown], after[shown], strict=False)
            ),
            "",
            f"Precision of the first page, over {len(tests)} examples that nobody had marked: "
            f"{np.mean(precisions(before)):.0%} before, {np.mean(precisions(after)):.0%} after.",
        ]
    )
