import numpy as np
import pytest

from likewise.evaluation.drawing import Design, draw
from tests.support import ids, picture


def test_the_sense_that_leads_comes_first(toy):
    rows, rng = np.arange(160), np.random.default_rng(0)
    engine = rows[np.argsort(rng.normal(size=160) - (rows % 8 == 5))]
    assert (engine[:20] % 8 == 5).mean() < 0.6
    assert {int(hit.id) % 8 for hit in toy.rerank(engine)[:20]} == {5}


@pytest.mark.parametrize("method", ["auto", "codebook"])
def test_nothing_is_dropped_and_the_unreadable_go_last(album, photos, tmp_path, caplog, method):
    picture(30).save(tmp_path / "outside.png")
    items = ["gone.jpg", tmp_path / "outside.png", *photos.iterdir(), photos / "0.png"]
    hits = album.rerank(items, method)
    assert (len(hits), ids(hits)[-1], hits[-1].relevance) == (12, "gone.jpg", 0)
    assert "'gone.jpg' goes last" in caplog.text


def test_the_codebook_pipeline_finds_a_texture(album, tmp_path):
    rng, textures = np.random.default_rng(0), ["dotted", "striped", "plain", "ringed"]
    order = np.argsort(rng.normal(size=60) - 1.5 * (np.arange(60) % 4 == 0))
    paths = [tmp_path / f"{textures[n % 4]}-{n}.png" for n in order]
    for path in paths:
        draw(Design(path.stem.split("-")[0], "black", "circle"), rng).save(path)
    found = [
        sum("dotted" in str(p) for p in top[:15])
        for top in (paths, ids(album.rerank(paths, "codebook")))
    ]
    assert found[0] < 13 < found[1]
