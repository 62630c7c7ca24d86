"""`hardwire compare`, on hand-made models and on those of two trainers."""

import csv
import json
import os
import shutil
import subprocess
import unittest
from unittest import mock
from xml.etree import ElementTree

import numpy as np
from test_hardwire import MODEL
from test_metrics import MetricsCase


class CompareCase(MetricsCase):
    def compare(self, *models, data=None):
        return ["compare", *models, "--data", data or self.data, "--out", self.folder / "out"]


class HandMade(CompareCase):
    def test_figures_are_those_of_eval_and_info(self):
        models = [MODEL, self.with_cut(name=np.bytes_(b"cut"))]
        data = self.noisy_rows(2)[0]
        found = self.figures(*self.compare(*models, data=data), "--no-synth")
        self.assertEqual([found["samples"], found["held_out"]], [500, False])
        for model, row in zip(models, found["models"], strict=True):
            alone = self.figures("eval", model, "--data", data) | self.figures("info", model)
            for key in ("name", "accuracy", "roc_area", "table_bytes", "lut_bound", "latency"):
                self.assertEqual(row[key], alone[key])
            self.assertIsNone(row["luts"])
        table = (self.folder / "out/comparison.md").read_text()
        self.assertIn(f"| at most {found['models'][0]['lut_bound']} |", table)
        self.assertIn("was not checked", table)

    @unittest.skipUnless(shutil.which("yosys"), "needs Yosys")
    def test_a_model_is_synthesised_if_its_bound_is_small_enough(self):
        models = [MODEL, self.with_cut()]
        models.sort(key=lambda model: self.figures("info", model)["lut_bound"])
        limit = str(self.figures("info", models[0])["lut_bound"])
        small, large = self.figures(*self.compare(*models), "--synth-up-to", limit)["models"]
        self.assertTrue(0 < small["luts"] <= small["lut_bound"] and small["ffs"] > 0)
        self.assertIn("Yosys", small["tool"])
        self.assertIsNone(large["luts"])

    def test_names_stay_text(self):
        name = '=1+1,"a"|<b>`c`'
        models = [MODEL, self.with_cut(name=np.bytes_(name.encode()))]
        table = self.run_program(*self.compare(*models), "--no-synth", "--note", "@x").stdout
        self.assertIn(r'| =1+1,"a"\|\<b\>\`c\` |', table)
        with (self.folder / "out/comparison.csv").open(newline="") as file:
            row = list(csv.DictReader(file))[1]
        self.assertEqual([row["name"], row["note"]], ["'" + name, "'@x"])
        texts = ElementTree.parse(self.folder / "out/roc.svg").getroot().itertext()
        self.assertTrue(any(text.endswith(name) for text in texts))

    def test_refusals_name_their_cause_and_write_nothing(self):
        self.assert_refused("MODEL", *self.compare(MODEL), status=2)
        self.assert_refused("same classes", *self.compare(MODEL, self.three_classes()))
        bare = self.put("bare.csv", b"1,2\n")
        self.assert_refused("no labels", *self.compare(MODEL, MODEL, data=bare), "--no-synth")
        self.assert_refused("a folder", *self.compare(MODEL, MODEL)[:-1], bare, "--no-synth")
        (self.folder / "gnuplot").symlink_to(shutil.which("gnuplot"))
        with mock.patch.dict(os.environ, PATH=str(self.folder)):
            self.assert_refused("--no-synth", *self.compare(MODEL, MODEL))
        self.assertFalse((self.folder / "out").exists())


@unittest.skipUnless("HARDWIRE_TRAINERS" in os.environ, "needs the examples")
class Trained(CompareCase):
    def setUp(self):
        super().setUp()
        self.data = self.events("events.csv", 1)

    def events(self, name, seed):
        rows = np.random.default_rng(seed).normal(size=(600, 29))
        rows[:, 0] = rows[:, :4].sum(axis=1) > 0
        header = ",".join(["label", *(f"x{i}" for i in range(28))])
        np.savetxt(self.folder / name, rows, "%.4g", ",", header=header, comments="")
        return self.folder / name

    def train(self, index, *options):
        trainer = os.environ["HARDWIRE_TRAINERS"].split(os.pathsep)[index]
        out = self.folder / f"{index}.npz"
        command = [trainer, "--data", self.data, "--out", out, "--epochs", "20", "--json", *options]
        return out, json.loads(subprocess.run(command, capture_output=True, check=True).stdout)

    def test_models_are_scored_on_the_rows_that_they_held_out_in_any_order(self):
        models, runs = zip(
            self.train(0), self.train(1, "--false-positive-rate", "0.3"), strict=True
        )
        header, *lines = self.data.read_bytes().splitlines(keepends=True)
        for data in (self.data, self.put("reversed.csv", b"".join([header, *lines[::-1]]))):
            found = self.figures(*self.compare(*models, data=data), "--no-synth")
            self.assertEqual([found["samples"], found["held_out"]], [runs[0]["samples"], True])
            for row, run in zip(found["models"], runs, strict=True):
                self.assertEqual(row["accuracy"], run["accuracy"])
        # 56 + 48 + 42 filters of 16, 32 and 64 entries for two classes, and two biases.
        self.assertEqual(found["models"][0]["parameters"], 10_242)
        self.assertEqual(self.figures("verify", models[1])["mismatches"], 0)

    def test_training_rows_are_never_scored(self):
        first, other = self.train(0)[0], self.events("other.csv", 2)
        for message, second in [
            ("same test rows", lambda: self.train(1, "--split-seed", "2")),
            ("all of these rows", lambda: self.train(1, "--test", other)),
        ]:
            models = [first, second()[0]]
            self.assert_refused(message, *self.compare(*models), "--no-synth")
            found = self.figures(*self.compare(*models, data=other), "--no-synth")
            self.assertEqual([found["samples"], found["held_out"]], [600, False])

    def test_eval_says_when_it_scores_training_rows_and_can_leave_them_out(self):
        model, run = self.train(0)
        words = ["eval", model, "--data", self.data]
        self.assertIn("was trained on", self.run_program(*words).stderr)
        found = self.figures(*words)
        self.assertEqual([found["samples"], found["includes_training_rows"]], [600, True])
        found = self.figures(*words, "--held-out")
        self.assertEqual([found["samples"], found["accuracy"]], [run["samples"], run["accuracy"]])
        self.assertIs(found["includes_training_rows"], False)
        words[-1] = self.events("other.csv", 2)
        self.assertEqual(self.run_program(*words).stderr, "")
        self.assert_refused("its training file", *words, "--held-out")

    def test_a_changed_training_file_is_refused_and_chance_repeats_are_not(self):
        model = self.train(0)[0]
        lines = self.data.read_bytes().splitlines(keepends=True)
        new = self.events("other.csv", 2).read_bytes().splitlines(keepends=True)
        for rows in (lines[:-20], lines[:100], lines + new[1:]):
            words = self.compare(model, model, data=self.put("changed.csv", b"".join(rows)))
            self.assert_refused("was trained on", *words, "--no-synth")
        honest = self.put("honest.csv", b"".join(new + lines[1:30] * 20))
        found = self.figures(*self.compare(model, model, data=honest), "--no-synth")
        self.assertEqual(found["samples"], 1180)

    def test_a_cut_limits_false_alarms_of_the_class_that_is_named(self):
        text = self.data.read_text().replace("\n1,", "\nattack,").replace("\n0,", "\nnormal,")
        self.data.write_text(text)
        with self.assertRaises(subprocess.CalledProcessError) as refused:
            self.train(0, "--false-positive-rate", "0.1")
        self.assertIn(b"give --positive", refused.exception.stderr)
        model, run = self.train(0, "--false-positive-rate", "0.1", "--positive", "attack")
        self.assertEqual(run["positive_class"], "attack")
        words = ["eval", model, "--data", self.data]
        for more, name, other in [([], "attack", 1), (["--positive", "normal"], "normal", 0)]:
            found = self.figures(*words, *more)
            self.assertEqual(found["positive_class"], name)
            missed = 1 - found["classes"][other]["recall"]
            self.assertAlmostEqual(found["false_positive_rate"], missed)
        self.assertLess(self.figures(*words)["false_positive_rate"], 0.2)
        found = self.figures(*self.compare(model, model), "--no-synth")
        self.assertEqual(found["positive_class"], "attack")
        self.assertIn("Recall of class attack", (self.folder / "out/roc.svg").read_text())


if __name__ == "__main__":
    unittest.main()
