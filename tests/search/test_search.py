"""The programs that hardwire_add_search makes, run as a user or a launcher runs them."""

import csv
import gzip
import json
import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path
from xml.etree import ElementTree

DIGITS = Path(__file__).resolve().parents[2] / "examples/data/digits.csv.gz"
MIXED, VALUES = os.environ["SEARCH_MIXED"], os.environ["SEARCH_VALUES"]
ALONE = {k: v for k, v in os.environ.items() if not k.startswith(("SLURM_", "OMPI_", "PMI_"))}


def command(out, *more, program=MIXED, data=DIGITS):
    return [str(word) for word in (program, "--data", data, "--out", out, *more)]


def run(words, status=0, **variables):
    env = ALONE | {name: str(value) for name, value in variables.items()}
    done = subprocess.run(words, env=env, capture_output=True, text=True, timeout=120)
    assert done.returncode == status, done.stderr
    return done


def hardwire(*words):
    return json.loads(run([os.environ["HARDWIRE_PROGRAM"], *words, "--json"]).stdout)


def contents(folder):
    files = (f for f in folder.rglob("*") if f.is_file() and f.suffix != ".partial")
    return {str(f.relative_to(folder)): f.read_bytes() for f in files}


def array(index, first, last, count, step):
    values = {"ID": index, "MIN": first, "MAX": last, "COUNT": count, "STEP": step}
    return {f"SLURM_ARRAY_TASK_{name}": value for name, value in values.items()}


class Search(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.whole = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        cls.summary = json.loads(run(command(cls.whole, "--json")).stdout)
        cls.lines = gzip.decompress(DIGITS.read_bytes()).decode().splitlines(keepends=True)

    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.out = self.folder / "out"

    def file(self, name, lines):
        (self.folder / name).write_text("".join(lines))
        return self.folder / name

    def assert_same_as_one_process(self, reference=None):
        ours, theirs = contents(self.out), contents(reference or self.whole)
        self.assertEqual([name for name in ours | theirs if ours.get(name) != theirs.get(name)], [])

    def spread(self, launches):
        trained = 0
        for variables in launches:
            self.assertFalse((self.out / "summary.json").exists())
            trained += run(command(self.out), **variables).stderr.count(" trained\n")
        self.assertEqual(trained, 9)
        self.assert_same_as_one_process()

    def test_every_family_is_ranked_and_a_failed_job_sinks_none(self):
        ranking = self.summary["ranking"]
        self.assertEqual(len(ranking), 9)
        accuracies = [row["validation_accuracy"] for row in ranking]
        self.assertEqual(accuracies, sorted(accuracies, reverse=True))
        self.assertGreater(accuracies[0], 0.8)
        (failure,) = self.summary["failed"]
        self.assertEqual(failure["type"], "single<10, 100>")
        self.assertIn("batch", failure["reason"])
        parts = (self.summary[f"{part}_rows"] for part in ("training", "validation", "test"))
        self.assertEqual(sum(parts), 1797)

    def test_the_front_is_what_nothing_beats_at_the_models_own_costs(self):
        points = []
        for row in self.summary["ranking"]:
            info = hardwire("info", self.whole / row["model"])
            for cost in ("lut_bound", "table_bits", "latency"):
                self.assertEqual(row[cost], info[cost])
            points.append((row["lut_bound"], -row["validation_accuracy"]))
        front = {
            p
            for p in points
            if not any(q != p and max(q[0] - p[0], q[1] - p[1]) <= 0 for q in points)
        }
        with open(self.whole / "pareto.csv") as file:
            rows = list(csv.DictReader(file))
        written = [(int(r["lut_bound"]), -float(r["validation_accuracy"])) for r in rows]
        self.assertEqual(written, sorted(front))
        self.assertEqual([r["type"] for r in rows], [r["type"] for r in self.summary["pareto"]])
        self.assertIn(
            "LUT bound", "".join(ElementTree.parse(self.whole / "pareto.svg").getroot().itertext())
        )

    def test_uleen_complements_share_a_thermometer_and_make_one_type(self):
        uleen = self.summary["uleen"]
        shapes = [m["type"].removeprefix("bloom<")[:-1].split(", ") for m in uleen["complements"]]
        (thresholds,) = {shape[0] for shape in shapes}
        filters = ", ".join(
            f"hw::filter{{.inputs = {n}, .entries = 64, .hashes = 1}}" for _, n in shapes
        )
        thermometer = f"hw::thermometer<64, {thresholds}, hw::spacing::gaussian>"
        self.assertEqual(uleen["type"], f"hw::classifier<{thermometer}, hw::uleen<10, {filters}>>")
        first = self.summary["complements"][0]
        self.assertEqual(first["together"], self.summary["winner"]["validation_accuracy"])

    def test_test_rows_score_the_winner_and_choose_nothing(self):
        data = self.file("train.csv", self.lines[:-600])
        summaries = []
        for name, rows in (("a", self.lines[-600:-300]), ("b", self.lines[-300:])):
            test = self.file(f"{name}.csv", rows)
            out = self.folder / name
            summary = json.loads(run(command(out, "--test", test, "--json", data=data)).stdout)
            scored = hardwire("eval", out / "winner.npz", "--data", test)
            self.assertAlmostEqual(summary["winner"].pop("test_accuracy"), scored["accuracy"])
            summaries.append(summary)
        self.assertEqual(*summaries)
        self.assertNotIn("test_accuracy", json.dumps(summaries))

    def test_models_record_their_split(self):
        summary = json.loads(run(command(self.out, "--test-share", 0.2, "--json")).stdout)
        models = [self.out / "winner.npz", self.out / summary["ranking"][-1]["model"]]
        rest = ["--data", DIGITS, "--out", self.folder / "compared", "--no-synth"]
        found = hardwire("compare", *models, *rest)
        self.assertEqual([found["held_out"], found["samples"]], [True, summary["test_rows"]])
        self.assertEqual(found["models"][0]["accuracy"], summary["winner"]["test_accuracy"])
        unsplit = [os.environ["HARDWIRE_PROGRAM"], "compare", *[self.whole / "winner.npz"] * 2]
        self.assertIn("no test share", run([*unsplit, *rest], status=1).stderr)

    def test_two_ranks_under_mpirun(self):
        launcher = ["mpirun", "--allow-run-as-root", "--oversubscribe", "-n", "2"]
        log = run(launcher + command(self.out)).stderr
        for rank in (0, 1):
            self.assertIn(f"rank {rank}: 5 of 10 types", log)
        self.assert_same_as_one_process()

    def test_a_slurm_array_with_an_offset_and_a_step(self):
        self.spread(array(index, 3, 11, 3, 4) for index in (11, 3, 7))

    def test_launches_inside_an_array_of_listed_indices(self):
        self.spread(
            [
                array(2, 2, 5, 2, 1) | {"PMI_RANK": 0, "PMI_SIZE": 2},
                array(2, 2, 5, 2, 1) | {"PMI_RANK": 1, "PMI_SIZE": 2},
                array(5, 2, 5, 2, 1) | {"SLURM_PROCID": 0, "SLURM_STEP_NUM_TASKS": 2},
                array(5, 2, 5, 2, 1) | {"SLURM_PROCID": 1, "SLURM_STEP_NUM_TASKS": 2},
            ]
        )

    def test_a_batch_script_without_srun_does_every_job(self):
        self.spread([{"SLURM_PROCID": 0, "SLURM_NTASKS": 4}])

    def test_a_search_killed_within_a_job_resumes(self):
        words = command(self.out, "--epochs", 100, "--threads", 1)
        with subprocess.Popen(words, env=ALONE, stderr=subprocess.PIPE, text=True) as process:
            next(line for line in process.stderr if line.startswith("[2/"))
            while process.poll() is None and not any(self.out.glob("models/*.checkpoint")):
                pass
            process.kill()
        kept = len(list(self.out.glob("models/*.npz")))
        self.assertGreaterEqual(kept, 2)
        self.assertIn(f"{kept} trained before", run(words).stderr)
        run(command(self.folder / "unbroken", "--epochs", 100))
        self.assert_same_as_one_process(self.folder / "unbroken")

    def test_a_damaged_model_is_trained_again(self):
        shutil.copytree(self.whole, self.out)
        (self.out / self.summary["winner"]["model"]).write_bytes(b"PK")
        self.assertIn("8 trained before", run(command(self.out)).stderr)
        self.assert_same_as_one_process()

    def test_results_of_another_seed_recipe_or_data_are_not_reused(self):
        shutil.copytree(self.whole, self.out)
        part = ("--rank", 0, "--ranks", 10)
        self.assertIn("1 trained before", run(command(self.out, *part)).stderr)
        for words in (
            command(self.out, *part, "--seed", 2),
            command(self.out, *part, "--epochs", 1),
            command(self.out, *part, "--split-seed", 2),
            command(self.out, *part, "--balance", "oversample"),
            command(self.out, *part, "--validation", 0.1),
            command(self.out, *part, "--cull"),
            command(self.out, *part, data=self.file("less.csv", self.lines[:-1])),
        ):
            self.assertIn(" 0 trained before", run(words).stderr)

    def test_text_is_encoded_and_balanced_classes_rank_by_their_mean_recall(self):
        rows = [line.split(",") for line in self.lines]
        rows = [[*row[:20], f"ink{row[20]}", *row[21:]] for row in rows]
        names = [f"pixel{i}" for i in range(64)] + ["label\n"]
        data = self.file("a.csv", [",".join(row) for row in [names, *rows[:-300]]])
        test = self.file("b.csv", [",".join(row) for row in [names, *rows[-300:]]])
        words = command(self.out, "--test", test, "--balance", "oversample", "--json", data=data)
        summary = json.loads(run(words).stdout)
        figures = [row["validation_balanced_accuracy"] for row in summary["ranking"]]
        self.assertEqual((len(figures), figures), (9, sorted(figures, reverse=True)))
        self.assertEqual(summary["complements"][0]["together"], figures[0])
        predict = [os.environ["HARDWIRE_PROGRAM"], "predict", self.out / "winner.npz"]
        said = run([*predict, "--data", test]).stdout.split()
        hits = {}
        for answer, row in zip(said, rows[-300:], strict=True):
            hits.setdefault(row[-1].strip(), []).append(answer == row[-1].strip())
        recall = sum(sum(one) / len(one) for one in hits.values()) / 10
        self.assertAlmostEqual(summary["winner"]["test_balanced_accuracy"], recall)

    def test_a_budget_bounds_the_winner(self):
        shutil.copytree(self.whole, self.out)
        least = min(row["table_bits"] for row in self.summary["ranking"])
        words = command(self.out, "--json", "--cost", "table_bits", "--budget")
        self.assertEqual(
            json.loads(run([*words, str(least)]).stdout)["winner"]["table_bits"], least
        )
        self.assertIn(f"the least is {least}", run([*words, "1"], status=1).stderr)
        self.assertFalse((self.out / "winner.npz").exists())

    def test_regressors_are_ranked_by_their_error_and_need_no_gnuplot(self):
        data, test = self.file("a.csv", self.lines[:-300]), self.file("b.csv", self.lines[-300:])
        words = command(self.out, "--json", "--test", test, program=VALUES, data=data)
        summary = json.loads(run(words, PATH="").stdout)
        scored = hardwire("eval", self.out / "winner.npz", "--data", test)
        self.assertAlmostEqual(summary["winner"]["test_rmse"], scored["rmse"], places=5)
        errors = [row["validation_rmse"] for row in summary["ranking"]]
        self.assertEqual((len(errors), errors), (3, sorted(errors)))
        self.assertLess(errors[0], 2.87)  # That of the mean digit.
        self.assertFalse((self.out / "pareto.svg").exists())

    def test_refusals_name_their_cause(self):
        self.assertIn("evenly spaced", run(command(self.out), 1, **array(3, 1, 8, 3, 1)).stderr)
        self.assertIn("PMI_RANK", run(command(self.out), 1, PMI_RANK="x", PMI_SIZE=2).stderr)
        self.assertIn("below --ranks", run(command(self.out, "--rank", 2, "--ranks", 2), 2).stderr)
        data = self.file("ranking.csv", self.lines)
        self.assertIn("overwritten", run(command(self.folder, data=data), 1).stderr)
        self.assertFalse(self.out.exists())


if __name__ == "__main__":
    unittest.main()
