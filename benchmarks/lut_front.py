#!/usr/bin/env python3
"""Trains the models that are named after a LUT budget, and draws them over the published points."""

import argparse
import json
import statistics
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
MNIST = [f"mnist_lut_{luts}" for luts in (400, 1000, 2000)]
PLAIN = [f"{model}_plain" for model in MNIST]
MODELS = [*MNIST, "higgs_lut_1000", *PLAIN]

# LUTs and per cent on MNIST, from each method's paper.
PUBLISHED = {
    "DWN": [(692, 97.1), (1413, 97.9), (4082, 98.3)],
    "KANELE": [(3809, 96.3)],
    "NeuraLUT-Assemble": [(5070, 97.9)],
    "AmigoLUT": [(16081, 95.5)],
}


def figures(program: Path, *arguments: object) -> Any:
    command = [str(program), *map(str, arguments), "--json"]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        sys.exit(f"{' '.join(command)} failed:\n{result.stderr}")
    return json.loads(result.stdout)


def measure(model: str, options: argparse.Namespace) -> dict[str, Any]:
    """Yosys and the simulator take the seed whose core is largest."""
    is_mnist = model.startswith("mnist")
    data = options.data / ("mnist" if is_mnist else "higgs/higgs_sample.csv.gz")
    hardwire = options.bin / "hardwire"
    files = [options.out / f"{model}_{seed}.npz" for seed in range(1, options.seeds + 1)]
    accuracies = []
    start = time.monotonic()
    for seed, file in enumerate(files, 1):
        print(f"training {file.stem}", file=sys.stderr)
        arguments = ["--data", data, "--out", file, "--seed", seed, "--threads", 1]
        accuracies.append(100 * figures(options.bin / f"train_{model}", *arguments)["accuracy"])
    seconds = (time.monotonic() - start) / len(files)
    largest = max(files, key=lambda file: figures(hardwire, "info", file)["estimated_luts"])
    encoded = figures(hardwire, "info", largest, "--encoder-bits", 8 if is_mnist else 12)
    return {
        "model": model,
        "accuracy": statistics.mean(accuracies),
        "accuracies": accuracies,
        "luts": figures(hardwire, "synth", largest)["luts"],
        "estimated_with_encoder": encoded["estimated_luts"],
        "mismatches": figures(hardwire, "verify", largest, "--data", data, "--samples", 1000)[
            "mismatches"
        ],
        "seconds": seconds,
    }


def table(rows: list[dict[str, Any]]) -> str:
    lines = [
        "| Model | Accuracy, % | By seed | LUTs | With the encoder | Mismatches | Training, s |",
        "|---|--:|---|--:|--:|--:|--:|",
    ]
    for row in rows:
        seeds = ", ".join(f"{accuracy:.2f}" for accuracy in row["accuracies"])
        lines.append(
            f"| `{row['model']}` | {row['accuracy']:.2f} | {seeds} | {row['luts']:,} "
            f"| {row['estimated_with_encoder']:,} | {row['mismatches']} | {row['seconds']:.0f} |"
        )
    return "\n".join(lines) + "\n"


def draw(rows: list[dict[str, Any]], out: Path) -> None:
    series = {
        f"{title} (counted by Yosys)": [
            (row["luts"], row["accuracy"]) for row in rows if row["model"] in models
        ]
        for title, models in (("hardwire", MNIST), ("hardwire, no warps", PLAIN))
    }
    series |= {f"{name} (counted by Vivado)": points for name, points in PUBLISHED.items()}
    series = {title: points for title, points in series.items() if points}
    plots = ", ".join(f"'-' with linespoints lw 2 title '{title}'" for title in series)
    script = (
        "set terminal svg size 760,460 background 'white'; set output 'lut_front.svg'\n"
        "set logscale x; set grid; set key top right; set xrange [300:20000]; set yrange [95:100]\n"
        "set xtics (400, 1000, 2000, 5000, 10000)\n"
        f"set xlabel 'LUTs, without the encoder'; set ylabel 'MNIST test accuracy, %'\nplot {plots}\n"
    )
    for points in series.values():
        script += "".join(f"{luts} {accuracy}\n" for luts, accuracy in points) + "e\n"
    subprocess.run(["gnuplot"], input=script, text=True, cwd=out, check=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds mnist/ and higgs/")
    parser.add_argument("out", type=Path, help="for the models, lut_front.md, .json and .svg")
    parser.add_argument("--models", nargs="+", choices=MODELS, default=MODELS)
    parser.add_argument("--seeds", type=int, choices=range(1, 11), default=3)
    parser.add_argument("--jobs", type=int, default=2, help="models at a time")
    parser.add_argument("--bin", type=Path, help="built programs; by default they are built")
    options = parser.parse_args()
    if options.bin is None:
        options.bin = ROOT / "build/release/bin"
        targets = ["hardwire", *(f"train_{model}" for model in options.models)]
        for arguments in ([], ["--build"]):
            tail = ["--target", *targets] if arguments else []
            command = ["cmake", *arguments, "--preset", "release", *tail]
            subprocess.run(command, cwd=ROOT, stdout=sys.stderr, check=True)
    options.out.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor(options.jobs) as pool:
        rows = list(pool.map(lambda model: measure(model, options), options.models))
    (options.out / "lut_front.json").write_text(json.dumps(rows, indent=2) + "\n")
    (options.out / "lut_front.md").write_text(table(rows))
    draw(rows, options.out)
    print(table(rows), end="")


if __name__ == "__main__":
    main()
