"""Write tests/fixtures/format-3-team.zip: tags as a team left them, and what each then matched.

It was run once, with the release of format 3 on the path in place of today's code.
"""

import json
import shutil
import sys
import tempfile
from pathlib import Path

import numpy as np

import likewise
from likewise.store.migrations import FORMAT

if FORMAT != 3:
    sys.exit("This needs the release that wrote format 3.")
rng = np.random.default_rng(0)
vectors = (2 * rng.normal(size=(4, 768))[np.arange(96) % 4] + rng.normal(size=(96, 768))).round()
with tempfile.TemporaryDirectory() as folder:
    with likewise.open(folder) as c:
        c.add_vectors(range(96), vectors)
        barns = c.search(like="0", user="ana")
        barns.mark(yes=[4, 8, 12, 5], no=[1, 2, 3])
        barns.mark(no=5, user="ben")
        barns.mark(clear=12, user="ben")
        barns.save("barns")
        barns.save("sheds")
        c.search("barns", user="cat").mark(no=16)
        boats = c.search(like="1", user="ben", among=list(map(str, range(48))))
        boats.mark(yes=[5, 9, 13], no=[0, 2, 3])
        boats.save("boats")
        within = c.search(like="5", tag="boats", k=99, user="cat")
        expected = {name: sorted(hit.id for hit in tag.matches()) for name, tag in c.tags.items()}
        expected[within.id] = sorted(hit.id for hit in within.hits)
    Path(folder, "expected.json").write_text(json.dumps(expected))
    shutil.rmtree(Path(folder, "cache"), ignore_errors=True)
    fixtures = Path(__file__).parents[1] / "tests/fixtures"
    shutil.make_archive(str(fixtures / "format-3-team"), "zip", folder)
