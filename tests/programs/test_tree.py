"""`hardwire tree`, on a tree that is trained on two telling columns and two of noise."""

import json
import os
import subprocess
import unittest
from xml.etree import ElementTree

import numpy as np
from test_hardwire import MODEL, ProgramCase


class Untrained(ProgramCase):
    def test_cost_has_the_published_multipliers_and_two_plots(self):
        found = self.figures("tree", "cost", "--features", "8,16", "--bonds", "8")
        self.assertEqual([row["multipliers"] for row in found["full_parallel"]], [496, 2016])
        self.assertEqual(found["partial_parallel"][1]["interval"], 64)
        self.run_program("tree", "cost", "--features", "16", "--out", self.folder)
        for name in ("multipliers.svg", "latency.svg"):
            ElementTree.parse(self.folder / name)

    def test_wrong_usage_and_other_families_are_refused(self):
        given = [MODEL, "--data", self.data]
        self.assert_refused("command", "tree", status=2)
        self.assert_refused("--bonds", "tree", "cost", "--bonds", "0", status=2)
        self.assert_refused("--bonds", "tree", "truncate", *given, "--out", "x.npz", status=2)
        self.assert_refused("not a trained tree", "tree", "rank", *given)


@unittest.skipUnless("HARDWIRE_TRAINER" in os.environ, "needs the examples")
class Trained(ProgramCase):
    def train(self, *options, header="id,a,b,c,d,label", seed=1):
        rows = np.random.default_rng(seed).uniform(size=(900, 6))
        rows[:, 0] = np.arange(900)
        rows[:, 5] = np.digitize(rows[:, 1] + rows[:, 2], [0.8, 1.2])
        self.model, self.data = self.folder / "tree.npz", self.folder / f"rows{seed}.csv"
        np.savetxt(self.data, rows, "%.4g", ",", header=header, comments="")
        command = [os.environ["HARDWIRE_TRAINER"], "--data", self.data, "--out", self.model]
        subprocess.run([*command, "--test-share", "0.2", *options], capture_output=True, check=True)
        return [self.model, "--data", self.data]

    def test_rank_drops_the_noise_and_draws_each_class(self):
        plots = self.folder / "plots"
        found = self.figures("tree", "rank", *self.train(), "--features", "2", "--out", plots)
        self.assertEqual([found["dropped"], found["drop"]], [["c", "d"], "c,d"])
        self.assertEqual(found["samples"], 720)
        self.assertEqual({row["name"] for row in found["features"][:2]}, {"a", "b"})
        for part in ("feature_map<2, 2, 6>", '.drop = "c,d"', ".test_share = 0.2F", ".arc = "):
            self.assertIn(part, found["type"])
        self.assertEqual(len([ElementTree.parse(plot) for plot in plots.iterdir()]), 5)

    def test_the_printed_type_takes_any_name_and_spares_kept_columns(self):
        given = self.train(header='id,a,b,"c,1",d\\,label')
        found = self.figures("tree", "rank", *given, "--features", "2")
        self.assertIn(r'.drop = "4,d\134"', found["type"])
        found = self.figures("tree", "rank", *self.train("--keep", "c"), "--features", "3")
        self.assertEqual(found["dropped"], ["d"])

    def test_text_columns_are_scored_in_the_model_s_own_categories(self):
        self.model, self.data = self.folder / "tree.npz", self.folder / "words.csv"
        rows = np.random.default_rng(1).uniform(size=(600, 6))
        lines = ["a,b,c,word,label"]
        for a, b, c, which, noise, _ in rows:
            word = int(which * 9)
            lines.append(f"{a:.4f},{b:.4f},{c:.4f},w{word},{0 if noise < 0.1 else word % 3}")
        self.data.write_text("\n".join(lines))
        command = [os.environ["HARDWIRE_TRAINER"], "--data", self.data, "--out", self.model]
        done = subprocess.run(
            [*command, "--test-share", "0.2", "--json"], capture_output=True, check=True
        )
        found = self.figures("eval", self.model, "--data", self.data, "--held-out")
        self.assertAlmostEqual(found["accuracy"], json.loads(done.stdout)["accuracy"])

    def test_a_truncated_model_is_whole_and_keeps_its_test_rows(self):
        given, small = self.train(), self.folder / "small.npz"
        options = ["--multipliers", "50", "--sweeps", "2", "--plot", self.folder / "bonds.svg"]
        found = self.figures("tree", "truncate", *given, "--out", small, *options)
        self.assertTrue(found["multipliers"] <= 50 < found["multipliers_before"])
        both = self.figures("compare", small, *given, "--no-synth", "--out", self.folder / "out")
        self.assertEqual([both["held_out"], both["samples"]], [True, 180])
        self.assertGreater(both["models"][0]["accuracy"], 0.85)
        self.assertLess(both["models"][0]["parameters"], both["models"][1]["parameters"])
        again = ["tree", "truncate", small, *given[1:], "--out", self.folder / "again.npz"]
        self.assertEqual(self.figures(*again, "--bonds", "9")["dropped_weight"], 0)

    def test_long_words_agree_with_float64_and_short_ones_do_not(self):
        found = self.figures("tree", "bits", *self.train(), "--plot", self.folder / "bits.svg")
        shortest, *_, longest = found["lengths"]
        self.assertTrue(shortest["agreement"] < 0.99 < longest["agreement"])
        self.assertAlmostEqual(longest["accuracy"], found["float_accuracy"], delta=0.01)
        ElementTree.parse(self.folder / "bits.svg")

    def test_other_rows_wrong_bonds_and_overwriting_are_refused(self):
        other = self.train(seed=2)[2]
        given, out = self.train(), self.folder / "out.npz"
        self.assert_refused("training file", "tree", "bits", self.model, "--data", other)
        truncate = ["tree", "truncate", *given, "--out"]
        self.assert_refused("a list of 1", *truncate, out, "--bonds", "2,2")
        self.assert_refused("even bonds of 1", *truncate, out, "--multipliers", "3")
        self.assert_refused("overwritten", *truncate, self.model, "--bonds", "2")
        self.assertFalse(out.exists())


if __name__ == "__main__":
    unittest.main()
