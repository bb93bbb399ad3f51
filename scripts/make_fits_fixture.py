"""Write tests/fixtures/format-N-fits.zip: tags with every kind of evidence, and a labelling.

Run it once for a format that changes how a fit is stored.
"""

import shutil
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

import likewise
from likewise.store.migrations import FORMAT
from tests.support import ROOT, picture, save_photos, sign, xmp

with tempfile.TemporaryDirectory() as folder:
    photos, place = save_photos(Path(folder, "photos"), range(9)), Path(folder, "collection")
    sign("HARBOUR ROAD").save(photos / "sign.png")
    (photos / "1.png.xmp").write_bytes(xmp("Alvin at the mill"))
    with likewise.open(place) as c:
        c.index(photos)
        for words in ("Alvin with a green shape", "animals", '"harbour"', "a circle and a square"):
            c.search(words, without="blue").save(words.strip('"'))
        c.search(like=picture(30)).save("example")
        c.search("red").mark(yes=photos / "6.png")
        search = c.search("red", like=likewise.Part(photos / "0.png", (0.2, 0.2, 0.8, 0.8)))
        search.mark(yes=photos / "3.png", no=photos / "4.png")
        search.save("marked")
        job = c.labelling("colours", {"red": "a red shape", "blue": [photos / "2.png"]})
        job.label({photos / "1.png": None})
        job.counts()
    shutil.rmtree(place / "cache")
    shutil.make_archive(str(ROOT / f"tests/fixtures/format-{FORMAT}-fits"), "zip", place)
