import io
import json
import os
import sys
from base64 import b64decode

import anyio
from mcp import Client, StdioServerParameters
from PIL import Image

from likewise.assistant import create_server, protocol
from tests.support import as_file, exported, ids, wait_for

MODEL = "model-labelled:assistant"


def test_an_assistant_does_the_whole_job_and_stays_within_its_bounds(album, photos, tmp_path):
    by_number = {int(image.paths[0].stem): image.id for image in album.sample(9)}
    reds = [by_number[n] for n in (0, 3, 6)]
    album.search(like=reds[0], user="ana").save("mine")
    album.labelling("colours", ["red"], user="ana")
    words = [
        "-m",
        "likewise",
        "mcp",
        "-c",
        str(tmp_path / "collection"),
        "--out",
        str(tmp_path / "out"),
    ]

    server = StdioServerParameters(command=sys.executable, args=words, env=dict(os.environ))

    async def work():
        async with Client(server) as client:

            async def call(tool, refused=False, **arguments):
                result = await client.call_tool(tool, arguments)
                assert result.is_error == refused, result.content
                return result.content[0].text if refused else json.loads(result.content[0].text)

            tools = (await client.list_tools()).tools
            assert [t.name for t in tools if t.annotations.read_only_hint] == ["contents", "sheet"]
            for tool in tools:
                hints = tool.annotations.destructive_hint, tool.annotations.open_world_hint
                assert (*hints, tool.input_schema["additionalProperties"]) == (False,) * 3
                assert "no argument 'oops'" in await call(tool.name, True, oops=1)
            assert await call("contents") == {
                "images": 9,
                "tags": ["mine"],
                "labellings": ["colours"],
                "folders": [str(photos)],
                "classes": {"colours": ["red"]},
                "not_listed": 0,
            }
            assert (await call("contents", containing="COL"))["tags"] == []
            assert "not among" in await call("search", True, like=reds, folder=str(tmp_path))
            found = await call("search", like=reds[:1], folder=str(photos))
            assert "Without them" in (await call("search", text="before 1990"))["filtered_out"]
            seen = await client.call_tool("sheet", {"images": [hit["id"] for hit in found["hits"]]})
            assert Image.open(io.BytesIO(b64decode(seen.content[1].data))).width > 1000
            await call("mark", search=found["search"], yes=reds[1:], no=[by_number[1]])
            await call("save_tag", search=found["search"], name="reds")
            drawn = (await call("audit", subject="reds"))["to_judge"]
            again = await call("audit", subject="reds")
            assert (again["to_judge"], again["question"]) == (drawn, "Is this “reds”?")
            yes, no = [i for i in drawn if i in reds], [i for i in drawn if i not in reds]
            assert (
                "model-labelled" in (await call("audit", subject="reds", yes=yes, no=no))["report"]
            )
            await call("label", labelling="colours", labels=dict.fromkeys(reds, "red"))
            await call("label", True, labelling="new", classes={"a": ""}, labels={reds[0]: "b"})
            first = await call("audit", subject="colours", size=1)
            more = await call("audit", subject=first["audit"], more=2)
            assert (more["classes"], len(more["to_judge"])) == (["red"], 3)
            await call("export", subject="reds", name="reds")
            await call("export", subject="colours", name="set", format="imagefolder")
            assert "has the id" in await call("search", True, like=[str(photos / "0.png")])
            assert "has the id" in await call("sheet", True, images=[str(photos / "0.png")])
            assert "already" in await call("save_tag", True, search=found["search"], name="mine")
            for name in ("../up", str(tmp_path / "up"), "reds"):
                await call("export", True, subject="reds", name=name)

    anyio.run(work)
    assert (list(album.labellings), len(album.audits())) == (["colours"], 2)
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == ["reds.csv", "set"]
    for table in ("reds.csv", "set/labels.csv"):
        assert (tmp_path / "out" / table).read_text().count(MODEL) == 3


def test_a_long_call_reports_progress(album, tmp_path, monkeypatch):
    monkeypatch.setattr(protocol, "PROGRESS_SECONDS", 0.001)
    album.labelling("colours", {"red": album.sample(1)})
    heard = []

    def report_until_heard(*step):
        protocol.report(*step)
        wait_for(lambda: any(message.startswith(step[0]) for _, message in heard))

    async def hear(progress, total, message):
        heard.append((progress, message))

    async def work():
        async with Client(create_server(album, "assistant", tmp_path)) as client:
            given = {"subject": "colours", "name": "set", "format": "imagefolder"}
            return await client.call_tool("export", given, progress_callback=hear)

    monkeypatch.setattr("likewise.assistant.tools.report", report_until_heard)
    assert not anyio.run(work).is_error
    assert [figure for figure, _ in heard] == list(range(1, len(heard) + 1))
    assert any(" of " in message for _, message in heard)


def test_a_models_marks_teach_nobody_else_until_a_person_accepts_them(toy):
    def what_others_get():
        asked = toy.search(like="0", record=False, user="ben"), toy.tags["zeros"].search("ben")
        return [(ids(one.hits), ids(one.matches())) for one in asked], toy._evidence()[0].searches

    (own := toy.search(like="0", user="ana")).mark(yes="8", no="16")
    tag, before = own.save("zeros"), what_others_get()
    ones = [str(n) for n in range(1, 160, 8)]
    for theirs in (tag.search(MODEL), toy.search(like=["0", "9"], user=MODEL)):
        theirs.mark(yes=[*ones[2:], "16"], no=["0", "8"])
    assert repr(what_others_get()) == repr(before)
    matches = ids(tag.search(MODEL).matches())
    assert ({"0", "8", "161"} <= {*matches}, "16" in matches) == (True, False)
    assert tag.search().disputed == {}
    assert tag.search("ana").accept() == len(ones) - 2
    assert {"0", "8", "161"} <= {*ids(tag.matches())}


def test_a_models_tag_takes_no_word_from_others_and_clears_no_mark(toy):
    toy.import_log(as_file([{"id": "old", "like": ["1"], "yes": ["9"]}]))
    toy.resume("old", user=MODEL).mark(clear="9")
    assert exported(toy)[0]["yes"] == ["9"]
    tag = toy.search(like="0", user=MODEL).save("zeros")
    assert [bool(toy._store.tags.meant_by("zeros", user)) for user in (MODEL, "ana")] == [
        True,
        False,
    ]
    tag.search("ana").accept()
    assert (toy.search("zeros", user="ben").tag.name, toy.tags["zeros"].maker) == ("zeros", "ana")
