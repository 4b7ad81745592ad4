"""Write the measured parts of docs/validation.md: python benchmarks/validation.py [NAME ...]

Each part is what one script here prints, and stands between two comments that name the script.
With no names all are run, which takes about an hour and a half on two cores.
"""

import re
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).parent
PAGE = HERE.parent / "docs" / "validation.md"


def write_part(name: str, output: str) -> None:
    before, start, rest = PAGE.read_text("utf-8").partition(f"<!-- {name} -->\n")
    _, end, after = rest.partition("<!-- end -->")
    PAGE.write_text(f"{before}{start}{output.strip()}\n{end}{after}", "utf-8")


if __name__ == "__main__":
    parts = [
        name for name in re.findall(r"<!-- (\w+) -->", PAGE.read_text("utf-8")) if name != "end"
    ]
    if unknown := set(sys.argv[1:]) - set(parts):
        sys.exit(f"There is no part {min(unknown)}. The parts are {', '.join(parts)}.")
    for part in sys.argv[1:] or parts:
        write_part(
            part, subprocess.check_output([sys.executable, HERE / f"{part}.py"], encoding="utf-8")
        )
        print(f"Written: {part}")
