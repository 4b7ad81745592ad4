"""Make a small simulated study of each template with a released readerlab, and read it to its end.

    git worktree add ../release 649cb43
    PYTHONPATH=../release/src python tests/stored/make.py tests/stored/0.1.0

Each zip holds the study, and beside it that release's export and report. This script uses the
insides of 0.1.0, so adapt it for a later release. Never make a release's studies a second time.
"""

import contextlib
import re
import sys
import tempfile
import zipfile
from pathlib import Path

import numpy as np

import readerlab
from readerlab import study

TWO, THREE = ["FBP", "Iterative"], ["FBP", "Hybrid", "Model"]
IMAGES = {  # conditions, and cases besides one for training
    "grading": (TWO, 6),
    "pairs": (THREE, 4),
    "roc": (TWO, 10),
    "aided": (["CT"], 10),
    "froc": (TWO, 8),
}
SMALLER = {
    "readers": '["R1", "R2", "R3"]',
    "size": "32",
    "levels": "[1, 2, 3.5, 9]",
    "signal_size": "8",
    "trials": "60",
    "trials_per_level": "12",
    "training": "2",
}


def add_tiny_images(template):
    rng, (conditions, n_cases) = np.random.default_rng(0), IMAGES[template]
    has_truth, shape = template not in {"grading", "pairs"}, (2, 12, 12)
    lists = {"cases": ["case,truth,set"], "lesions": ["case,x,y,slice,radius"]}
    lists["aid"] = ["case,x,y,slice,radius,score"]
    Path("scans").mkdir()
    for number in range(n_cases + 1):
        case, truth = f"sim{number:02}", number % 2 if has_truth else ""
        for condition in conditions:
            np.save(f"scans/{case}_{condition}.npy", rng.integers(0, 4, shape, np.uint8) * 60)
        lists["cases"].append(f"{case},{truth},{'test' if number else 'training'}")
        lists["lesions"] += [f"{case},{x},7,1,2" for x in (4, 9)[: number % 4]] * bool(truth)
        lists["aid"] += [f"{case},4,7,1,2,{50 + 4 * number}"] * bool(number % 3)
    study.import_images("study", "scans", case="{name1}", condition="{name2}")
    for name, rows in lists.items():
        if name == "cases" or (has_truth and name == "lesions") or name + "ed" == template:
            Path(f"study/{name}.csv").write_text("\n".join(rows) + "\n")


def read(but):
    from readerlab.api.study_support import opened
    from readerlab.server.rehearsal import read_everything

    with opened("study") as store:
        read_everything(store, len(but), lambda rows, title: rows, but)


def make(template, target):
    study.new("study", template=template, seed=1)
    text = (protocol := Path("study/protocol.toml")).read_text()
    for name, value in SMALLER.items():
        text = re.sub(rf"(?m)^{name} = [^#\n]*", f"{name} = {value} ", text)
    text = text.replace("# washout_days = 28", "washout_days = 0")
    protocol.write_text(text := text.replace('title = "', 'title = "Simulated: '))
    if template in IMAGES:
        add_tiny_images(template)
    study.check("study")
    if template == "afc":
        study.display("study", "example:display", name="Simulated display")
    read(but=["R3"])
    if template in {"roc", "staircase"}:
        protocol.write_text(text.replace("Look for", "Search for"))
        study.amend("study", reason="Clearer instructions")
    read(but=[])
    if template in {"grading", "froc"}:
        study.lock("study")
    readerlab.analyze("study").save("report.json")
    study.export("study", to="export")
    with zipfile.ZipFile(target, "x", zipfile.ZIP_DEFLATED, compresslevel=9) as archive:
        for path in sorted(Path().rglob("*")):
            if path.is_file() and path.parts[0] != "scans":
                archive.write(path)


if __name__ == "__main__":
    (folder := Path(sys.argv[1]).resolve()).mkdir(exist_ok=True)
    for template in (*IMAGES, "staircase", "afc"):
        with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
            make(template, folder / f"{template}.zip")
