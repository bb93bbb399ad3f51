"""Run the Dockerfile's steps outside a container: python .ci/image.py FOLDER

The Python that runs this stands for the base image's, and Likewise is installed in it. The folder
stands for the image's root. The image's command then has to serve a first request, on loopback.
"""

import json
import os
import shutil
import subprocess
import sys
import time
import urllib.error
import urllib.request
from pathlib import Path
from string import Template

source, root, steps = Path(__file__).parents[1], Path(sys.argv[1]), {}
env = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
env["NO_PROXY"] = env["no_proxy"] = f"127.0.0.1,{env.get('no_proxy', '')}"
for line in (source / "Dockerfile").read_text().splitlines():
    step, _, rest = line.partition(" ")
    steps[step] = rest
    if step == "ARG":
        name, path = rest.split("=")
        env[name] = f"{root}{path}"
    elif step == "ENV":
        env |= dict(pair.split("=") for pair in Template(rest).substitute(env).split())
    elif step == "WORKDIR":
        (folder := Path(f"{root}{rest}")).mkdir(parents=True)
    elif step == "COPY":
        *names, target = rest.split()
        for one in (source / name for name in names):
            (shutil.copytree if one.is_dir() else shutil.copy)(one, folder / target)
    elif step == "RUN":
        subprocess.run(rest, shell=True, check=True, cwd=folder, env=env)

likewise, arguments = json.loads(steps["ENTRYPOINT"]), json.loads(steps["CMD"])
add = [*likewise, "user", "add", "shop", "--service", "--encoder", "external"]
token = subprocess.check_output(add, env=env, text=True).strip()
on_loopback = "--host", "127.0.0.1", "--public-name", "localhost"
opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
with subprocess.Popen(
    [*likewise, *arguments, *on_loopback], env=env, stdout=subprocess.DEVNULL
) as server:
    try:
        for _ in range(300):
            try:
                opener.open("http://127.0.0.1:8765/api/v1/ready")
                break
            except urllib.error.URLError:
                time.sleep(0.4)
        subprocess.run(steps["HEALTHCHECK"].removeprefix("CMD "), shell=True, check=True, env=env)
        body = json.dumps({"items": [{"id": "sku/41", "vector": [1, 2]}]}).encode()
        headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
        put = urllib.request.Request(
            "http://127.0.0.1:8765/api/v1/images", body, headers, method="PUT"
        )
        assert json.load(opener.open(put))["added"] == 1
    finally:
        server.terminate()
print("The Dockerfile's steps give a server that answers.")
