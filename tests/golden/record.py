"""Record the golden results anew: all, or the cases whose names hold one of the given words.

cd tests && python -m golden.record [WORD ...]
"""

import sys
import time

from golden.cases import CASES, HERE, recorded_in, run
from golden.surface import COMMANDS, surface
from golden.transcript import read_recorded, settled, write_recorded


def record(words):
    def is_asked(name):
        return not words or any(word in name for word in words)

    for path in dict.fromkeys(map(recorded_in, CASES)):
        old = read_recorded(path)
        new = {name: old.get(name, []) for name in CASES if recorded_in(name) == path}
        for name in filter(is_asked, new):
            start, lines = time.perf_counter(), run(name)
            new[name] = settled(new[name], lines)
            if new[name] != old.get(name):
                print(f"{name}: {lines[1]}, {time.perf_counter() - start:.2f} s")
        write_recorded(path, new)
    if is_asked("surface"):
        write_recorded(HERE / "recorded" / "surface.txt", {c: surface(c) for c in COMMANDS})


if __name__ == "__main__":
    record(sys.argv[1:])
