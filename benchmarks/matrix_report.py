"""matrix.json as Markdown. A figure that was not measured is None, and so is all that needs it."""

from collections.abc import Iterable, Sequence
from statistics import geometric_mean

from matrix_costs import PYTORCH, THREADED
from matrix_subjects import BATCHES, SUBJECTS
from matrix_tools import Record

Figure = float | None
NOT_RUN = "–"
ENGINES = ("baked", "loaded")
DIFFLOGIC_NS = 1560  # Its public call on six layers of 8,000 gates, on one core of a Zen 3.


def over(a: Figure, b: Figure) -> Figure:
    return None if a is None or not b else a / b


def show(value: Figure | str, unit: str = "") -> str:
    if value is None or isinstance(value, str):
        return value or NOT_RUN
    return (f"{value:,.0f}" if value >= 99.95 else f"{value:#.3g}") + unit


def table(title: str, head: Sequence[str], rows: Iterable[Sequence[Figure | str]]) -> str:
    lines = [" | ".join(head), " | ".join(["---"] + ["--:"] * (len(head) - 1))]
    lines += [" | ".join(map(show, row)) for row in rows]
    return f"## {title}\n\n" + "".join(f"| {line} |\n" for line in lines)


class Figures:
    def __init__(self, matrix: Record) -> None:
        self.cores = matrix["cores"]
        self.all = {name: r.get("figures") for name, r in matrix["results"].items()}
        loads = [r["load"] for r in matrix["results"].values() if "load" in r]
        self.load: Figure = max(loads, default=None)
        self.subjects = [name for name in SUBJECTS if self.all.get(name)]

    def part(self, name: str) -> Record:
        return self.all.get(name) or {}

    def ns(self, name: str, cell: str) -> Figure:
        value: Figure = self.part(name).get("ns", {}).get(cell)
        return value

    def ratio(self, name: str, slow: str, quick: str) -> Figure:
        return over(self.ns(name, slow), self.ns(name, quick))

    def threads(self, name: str, engine: str) -> Figure:
        return self.ratio(name, f"{engine}/threads/1", f"{engine}/threads/{self.cores}")


def baseline_row(f: Figures, name: str) -> list[Figure | str]:
    words, gates = "words/codes/10000", f.part(name)["only_gates"]
    return [
        name,
        SUBJECTS[name].family,
        f.ns(name, "verilator"),
        f.ns(name, words) if gates else "none",
        *(f.ratio(name, "verilator", f"{e}/codes/{n}") for n in (10_000, 1) for e in ENGINES),
        f.ratio(name, words, "baked/codes/10000") if gates else "none",
    ]


def limit_row(f: Figures, name: str) -> list[Figure | str]:
    own, cycle = f.part(name), f.ns("limits", "cycle")
    times = [f.ns(name, f"{e}/codes/10000") for e in ENGINES]
    return [
        name,
        f"{own['gates']:,}",
        *(over(own["vector_operations"], over(t, cycle)) for t in times),
        *(over(own["inputs"], t) for t in (*times, f.ns(name, "memcpy/codes/10000"))),
        *(f.threads(name, e) for e in ENGINES),
    ]


def growth(f: Figures, kind: str) -> dict[str, Figure]:
    return {step: over(b[kind], a[kind]) for step, (a, b) in f.part("scaling").items()}


def training_gains(f: Figures) -> dict[str, Figure]:
    wall = f.part("training_threads")
    return {m: over(wall.get(f"{m}/1"), wall.get(f"{m}/2")) for m in THREADED}


def tables(f: Figures) -> Iterable[str]:
    head = ["Network", "Family", "Verilator, ns", "64-bit words, ns", "Baked / Verilator"]
    head += ["Loaded / Verilator", "Baked, 1 row", "Loaded, 1 row", "Baked / words"]
    yield table("Baselines, and speed over them", head, (baseline_row(f, n) for n in f.subjects))

    sizes = dict(zip(BATCHES, ("1", "100", "10k", "1M"), strict=True))
    packed = {f"{e}/packed/10000": f"{e.title()} packed 10k" for e in ENGINES}
    for source, engines, last in (
        ("codes", (*ENGINES, "program"), packed),
        ("floats", ENGINES, {"memcpy/floats/10000": "memcpy", "program/file": "Program, a file"}),
    ):
        cells = {f"{e}/{source}/{n}": f"{e.title()} {s}" for e in engines for n, s in sizes.items()}
        cells |= last
        yield table(
            f"From {source}, ns a row",
            ["Network", *cells.values(), "Rows in 1M"],
            (
                [n, *(f.ns(n, cell) for cell in cells), f"{f.part(n)['most_' + source]:,}"]
                for n in f.subjects
            ),
        )

    head = ["Network", "Gates", "Baked, ops a cycle", "Loaded, ops a cycle", "Baked, GB/s"]
    head += ["Loaded, GB/s", "memcpy, GB/s", *(f"{e.title()}, {f.cores} threads" for e in ENGINES)]
    peak = show(f.ratio("limits", "cycle", "vector_operation"))
    title = f"Limits: the core's peak is {peak} vector operations a cycle"
    yield table(title, head, (limit_row(f, n) for n in f.subjects))

    steps = ("train", "import", "emit", "baked", "words", "verilator")
    head = ["Network", "Training", "Importing", "Emitting", "Baking", "64-bit words", "Verilating"]
    costs = {n: f.part(n)["costs"] for n in f.subjects}
    rows = ([n, *(own.get(s, {}).get("cpu") for s in steps)] for n, own in costs.items())
    yield table("Building, CPU seconds", head, rows)

    tree = f.part("eigen")
    best = min((ns for name, ns in tree.items() if name.startswith("eigen")), default=None)
    yield table(
        "A tree of bond 8, ns a row",
        ["Engine", "Time", "Speed over Eigen float32"],
        [
            ["Eigen", best, over(best, best)],
            *([e.title(), tree.get(e), over(best, tree.get(e))] for e in ENGINES),
        ],
    )

    ours = f.part("training")
    yield table(
        "Training, rows a second",
        ["Shape", "hardwire", "PyTorch tool, on another machine", "Ratio"],
        ([m, ours.get(m), theirs, over(ours.get(m), theirs)] for m, theirs in PYTORCH.items()),
    )

    wall = f.part("training_threads")
    yield table(
        "Training, wall seconds",
        ["Model", "One thread", "Two", "Gain"],
        ([m, wall.get(f"{m}/1"), wall.get(f"{m}/2"), x] for m, x in training_gains(f).items()),
    )

    time, memory = growth(f, "cpu"), growth(f, "mb")
    yield table(
        "Ten times the size",
        ["Step", "CPU s", "At ten times", "Ratio", "MB", "At ten times", "Ratio"],
        (
            [step, a["cpu"], b["cpu"], time[step], a["mb"], b["mb"], memory[step]]
            for step, (a, b) in f.part("scaling").items()
        ),
    )


def target(
    claim: str, figures: dict[str, Figure], bound: float, how: str = "least", unit: str = "x"
) -> list[str]:
    """`how` is least or mean for a lower bound, and most for an upper one."""
    seen = {name: value for name, value in figures.items() if value is not None}
    if not seen:
        return [claim, NOT_RUN, "0", "not run"]
    sign = -1 if how == "most" else 1
    worst = min(seen, key=lambda name: sign * seen[name])
    value = geometric_mean(seen.values()) if how == "mean" else seen[worst]
    verdict = "met" if sign * value >= sign * bound else "missed"
    if len(seen) < len(figures) and (verdict == "met" or how == "mean"):
        verdict += " on those run"
    where = "" if how == "mean" or len(figures) == 1 else f" ({worst})"
    return [claim, show(value, unit) + where, f"{len(seen)} of {len(figures)}", verdict]


def targets(f: Figures) -> Iterable[list[str]]:
    names = [name for name, subject in SUBJECTS.items() if subject.in_targets]

    def ratios(slow: str, quick: str) -> dict[str, Figure]:
        return {name: f.ratio(name, slow, quick) for name in names}

    def two_threads(what: str, gains: dict[str, Figure]) -> list[str]:
        row = target(f"Two threads, {what}: 1.8x", gains, 1.8, "mean")
        is_busy = row[1] != NOT_RUN and (f.load or 0) > f.cores
        return [*row[:-1], "not judged: busy machine"] if is_busy else row

    for engine, mean in zip(ENGINES, (50, 30), strict=True):
        speeds = ratios("verilator", f"{engine}/codes/10000")
        yield target(f"{engine.title()}: {mean}x Verilator, geometric mean", speeds, mean, "mean")
        yield target(f"{engine.title()}: none under 4x Verilator", speeds, 4)
    words = ratios("words/codes/10000", "baked/codes/10000")
    words = {n: value for n, value in words.items() if f.part(n).get("only_gates", True)}
    yield target("Baked: 4x the 64-bit words, geometric mean", words, 4, "mean")
    gates = {"": over(DIFFLOGIC_NS, f.ns("gates_6x8000", "loaded/codes/10000"))}
    yield target("6 x 8,000 gates, loaded: 10x difflogic's 1,560 ns on another machine", gates, 10)
    for engine in ENGINES:
        alone = ratios("verilator", f"{engine}/codes/1")
        yield target(f"One row, {engine}: 2x Verilator, geometric mean", alone, 2, "mean")
        yield target(f"One row, {engine}: 2x Verilator on each", alone, 2)
        floats = f"{engine}/floats/10000"
        codes, copy = ratios(floats, f"{engine}/codes/10000"), ratios(floats, "memcpy/floats/10000")
        lesser = {n: min(filter(None, (codes[n], copy[n])), default=None) for n in names}
        yield target(f"Floats, {engine}: within 2x of codes or of memcpy", lesser, 2, "most")
        threads = {n: f.threads(n, engine) if f.cores == 2 else None for n in names}
        yield two_threads(engine, threads)
    yield two_threads("training", training_gains(f))
    training = {m: over(f.part("training").get(m), theirs) for m, theirs in PYTORCH.items()}
    yield target("Training: 40x PyTorch, geometric mean", training, 40, "mean")
    yield target("Training: none under 20x", training, 20)
    for kind, what in (("cpu", "time"), ("mb", "memory")):
        yield target(f"Ten times the size: at most 11x the {what}", growth(f, kind), 11, "most")
    headers = {name: spent["cpu"] for name, spent in f.part("include").items()}
    yield target("Including an engine's header: under 2 s", headers, 2, "most", " s")


def report(matrix: Record) -> str:
    f, results = Figures(matrix), matrix["results"]
    notes = [
        f"SIMD target {show(f.part('limits').get('simd'))}; {f.cores} cores, under a load average "
        f"of up to {show(f.load)}. {NOT_RUN} marks a cell that was not run."
    ]
    if missing := [name for name in SUBJECTS if name not in results]:
        notes.append(f"Not run: {', '.join(missing)}.")
    if failed := [name for name, result in results.items() if "failure" in result]:
        notes.append(f"Failed, as matrix.json explains: {', '.join(failed)}.")
    verdicts = table("Targets", ["Target", "Figure", "Measured", "Verdict"], targets(f))
    return "\n".join(["# Benchmark matrix\n", " ".join(notes) + "\n", *tables(f), verdicts])
