import json
import os
import re
import subprocess
import sys

import numpy as np
import pytest
from typer.main import get_command

from likewise.cli import app, main, terminal
from likewise.cli.help import JOBS
from likewise.search.rounds.fitted import Round
from tests.support import ROOT, command, exported, picture


def test_the_main_job(run, photos, tmp_path):
    found = json.loads(run("search", "something", "red", "--in", photos, "--json", "-k", "5"))
    keys = ["id", "path", "score", "relevance", "box", "time", "caption", "keywords"]
    keys += ["place", "writing", "folded", "fields"]
    assert [list(hit) for hit in found["hits"]] == [keys] * 5
    assert {hit["path"] for hit in found["hits"][:3]} == {
        str(photos / f"{n}.png") for n in (0, 3, 6)
    }
    hits = found["hits"]
    rest = run(
        "mark", found["search"], "--yes", "1", "--yes", hits[1]["id"], "--no", hits[4]["path"]
    )
    run("mark", "last", "--no", "2-3")
    line = json.loads(run("log", "export"))
    assert (line["user"], line["yes"], len(line["no"])) == (
        "ana",
        [hits[0]["id"], hits[1]["id"]],
        3,
    )
    assert rest.splitlines()[1] in run("log", "show", found["search"])
    assert "too small" in run("learn")
    assert "made it active" in run("learn", "--method", "cpsl")
    assert "active" in run("model", "list")
    assert json.loads(run("status", "--json"))["model"] == 1
    assert "No model" in run("model", "use", "none")
    assert "9 unchanged" in run("index")
    assert "1 search and 5 marks" in run("log", "forget", "--user", "ana")
    assert json.loads(run("status", "--json"))["learn_due"]
    run("backup", tmp_path / "backup")
    assert "sound" in run("-c", tmp_path / "backup", "check")


def test_from_a_question_to_a_tag_and_its_files(run, toy, tmp_path):
    run("search", "--like", "3")
    offered = run("suggest", "-k", "4").split()
    marks = [word for i in offered for word in ("--yes" if int(i) % 8 == 3 else "--no", i)]
    state = json.loads(run("mark", "last", *marks, "--json"))
    assert state["remaining"]["low"] <= 39 - state["found"] <= state["remaining"]["high"]
    assert sorted(map(int, run("matches").split())) == list(range(3, 320, 8))
    assert "40 matches" in run("tag", "save", "lot 7")
    run("tag", "rename", "lot 7", "lot 8")
    run("mark", "lot 8", "--no", "11")
    assert [(tag["tag"], tag["new"]) for tag in json.loads(run("tag", "list", "--json"))] == [
        ("lot 8", 0)
    ]
    run("tag", "export", "--to", tmp_path / "all.txt")
    assert (tmp_path / "all.txt").read_text() == run("tag", "show", "lot 8")
    assert "11" not in run("search", "--like", "19", "--tag", "lot 8", "-k", "99").split()
    run("tag", "delete", "lot 8")
    assert "no tag" in run("tag", "show", "lot 8", status=1)


def test_each_user_marks_in_their_own_list(run, toy):
    mine = run("search", "--like", "3").split()
    search = toy.last_search("ana")
    theirs = run("mark", search, "--no", "#1", "--user", "ben").split()
    echo = command("mark", "last", "--yes", "#2", text=True).stderr
    assert theirs[1] != mine[1]
    assert (exported(toy)[0]["yes"], echo.splitlines()[0]) == ([mine[1]], f"Yes: {mine[1]}")
    assert re.search(r"1 found; at least \d+ more, and a few marks will settle how many", echo)


def test_nothing_fits_is_said_above_the_nearest_misses(photos):
    printed = command("search", "a submarine", "--in", photos, text=True)
    assert "Nothing fits" in printed.stderr
    assert len(printed.stdout.splitlines()) == 9


def test_filters_that_leave_nothing_say_so_and_a_piece_can_stay_words(run, photos):
    words = "search", "something red before 1990 in the photos folder", "--in", photos
    run("search", "something red", "--in", photos)
    count = len(run("matches").splitlines())
    filters = ["until 31 Dec 1989", "in the folder photos", "in photos"]
    found = json.loads(run(*words, "--json"))
    assert (found["hits"], found["filtered_out"]) == ([], {"filters": filters, "matches": count})
    notices = command(*words, text=True).stderr
    assert f"{'; '.join(filters)}. Without them, {count} images would match." in notices
    assert "--as-words 'before 1990'" in notices
    request = json.loads(run(*words, "--as-words", "before 1990", "--json"))["request"]
    assert (request["until"], request["folders"]) == (None, [str(photos)])


def test_the_border_continues_the_list_where_it_is_seen(run, album, photos, tmp_path, monkeypatch):
    monkeypatch.setattr(Round, "borderline", lambda one, k: one.hits(8).at(slice(-k, None)))
    words = "search", "--like", photos / "0.png", "-k", "2"
    border = [hit["id"] for hit in json.loads(run(*words, "--json"))["borderline"]]
    assert (len(border), len(run(*words).splitlines())) == (4, 2)
    assert "last list of 2" in run("mark", "last", "--yes", "#3", status=1)
    assert len(run(*words, "--sheet", tmp_path / "sheet.jpg").splitlines()) == 2
    assert album.resume(album.last_search("ana")).shown[2:] == border
    monkeypatch.setattr(terminal, "is_terminal", lambda: True)
    assert re.search(rf"^6 +\d+% +{border[3]}", run(*words), re.MULTILINE)
    run("mark", "last", "--yes", "3", "--no", "4,5")
    assert (album.searches(1)[0].yes, album.searches(1)[0].no) == (border[:1], border[1:3])


def test_an_id_wins_over_a_number(run, toy):
    first = run("search", "--like", "3").split()[0]
    run("mark", "last", "--yes", "1", "--no", "#1")
    assert [(line["yes"], line["no"]) for line in exported(toy)] == [(["1"], [first])]


def test_rerank_and_users(run, toy, tmp_path):
    (tmp_path / "list").write_bytes("gone\r\n1\r\n9\r\n17\r\n".encode("utf-16"))
    assert run("rerank", tmp_path / "list").split()[-1] == "gone"
    token = run("user", "add", "ben", "--admin").strip()
    assert (toy.users.with_token(token), run("user", "list").split()[2:]) == (
        ("ben", True),
        ["ben", "admin"],
    )
    run("user", "remove", "ben")
    assert toy.users.with_token(token) is None


@pytest.mark.skipif(sys.platform != "linux", reason="needs a pty, and any bytes in names")
def test_any_name_in_a_pipe_json_and_a_terminal(run, album, photos):
    picture(30).save(odd := photos / os.fsdecode(b"\xff\x1b[31m[red]\n.png"))
    album.index()
    search = "search", "--like", str(photos / "0.png")
    assert str(odd) in run(*search, "-0").split("\0")
    assert str(odd) in [hit["path"] for hit in json.loads(run(*search, "--json"))["hits"]]
    screen, terminal = os.openpty()
    subprocess.run(
        [sys.executable, "-m", "likewise", *search],
        stdout=terminal,
        env=os.environ | {"COLUMNS": "300"},
    )
    table = os.read(screen, 1 << 16)
    assert b"relevance" in table
    assert rb"\x1b[31m[red]\n.png" in table


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        ("status", 1, "There is no collection"),
        ("index nowhere", 1, "not a folder"),
        ("index . --encoder magic", 1, "Unknown encoder"),
        ("search", 2, "Give words"),
        ("search a -k -1", 2, "-k"),
        ("log forget", 2, "--user or --search"),
        ("model use first", 2, "Give a number"),
        ("rerank nothing.txt", 1, "Cannot read nothing.txt"),
        ("eval team nothing.npz", 1, "Cannot read nothing.npz"),
    ],
)
def test_mistakes_name_their_cause_and_make_nothing(run, tmp_path, arguments, status, cause):
    assert cause in run(*arguments.split(), status=status)
    assert not (tmp_path / "collection").exists()


def test_help_imports_nothing_heavy():
    imported = command("--help", env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    assert b"typer" in imported
    assert not any(name in imported for name in (b"numpy", b"sqlalchemy", b"PIL"))


def test_the_demo_does_the_job(run):
    story = run("demo", "--encoder", "dinov2")
    tallies = re.findall(r"(\d+) of the (\d+), and (\d+) others", story)
    assert len(tallies) == 2
    for right, wanted, others in np.array(tallies, int):
        assert 2 * right / (right + others + wanted) > 0.7


def test_the_commands_page_is_current():
    written = subprocess.check_output(
        [sys.executable, ROOT / "scripts/commands_page.py"], text=True
    )
    assert written == (ROOT / "docs/commands.md").read_text()


def test_a_number_with_a_hash_is_a_place_even_if_it_is_an_id(run, toy):
    toy.add_vectors(["#1"], -np.ones((1, 32)))
    first = run("search", "--like", "3").split()[0]
    run("mark", "last", "--no", "#1")
    assert exported(toy)[0]["no"] == [first] != ["#1"]


def test_before_the_first_yes_it_says_how_many_fit_in_all(toy, tmp_path, capfd):
    def notices(*arguments):
        with pytest.raises(SystemExit):
            main(["search", *map(str, arguments)])
        return capfd.readouterr().err.splitlines()[:-1]

    (tmp_path / "list").write_text("1\n2\n3\n")
    assert notices("--among", tmp_path / "list", "-k", 2) == ["3 images fit."]
    assert notices("--like", "3") == ["Some images probably fit. A few marks will settle how many."]
    (tmp_path / "list").write_text("11\n19\n27\n35\n4\n")
    [line] = notices("--like", "3", "--among", tmp_path / "list")
    assert re.fullmatch(r"About \d+ to \d+ images may fit\.", line)


def test_on_loopback_the_page_has_the_command_lines_user(run, toy, monkeypatch):
    served = []
    monkeypatch.setattr(
        "likewise.server.run", lambda _c, settings, *_, **__: served.append(settings)
    )
    run("serve")
    assert [settings.local_user for settings in served] == ["ana"]


def test_the_help_groups_every_command_and_cuts_no_sentence(run):
    commands = get_command(app).commands
    assert sorted(" ".join(JOBS.values()).split()) == sorted(commands)
    for path in [(), *((name,) for name, one in commands.items() if hasattr(one, "commands"))]:
        shown = " ".join(run(*path, "--help").replace("-\n", "-\0").split()).replace("\0 ", "")
        for one in (commands[path[0]].commands if path else commands).values():
            assert " ".join(one.help.partition("\n\n")[0].split()) in shown
