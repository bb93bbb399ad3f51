"""Variety on broad requests: python -m benchmarks.variety REQUESTS COLLECTION

REQUESTS is a file as for `eval relevance`. COLLECTION holds its photos, each named by its number in
that file. A class is one of the file's narrower requests.
"""

import json
import sys
from pathlib import Path

import numpy as np

import likewise

FIRST = 12

if __name__ == "__main__":
    requests = json.loads(Path(sys.argv[1]).read_text())["requests"]
    classes = [{*one["yes"]} for one in requests if one["kind"] in ("class", "cousin", "thing")]
    rows = []
    with likewise.open(sys.argv[2], create=False) as c:
        for request in (one for one in requests if one["kind"] == "broad"):
            wanted, row = {*request["yes"]}, []
            theirs = [one for one in classes if one and one <= wanted]
            for varied in (False, True):
                hits = c.search(request["text"], k=FIRST, varied=varied, record=False).hits
                found = {int(hit.path.stem if hit.path else hit.id) for hit in hits}
                judged = found - {*request.get("unclear", ())}
                row += [
                    sum(bool(one & found) for one in theirs),
                    100 * len(judged & wanted) / len(judged),
                ]
            rows.append([*row, min(1.5 * row[0], len(theirs), FIRST)])
            print(f"{request['text']:24}", *(f"{value:5.0f}" for value in rows[-1]))
    before, precision, after, kept, target = np.mean(rows, 0)
    print(f"Classes: {before:.1f} to {after:.1f}. The target is {target:.1f}")
    print(f"Precision: {precision:.0f} to {kept:.0f}")
