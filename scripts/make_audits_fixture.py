"""Write tests/fixtures/format-5-audits.zip. Run it with the release that wrote format 5."""

import json
import shutil
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

import likewise
from tests.support import ROOT, clusters, ids

with tempfile.TemporaryDirectory() as place:
    with likewise.open(place, "external") as c:
        assert c.status().format == 5
        c.add_vectors(range(80), clusters(each=10)[0])
        job = c.labelling("kinds", {"a": ["0"], "b": ["1"]}, user="ana")
        whole, half = job.audit(12, seed=0), c.search(like="0", user="ben").save("zeros").audit(12)
        whole.label(dict.fromkeys(ids(whole.images), "a"))
        job.label({whole.images[0].id: "b"})
        c.audit(half.id, user="ben").mark(yes=half.images[:2], no=half.images[2:6])
        c.export_log(Path(place, "log.jsonl"))
        found = {one.id: c.audit(one.id).summary() for one in (whole, half)}
        Path(place, "expected.json").write_text(json.dumps(found))
    shutil.rmtree(Path(place, "cache"), ignore_errors=True)
    shutil.make_archive(str(ROOT / "tests/fixtures/format-5-audits"), "zip", place)
