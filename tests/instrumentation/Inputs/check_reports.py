"""Reads what reports.cu leaves in the working directory, and the page as Chromium builds it."""

import json
import re
import subprocess
from pathlib import Path

launches = json.loads(Path("r.json").read_text())["launches"]
assert [launch["number"] for launch in launches] == [0, 1, 2, 3, 4]
for launch in launches[:3]:
    tools = launch["tools"]
    assert (launch["grid"], launch["block"]) == ([4, 1, 1], [256, 1, 1])
    assert tools["memory-efficiency"]["sectors"] == 250
    assert tools["memory-efficiency"]["efficiency"] == 1
    assert tools["kernel-time"]["seconds"] > 0 and tools["kernel-time"]["serial_blocks"] == 0
    assert tools["clock-cycles"]["warps"] == 32 and tools["clock-cycles"]["cycles"] > 0

spans = [e for e in json.loads(Path("t.json").read_text())["traceEvents"] if e["ph"] == "X"]
assert [span["cat"] for span in spans] == ["copy", *["kernel"] * 4, "copy", "copy", "kernel"]
assert spans[0]["name"] == "copy to the device" and spans[0]["args"]["bytes"] == "4000"
assert spans[1]["tid"] == spans[0]["tid"] != spans[2]["tid"]
assert all(a["ts"] + a["dur"] <= b["ts"] + 0.01 for a, b in zip(spans, spans[1:]))

browser = ["chromium", "--headless", "--no-sandbox", f"--user-data-dir={Path.cwd()}/profile"]
quiet = ["--disable-background-networking", "--disable-component-update", "--no-first-run"]
page = subprocess.run(
    [*browser, *quiet, "--dump-dom", Path("r.html").absolute().as_uri()],
    check=True,
    capture_output=True,
    text=True,
    timeout=120,
).stdout
assert "<title>Ocelot report</title>" in page and "<script" not in page
assert not re.search(r"<[^>]* (src|href)=", page)
assert "void scale&lt;float&gt;(float*, float, int)</summary>" in page
hottest = re.search(r'<tr>(.*)<td class="text" style="--heat:1.00">  if \(i &lt; n\)(.*)', page)
assert hottest and ">750</td>" in hottest[1] and "&lt;script&gt;document.title" in hottest[2]
assert re.search(r'--heat:1.00">375</td>.*ld\.global\.f32', page)
