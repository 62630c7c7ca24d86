"""The parts of the matrix that are not about one network."""

import random
from collections.abc import Callable
from pathlib import Path

from matrix_subjects import JETS, bake, train
from matrix_tools import COMPILE, Bench, Record, cost

# Rows a second of the PyTorch tools, on one core of a Zen 3: their best figures.
PYTORCH = {
    "jsc_logicnet_s": 55_100,
    "mnist_logicnet_xs": 4_070,
    "neuralut_jsc_2l": 20_500,
    "polylut_jsc_m_lite": 5_730,
    "neuralut_mnist": 384,
    "mnist_uleen_s": 6_500,
}


def limits(bench: Bench) -> Record:
    return bench.job(do="limits")


def include(bench: Bench) -> Record:
    source = bench.folder("include") / "empty.cpp"
    source.touch()
    command = [*COMPILE, "-c", source, "-o", source.with_suffix(".o"), "-include"]
    return {name: cost(*command, f"hardwire/cpu/{name}") for name in ("baked.hpp", "loaded.hpp")}


def eigen(bench: Bench) -> Record:
    return {b["name"]: 1e9 * b["a_row"] for b in bench.google_benchmarks("bench_tree", ".")}


def training(bench: Bench) -> Record:
    runs = bench.google_benchmarks("bench_training", f"^training<({'|'.join(PYTORCH)})")
    return {m: b["items_per_second"] for m in PYTORCH for b in runs if f"<{m}" in b["name"]}


# Data and epochs for one model of each family: enough epochs to take five seconds or more.
THREADED = {
    "mnist_logicnet_xs": ("mnist", 100),
    "mnist_amigolut_neuralut_4": ("mnist", 2),
    "mnist_uleen_s": ("mnist", 60),
    "mnist_lut_400": ("mnist", 150),
    "higgs_kanele": ("higgs/higgs_sample.csv.gz", 1000),
    "higgs_ttn": ("higgs/higgs_sample.csv.gz", 100),
}


def training_threads(bench: Bench) -> Record:
    """Wall seconds of each whole program, by model/threads: reading, training and validation."""
    out = bench.folder("training_threads") / "model.npz"
    return {
        f"{name}/{threads}": train(
            bench, name, bench.data / data, out, "--threads", threads, "--epochs", epochs
        )["wall"]
        for name, (data, epochs) in THREADED.items()
        for threads in (1, 2)
    }


def write_jets(bench: Bench, rows: int, path: Path) -> None:
    """The jets again and again, with noise, so that no row repeats another."""
    header, *lines = (bench.data / JETS).read_text().splitlines()
    noise = random.Random(1)
    with path.open("w") as file:
        print(header, file=file)
        for row in range(rows):
            *cells, label = lines[row % len(lines)].split(",")
            moved = (f"{float(cell) * noise.uniform(0.9, 1.1):.6g}" for cell in cells)
            print(*moved, label, sep=",", file=file)


def write_verilog(neurons: int, folder: Path) -> None:
    """One layer of random tables of eight address bits, a module each, as LogicNets writes them."""
    draw = random.Random(1)
    top = [f"module top(input [63:0] M0, output [{2 * neurons - 1}:0] M1);"]
    for n in range(neurons):
        items = "".join(f"8'b{a:08b}: r = 2'b{draw.getrandbits(2):02b};\n" for a in range(256))
        (folder / f"n{n}.v").write_text(
            f"module n{n}(input [7:0] M0, output [1:0] M1);\nreg [1:0] r;\nassign M1 = r;\n"
            f"always @(M0) begin\ncase (M0)\n{items}endcase\nend\nendmodule\n"
        )
        wires = ", ".join(f"M0[{2 * f + 1}], M0[{2 * f}]" for f in draw.sample(range(32), 4))
        top.append(f"n{n} i{n}(.M0({{{wires}}}), .M1(M1[{2 * n + 1}:{2 * n}]));")
    (folder / "top.v").write_text("\n".join([*top, "endmodule\n"]))


def scaling(bench: Bench) -> Record:
    """Each step's cost at one size and at ten times that."""
    steps: dict[str, list[Record]] = {}

    def add(step: str, spent: Record) -> None:
        steps.setdefault(step, []).append(spent)

    hardwire, once = bench.program("hardwire"), ("--threads", 1, "--epochs", 5)
    for times in (1, 10):
        name, folder = f"scaled_{4 * times}", bench.folder(f"scaling/{times}")
        rows, model, weights = folder / "rows.csv", folder / "model.npz", folder / "weights.hpp"
        write_jets(bench, 10_000 * times, rows)
        add("training, rows", train(bench, "scaled_4", rows, model, *once))
        add("predicting, rows", cost(hardwire, "predict", model, "--data", rows))
        few = bench.out / "scaling/1/rows.csv"
        add("training, neurons", train(bench, name, few, model, *once, "--header", weights))
        add("emitting, neurons", cost(hardwire, "emit", model, "--out", folder / "rtl"))
        verilog = bench.folder(f"scaling/{times}/verilog")
        write_verilog(200 * times, verilog)
        imported = folder / "imported.npz"
        add("importing, neurons", cost(hardwire, "import", verilog, "--out", imported))
        if "frozen" not in bench.skip:
            source = folder / "freeze.cpp"
            source.write_text(
                '#include "matrix/scaled.hpp"\n#include "weights.hpp"\n'
                "#include <hardwire/model/freeze.hpp>\n"
                f"static_assert(hw::freeze<{name}, {name}_weights>.inputs > 0);\n"
            )
            add("freezing, neurons", cost(*COMPILE, "-fsyntax-only", source))
        if "baked" not in bench.skip:
            add("baking, neurons", bake(bench, model, folder))
    return steps


PARTS: dict[str, Callable[[Bench], Record]] = {
    part.__name__: part for part in (limits, include, eigen, training, training_threads, scaling)
}
