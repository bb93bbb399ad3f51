import json

import ir_measures
import numpy as np
import pytest

import likewise
from likewise import Collection, LikewiseError
from likewise.encoders import create
from likewise.evaluation.cpsl import set_aside
from likewise.evaluation.cpsl_draws import Draw
from likewise.evaluation.drawing import TEXTURES, Design, draw
from likewise.evaluation.engine_lists import real_lists, searched_lists
from likewise.evaluation.experiment import slug
from likewise.evaluation.gallery import Gallery
from likewise.evaluation.report import figure
from likewise.evaluation.results import DEFAULT
from likewise.learners import REGISTRY, Euclidean, KMeansCodebook
from tests.support import as_file, clusters, log_of


def figure_of_its_kind(plot, drawn={}):  # noqa: B006
    """Drawing is slow, so one plot of each kind stands for the others."""
    assert all(len(x) == len(y) > 0 for x, y in plot.lines.values())
    if (kind := (bool(plot.dots), plot.log_x)) not in drawn:
        drawn[kind] = figure(plot)
    return drawn[kind]


@pytest.fixture
def vectors(tmp_path):
    points, topic = clusters(topics=4, each=45, width=20, noise=1.5)
    np.savez(tmp_path / "v.npz", ids=[f"<{t}>/a {n}" for n, t in enumerate(topic)], vectors=points)
    return tmp_path / "v.npz"


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("LIKEWISE_CACHE", str(tmp_path / "cache"))
    rng = np.random.default_rng(0)
    for texture in TEXTURES[:3]:
        (tmp_path / "topics" / texture).mkdir(parents=True)
        for number in range(10):
            draw(Design(texture, "red", "star"), rng).save(
                tmp_path / f"topics/{texture}/{texture}{number}.png"
            )
    return tmp_path / "topics"


@pytest.fixture
def evaluate(run, tmp_path, monkeypatch):
    """Runs a protocol, and checks every figure against ir_measures on the TREC files."""
    monkeypatch.setattr("likewise.evaluation.report.figure", figure_of_its_kind)

    def evaluate(*arguments):
        run("eval", *arguments, "--out", out := tmp_path / "out")
        tables = json.loads((out / "results.json").read_text())["tables"]
        for title, systems in tables.items():
            assert DEFAULT in systems
            qrels = list(ir_measures.read_trec_qrels(str(out / slug(title) / "qrels.txt")))
            for system, cells in systems.items():
                ranking = ir_measures.read_trec_run(str(out / slug(title) / f"{slug(system)}.run"))
                theirs = ir_measures.calc_aggregate(
                    map(ir_measures.parse_measure, cells), qrels, ranking
                )
                ours = {name: cell["mean"] / 100 for name, cell in cells.items()}
                assert {str(name): value for name, value in theirs.items()} == pytest.approx(ours)
        report = (out / "report.html").read_text("utf-8")
        assert "data:image/svg" in report
        assert report.count("src=") == report.count("src='data:")
        assert next(out.glob("*/figures/*.pdf")).read_bytes().startswith(b"%PDF")
        assert "<0>" not in report
        return list(tables.values())

    return evaluate


def test_tables_hold_every_registered_learner(evaluate, vectors, monkeypatch):
    monkeypatch.setitem(REGISTRY, "newcomer", Euclidean)
    _, large = evaluate("cpsl", vectors, "--draws", "2", "--queries", "20")
    assert len(large) == 12
    assert large["newcomer"]["P@10"]["mean"] == large["Euclidean"]["P@10"]["mean"]
    assert large["RCA"]["P@10"]["mean"] > large["Mahalanobis"]["P@10"]["mean"]


def test_parameters(evaluate, vectors, monkeypatch):
    monkeypatch.setattr("likewise.evaluation.cpsl.SWEPT_QUERIES", 20)
    small, _ = evaluate("parameters", vectors, "--draws", "1")
    assert small["β₁ = 5"]["P@50"]["mean"] == small["As published"]["P@50"]["mean"]


def test_feedback(evaluate, vectors):
    first, last = evaluate("feedback", vectors, "--queries", "6", "--rounds", "4")
    assert all(last[system]["P@50"]["mean"] > first[system]["P@50"]["mean"] for system in last)


def test_team(evaluate, vectors):
    searched, _ = evaluate("team", vectors, "--searches", "40", "--method", "cpsl")
    assert searched[DEFAULT]["AP@1000"]["mean"] > searched["Cosine"]["AP@1000"]["mean"]


def test_everyday(run, tmp_path):
    points, topic = clusters(topics=16, each=45, width=64, noise=1.2)
    np.savez(tmp_path / "v.npz", ids=[f"{t}/{n}" for n, t in enumerate(topic)], vectors=points)
    run("eval", "everyday", tmp_path / "v.npz", "--draws", "1", "--out", tmp_path / "out")
    tables = json.loads((tmp_path / "out/results.json").read_text())["tables"]
    common = tables["Finding all with 30 marks"]["Common"]
    assert common["F1"]["mean"] > common["F1, down a cosine list"]["mean"]
    assert tables["Its relevance"]["Absent"]["Brier score"]["mean"] < 10


def test_toy(evaluate):
    tables = evaluate("toy")
    worst = {
        name: min(table[name]["P@10"]["mean"] for table in tables)
        for name in ("LDA", "BDA", "CPSL")
    }
    assert worst["CPSL"] > 90 > max(worst["LDA"], worst["BDA"])


def test_replay(evaluate, toy):
    toy.import_log(as_file(log_of(np.arange(320) % 4, 60)))
    [table] = evaluate("replay")
    assert table[DEFAULT]["AP@100"]["p"] < 0.01
    assert table[DEFAULT]["AP@100"]["mean"] > table["Likewise, no log"]["AP@100"]["mean"]


def test_codebooks_on_simulated_lists_and_a_real_run(evaluate, folder, tmp_path, monkeypatch):
    monkeypatch.setattr("likewise.evaluation.codebook.WORDS", 20)
    monkeypatch.setattr("likewise.evaluation.codebook.WEIGHTS", (0.05, 1))
    monkeypatch.setattr("likewise.evaluation.codebook.DIMENSIONS", (4,))
    [table] = evaluate("codebook", folder, "--queries", "2", "--encoder", "classic")
    assert {"Text order", "k-means", "ERCF", "Discriminative", "PCA basis of 4, soft"} < set(table)
    names = [f"{texture}{number}" for number in range(4) for texture in TEXTURES[:3]]
    (tmp_path / "run").write_text(
        "".join(f"q Q0 {name} {n} {-n} x\n" for n, name in enumerate(names))
    )
    (tmp_path / "qrels").write_text("q 0 plain0 1\nq 0 plain1 1\nq 0 dotted0 0\n")
    files = {"run": tmp_path / "run", "qrels": tmp_path / "qrels", "encoder": "classic"}
    methods = {"engine": "text order", "mine": KMeansCodebook(20), "theirs": "kmeans"}
    result = likewise.evaluate("codebook", folder, methods=methods, out=None, **files)
    found = {row["method"]: row["value"] for row in result.rows if row["measure"] == "AP@60"}
    assert (found["engine"], found["mine"]) == pytest.approx((75, found["theirs"]))


def test_judgements_of_another_shape_are_refused(tmp_path):
    (tmp_path / "run").write_text("q Q0 a 1 1 x\n")
    (tmp_path / "qrels").write_text('["a"]')
    with pytest.raises(LikewiseError, match=r"Line 1: .*JSON object"):
        real_lists(Gallery(["topic/a.jpg"]), tmp_path / "run", tmp_path / "qrels")


def test_a_gallery_is_not_searched_for_writing(folder, monkeypatch):
    monkeypatch.setitem(Collection.index.__kwdefaults__, "writing", True)
    monkeypatch.setattr("likewise.encoders.reader.Reader.read", None)
    assert Gallery.load(folder, "classic").vectors().shape == (30, 510)


def test_searched_lists_are_what_the_words_find():
    phrases = ["a horse", "a bus", "a beach"]
    noise = np.random.default_rng(0).normal(0, 0.01, (30, 768))
    vectors = create("siglip2").encode_text(phrases).repeat(10, 0) + noise
    names = [f"{phrase}/{number}" for phrase in phrases for number in range(10)]
    gallery = Gallery(names, default="siglip2", features={"siglip2": vectors.astype("f4")})
    found = searched_lists(gallery, 2, np.random.default_rng(0)).values()
    assert [sorted(rows[:10]) == sorted(wanted) for rows, wanted in found] == [True, True]


def test_tuning_and_logs_never_touch_the_test_queries(vectors):
    gallery, rng = Gallery.load(vectors), np.random.default_rng(0)
    tuning, testing = set_aside(gallery, rng)
    drawn = Draw(gallery, testing, 600, 500, rng)
    assert not np.isin(drawn.rows, tuning).any()
    assert not np.isin(drawn.queries, np.concatenate(drawn.groups)).any()
