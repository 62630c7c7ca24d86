"""The networks of the matrix, and how each is made, compiled and timed."""

import json
import shutil
from dataclasses import dataclass, field
from pathlib import Path

from matrix_tools import COMPILE, ROOT, SHARED, Bench, Record, cached, cost, digest, headers, run

HERE = ROOT / "benchmarks"
BATCHES = (1, 100, 10_000, 1_000_000)
JETS = "jsc/jsc_openml_1000.csv"
HIGGS = "higgs/higgs_sample.csv.gz"


@dataclass(frozen=True)
class Subject:
    family: str
    data: str = ""  # An example model's rows.
    top: str = ""  # A peer's top module,
    port: str = ""  # and its output.
    shape: Record = field(default_factory=dict)

    @property
    def in_targets(self) -> bool:
        return not self.shape and self.family != "tree"


def drawn(inputs: int, width: int, layers: list[int], address: int, bits: int, k: int) -> Subject:
    shape = {"inputs": inputs, "input_bits": width, "layers": layers}
    return Subject("random", shape=shape | {"address_bits": address, "bits": bits, "classes": k})


SUBJECTS = {
    "logicnets-jsc-s": Subject("peer", top="logicnet", port="M5"),
    "neuralut-jsc-2l": Subject("peer", top="neuralut", port="M2"),
    "polylut-jsc-m-lite": Subject("peer", top="polylut", port="M3"),
    "neuralut-mnist-small": Subject("peer", top="neuralut", port="M4"),
    "jsc_logicnet_s": Subject("LogicNets", JETS),
    "jsc_amigolut_neuralut_xs_4": Subject("NeuraLUT ensemble", JETS),
    "higgs_uleen": Subject("ULEEN", HIGGS),
    "mnist_lut_400": Subject("DWN", "mnist"),
    "jsc_kanele": Subject("KANELÉ", JETS),
    "jsc_assemble": Subject("Assemble", JETS),
    "jsc_ttn": Subject("tree", JETS),
    "address4_classes2": drawn(37, 3, [101, 53, 22], 4, 1, 2),
    "address7_classes100": drawn(61, 5, [131, 300], 7, 1, 100),
    "address11_classes7": drawn(23, 7, [29, 21], 11, 3, 7),
    "address16_classes3": drawn(13, 5, [9, 6], 16, 2, 3),
    "gates_6x8000": drawn(784, 1, [8000] * 6, 2, 1, 10),
}
# Its build had not ended after several minutes.
TOO_LARGE_TO_VERILATE = {"gates_6x8000"}


def train(bench: Bench, name: str, data: Path, out: Path, *options: object) -> Record:
    """One fit, where a small file would otherwise be cross-validated."""
    split = [] if data.is_dir() else ["--test-share", 0.2]
    return cost(bench.program(f"train_{name}"), "--data", data, "--out", out, *split, *options)


def make_model(bench: Bench, name: str, costs: Record) -> Path:
    subject, folder = SUBJECTS[name], bench.folder(name)
    model = folder / "model.npz"
    ready = [f / f"{name}.npz" for f in bench.models if (f / f"{name}.npz").exists()]
    if subject.shape:
        bench.job(do="draw", model=model, **subject.shape)
    elif subject.top:
        run("tar", "xzf", bench.peers / name / "verilog.tar.gz", "-C", folder)
        hardwire = bench.program("hardwire")
        costs["import"] = cost(hardwire, "import", folder / "verilog", "--out", model)
    elif ready:
        return ready[0]
    else:
        data, key = bench.data / subject.data, headers("model", "train")
        costs["train"] = cached(model, key, lambda: train(bench, name, data, model, "--threads", 1))
    return model


def bake(bench: Bench, model: Path, folder: Path) -> Record:
    header, source, library = folder / "exported.hpp", folder / "baked.cpp", folder / "baked.so"
    run(bench.program("hardwire"), "export", model, "--name", "subject", "--out", header)
    shutil.copyfile(HERE / "matrix/baked.cpp.in", source)
    key = digest([header, source, HERE / "matrix/answer.hpp"], headers("circuit", "cpu"))
    return cached(library, key, lambda: cost(*COMPILE, *SHARED, source, "-o", library))


def verilate(bench: Bench, name: str, model: Path) -> Record:
    subject, folder = SUBJECTS[name], bench.folder(name)
    verilog, objects = folder / "verilog", folder / "obj_dir"
    prefix = "V" + name.replace("-", "_")
    ports = {"input": "M0", "output": subject.port, "enable": ""}
    if not subject.top:
        # Verilator runs whole tables far quicker than the same logic as LUTs.
        run(bench.program("hardwire"), "emit", model, "--plain", "--top", "core", "--out", verilog)
        ports = {"input": "in_data", "output": "out_data", "enable": "model.in_valid = 1;"}

    def translate() -> Record:
        shutil.rmtree(objects, ignore_errors=True)
        options = ["--cc", "-O3", "--x-assign", "fast", "--prefix", prefix, "--Mdir", objects]
        first = cost("verilator", *options, "-y", verilog, verilog / f"{subject.top or 'core'}.v")
        flags = ["OPT_FAST=-O2 -march=native -fPIC -fvisibility=hidden", "VM_PARALLEL_BUILDS=0"]
        second = cost("make", "-C", objects, "-f", f"{prefix}.mk", archive.name, *flags)
        return {"cpu": first["cpu"] + second["cpu"]}

    archive, version = objects / f"{prefix}__ALL.a", run("verilator", "--version")[1]
    key = digest(verilog.glob("*.v"), version)
    spent = cached(archive, key, translate)

    include = Path(run("verilator", "--getenv", "VERILATOR_ROOT")[1].strip(), "include")
    command = [*COMPILE, *SHARED, f"-I{include}", f"-I{include}/vltstd", f"-I{objects}"]
    runtime, source, library = (
        bench.out / "verilated.o",
        folder / "clock.cpp",
        folder / "clock.so",
    )
    both = ["-include", include / "verilated_threads.cpp", include / "verilated.cpp"]
    cached(runtime, version, lambda: cost(*command, "-c", *both, "-o", runtime))
    text = (HERE / "matrix/verilated.cpp.in").read_text()
    for word, value in (ports | {"model": prefix}).items():
        text = text.replace(f"@{word}@", value)
    source.write_text(text)
    key = digest([source, HERE / "clock.hpp"], key)
    cached(library, key, lambda: cost(*command, source, archive, runtime, "-o", library))
    return spent


def compile_words(text: str, folder: Path) -> Record:
    """At -O1, which is difflogic's default, and which leaves the words 64 bits wide."""
    source, library = folder / "words.cpp", folder / "words.so"
    source.write_text(text)
    key = digest([source, HERE / "matrix/words.hpp"])
    return cached(library, key, lambda: cost(*COMPILE, "-O1", *SHARED, source, "-o", library))


def time_program(bench: Bench, model: Path, most_rows: int, rows: Record) -> Record:
    hardwire, times = bench.program("hardwire"), {}
    for batch in BATCHES:
        options = ["--batch", min(batch, most_rows), "--seconds", bench.seconds, "--json"]
        figures = json.loads(run(hardwire, "bench", model, *options)[1])
        times[f"program/codes/{batch}"] = figures["ns_per_sample"]
    for kind, path in rows.items():
        spent, answers = run(hardwire, "predict", model, f"--{kind}", path)
        times["program/file"] = 1e9 * spent["cpu"] / len(answers.splitlines())
    return times


def measure(bench: Bench, name: str) -> Record:
    subject, folder = SUBJECTS[name], bench.folder(name)
    costs: Record = {}
    model = make_model(bench, name, costs)
    plan = bench.job(do="gates", model=model)
    source = plan.pop("source")
    libraries = {}
    if "emit" not in bench.skip:
        costs["emit"] = cost(bench.program("hardwire"), "emit", model, "--out", folder / "rtl")
    if "verilator" not in bench.skip and name not in TOO_LARGE_TO_VERILATE:
        costs["verilator"] = verilate(bench, name, model)
        libraries["verilator"] = folder / "clock.so"
    if "words" not in bench.skip and source:
        costs["words"] = compile_words(source, folder)
        libraries["words"] = folder / "words.so"
    if "baked" not in bench.skip:
        costs["baked"] = bake(bench, model, folder)
        libraries["baked"] = folder / "baked.so"

    # From the pages that the linker wrote, one model ran at half the speed that its copies had.
    libraries = {
        kind: shutil.copyfile(path, path.with_suffix(".copy")) for kind, path in libraries.items()
    }

    rows: Record = {"hex": bench.peers / name / "inputs.hex"} if subject.top else {}
    if subject.data:
        rows = {"data": bench.data / subject.data}
    result = bench.job(do="time", model=model, **rows, **libraries)
    if "program" not in bench.skip:
        result["ns"] |= time_program(bench, model, result["most_codes"], rows)
    return result | plan | {"only_gates": bool(source), "costs": costs}
