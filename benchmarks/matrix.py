#!/usr/bin/env python3
"""Times every family beside its baselines, and writes OUT/matrix.json and OUT/matrix.md."""

import argparse
import json
import os
import sys
from pathlib import Path

from matrix_costs import PARTS
from matrix_report import report
from matrix_subjects import SUBJECTS, measure
from matrix_tools import Bench, Failure, Record, headers

STEPS = ("baked", "verilator", "words", "program", "emit", "frozen")


def folder(text: str) -> Path:
    if not Path(text).is_dir():
        raise argparse.ArgumentTypeError(f"{text} is not a folder")
    return Path(text).resolve()


def main() -> int:
    names = [*PARTS, *SUBJECTS]
    parser = argparse.ArgumentParser(description=__doc__, epilog=f"names: {', '.join(names)}")
    add = parser.add_argument
    add("data", type=folder, metavar="DATA_DIR")
    add("peers", type=folder, metavar="PEERS_DIR")
    add("out", type=Path, metavar="OUT")
    add("--only", nargs="*", choices=names, default=names, metavar="NAME", help="measure these")
    add("--skip", nargs="+", choices=STEPS, default=[], help="leave these steps out")
    add("--models", nargs="+", type=folder, default=[], help="folders of trained NAME.npz")
    add("--bin", nargs="+", type=folder, default=[], help="folders of built programs")
    add("--seconds", type=float, default=0.2, help="the least time for a cell")
    options = vars(parser.parse_args())
    chosen = options.pop("only")
    bench = Bench(**options | {"out": options["out"].resolve()})

    # An earlier run's cells stay, unless the library has changed since.
    saved = bench.folder(".") / "matrix.json"
    matrix: Record = {"library": headers("."), "cores": os.cpu_count(), "results": {}}
    if saved.exists() and json.loads(saved.read_text())["library"] == matrix["library"]:
        matrix = json.loads(saved.read_text())
    for name in chosen:
        print(name, file=sys.stderr)
        try:
            result = {"figures": PARTS[name](bench) if name in PARTS else measure(bench, name)}
            matrix["results"][name] = result | {"load": os.getloadavg()[0]}
        except Failure as failure:
            print(failure, file=sys.stderr)
            matrix["results"][name] = {"failure": str(failure)}
        saved.write_text(json.dumps(matrix, indent=1) + "\n")
    text = report(matrix)
    (bench.out / "matrix.md").write_text(text)
    print(text, end="")
    return int(any("failure" in matrix["results"][name] for name in chosen))


if __name__ == "__main__":
    sys.exit(main())
