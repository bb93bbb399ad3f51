"""Write tests/fixtures/format-N.zip, a small collection of today's format. Run it once for each."""

import shutil
import sys
import tempfile
from datetime import date
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

import likewise
from likewise.store.migrations import FORMAT
from tests.support import ROOT, as_file, clusters, log_of, picture, save_photos

with tempfile.TemporaryDirectory() as folder:
    photos, place = save_photos(Path(folder, "photos"), range(2)), Path(folder, "collection")
    with likewise.open(place, "classic") as c:
        c.index(photos)
        (photos / "1.png").unlink()
        c.index(photos)
        vectors, topic = clusters(topics=4, each=16, width=510)
        c.add_vectors(range(64), vectors.round())
        c.import_log(as_file(log_of(topic % 2, 20, mistakes=0)))
        print(c.learn())
        search = c.search(like=[photos / "0.png", picture(2)], user="ana")
        search.mark(yes="1", no="2")
        search.mark(clear="1")
        search.save("kept")
        search.remember_list()
        c.users.add("ana", admin=True)
        c.put("3", picture(3), {"brand": "Acme", "added": date(2024, 5, 31)})
        c.feedback("sale", shown=range(6), clicked=[4], user="v17", id="first")
    shutil.rmtree(place / "cache")
    shutil.make_archive(str(ROOT / f"tests/fixtures/format-{FORMAT}"), "zip", place)
