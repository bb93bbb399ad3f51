import numpy as np
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

import likewise
from likewise.store import schema
from tests.support import as_file, exported, ids

NAMES = st.sampled_from(["a", "A", "é/1", "'; --", "7", "%_"])
USERS = st.sampled_from(["ana", "ben"])


def test_the_store_matches_a_simple_model(place):
    class Machine(RuleBasedStateMachine):
        def __init__(self):
            super().__init__()
            self.c = likewise.open(place, "external")
            self.images, self.owners, self.marks = {}, {}, []

        def teardown(self):
            with self.c._store.database.write() as connection:
                for table in set(schema.metadata.sorted_tables) - {schema.state}:
                    connection.execute(table.delete())
                connection.execute(schema.state.update().values(rows=0))
            self.c.close()

        @rule(name=NAMES, number=st.integers(1, 3))
        def add(self, name, number):
            self.c.add_vectors([name], [[1, number]])
            self.images[name] = number

        @rule(user=USERS)
        def search(self, user):
            search = self.c.search(like=np.ones(2), user=user)
            assert sorted(ids(search.hits)) == sorted(self.images)
            self.owners[search.id] = user

        def last_words(self, search):
            """Each user's verdict on each image, the latest last. A clear takes back one's own."""
            last = {}
            for image, verdict, user in (mark[1:] for mark in self.marks if mark[0] == search):
                last.pop((user, image), None)
                if verdict != "clear":
                    last[user, image] = verdict
            return last

        def standing(self, search):
            return {image: verdict for (_, image), verdict in self.last_words(search).items()}

        @precondition(lambda self: self.owners and self.images)
        @rule(pick=st.integers(0, 99), verdict=st.sampled_from(["yes", "no", "clear"]), user=USERS)
        def mark(self, pick, verdict, user):
            search = list(self.owners)[pick % len(self.owners)]
            image = list(self.images)[pick % len(self.images)]
            self.c.resume(search).mark(**{verdict: [image]}, user=user)
            if verdict != "clear" or (user, image) in self.last_words(search):
                self.marks.append((search, image, verdict, user))

        @precondition(lambda self: "ben" in self.owners.values())
        @rule()
        def forget(self):
            self.c.forget(user="ben")
            self.marks = [mark for mark in self.marks if mark[3] != "ben"]
            shared = {mark[0] for mark in self.marks}
            kept = {s: user for s, user in self.owners.items() if user != "ben" or s in shared}
            self.owners = {s: None if user == "ben" else user for s, user in kept.items()}

        @rule()
        def reopen_and_import_the_export(self):
            self.c.close()
            self.c = likewise.open(place)
            assert self.c.import_log(as_file(exported(self.c))).marks == 0
            assert self.c.check() == []

        @invariant()
        def agrees(self):
            assert len(self.c) == len(self.images)
            stored = {
                line["id"]: (
                    line["user"],
                    {i: verdict for verdict in ("yes", "no") for i in line[verdict]},
                )
                for line in exported(self.c)
            }
            assert stored == {s: (user, self.standing(s)) for s, user in self.owners.items()}

    run_state_machine_as_test(Machine, settings=settings(max_examples=12, stateful_step_count=30))
