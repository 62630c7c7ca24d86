"""`hardwire report`: what a browser would find in the page."""

import json
import os
import subprocess
import unittest
from html.parser import HTMLParser

import numpy as np
import test_diversity
import test_values
from test_hardwire import MODEL, ProgramCase


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.attributes, self.texts = [], [], []
        self.feed(path.read_text(encoding="utf-8"))
        self.text = "|".join(self.texts)

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)
        self.attributes += attrs

    def handle_data(self, data):
        if data.strip():
            self.texts.append(data.strip())

    def values_of(self, suffix):
        return [value for name, value in self.attributes if name.endswith(suffix)]


def record(**members):
    return np.array(json.dumps(members).encode())


class Report(ProgramCase):
    def page(self, *models, data=None):
        out = self.folder / "report.html"
        self.run_program("report", *models, "--data", data or self.data, "--out", out)
        return Page(out)

    def test_figures_are_those_of_eval_and_info(self):
        page = self.page(MODEL)
        scores = self.figures("eval", MODEL, "--data", self.data)
        info = self.figures("info", MODEL)
        self.assertIn(f"Accuracy|{scores['accuracy']:.2%}", page.text)
        self.assertIn(f"LUTs, estimated|{info['estimated_luts']}|", page.text)
        for stage in info["stages"]:
            keys = ["name", "kind", "layer", "operands", "table_bits", "estimated_luts"]
            self.assertIn("|".join(str(stage[key]) for key in keys), page.text)
        for truth, counts in zip(scores["classes"], scores["confusion"], strict=True):
            for given, count in zip(info["classes"], counts, strict=True):
                hint = f"{truth['name']} as {given}: {count}"
                self.assertEqual(hint in page.values_of("title"), count > 0)
        self.assertIn("2 of 2 inputs reach an output", page.text)

    def test_names_stay_text_and_the_page_stands_alone(self):
        name = "</title><script>&amp; id='x"
        model = self.changed_model(
            name=np.array(name.encode()),
            class_names=np.array([b"wide", b"tall"]),
            column_names=np.array([b"<img src=x>", b"height"]),
            training=record(curves={"epoch": [1, 2], "loss": [2, 1]}, chosen_epoch=2),
        )
        data = self.put("<b>.csv", b'<img src=x>,height,shape\n3,1,wide\n0,2,tall\n1,1,"""><i>"\n')
        page = self.page(model, data=data)
        self.assertEqual(page.texts.count(name), 3)  # The title, the heading and the ROC plot.
        self.assertIn("Training loss", page.texts)
        self.assertFalse({"script", "img", "i", "link"} & set(page.tags))
        ids = page.values_of("id")
        self.assertEqual(len(ids), len(set(ids)))
        self.assertLessEqual(set(page.values_of("href")), {"#" + own for own in ids})

    def test_several_models_are_compared(self):
        page = self.page(MODEL, test_diversity.Diversity.ensemble(self))
        for text in ["Comparison", "Pareto front", "Ensemble diversity", "37.50%"]:
            self.assertIn(text, page.texts)

    def test_a_regression_gets_its_errors(self):
        self.random = np.random.default_rng(1)
        model, _ = test_values.Values.model_with_decoder(self, 1, target_names=np.array([b"mass"]))
        data = self.put("mass.csv", b"width,height,mass\n3,1,0.5\n0,2,0.25\n1,1,1\n")
        rmse = self.figures("eval", model, "--data", data)["rmse"]
        self.assertIn(f"RMSE|{rmse:#.4g}|", self.page(model, data=data).text)

    def test_an_autoencoder_is_scored_against_its_input(self):
        self.random = np.random.default_rng(1)
        model, _ = test_values.Values.model_with_decoder(self, 2, rebuilds_input=np.uint32(1))
        page = self.page(model)
        rmse = self.figures("eval", model, "--data", self.data)["rmse"]
        self.assertIn(f"RMSE|{rmse:#.4g}|", page.text)
        self.assertIn("All columns", page.texts)

    def test_a_model_without_a_class_gets_a_page(self):
        model = self.changed_model(decision=np.uint32(2**32 - 1), class_names=np.array([], "S1"))
        page = self.page(model)
        self.assertIn("Cost by stage", page.texts)
        self.assertIn("it is not scored", page.text)

    @unittest.skipUnless("HARDWIRE_TRAINER" in os.environ, "needs a trainer of four features")
    def test_training_rows_never_pass_for_test_rows(self):
        rows = np.random.default_rng(1).normal(size=(200, 4)).round(3)
        lines = ["a,b,c,d,label"] + [
            f"{a},{b},{c},{d},{(a > b) + 2 * (a < b < c)}" for a, b, c, d in rows
        ]
        data = self.put("rows.csv", "\n".join(lines).encode())
        apart, whole = self.folder / "apart.npz", self.folder / "whole.npz"
        for model, share in [(apart, "0.2"), (whole, "0")]:
            command = [os.environ["HARDWIRE_TRAINER"], "--data", data, "--out", model]
            subprocess.run([*command, "--test-share", share], capture_output=True, check=True)
        held_out = self.figures("eval", apart, "--data", data, "--held-out")
        page = self.page(apart, data=data)
        self.assertIn(f"Accuracy|{held_out['accuracy']:.2%}", page.text)
        self.assertIn("Entropy and correlations", page.texts)
        page = self.page(apart, whole, data=data)
        self.assertIn("Accuracy, with training rows", page.texts)
        self.assertIn("No rows of this file were held out by every model", page.text)
        part = self.put("part.csv", "\n".join(lines[:-5]).encode())
        out = self.folder / "refused.html"
        self.assert_refused("flatter", "report", apart, whole, "--data", part, "--out", out)

    def test_a_failure_leaves_the_old_page(self):
        out = self.put("old.html", b"old")
        unlabelled = self.put("unlabelled.csv", b"width,height\n3,1\n")
        self.assert_refused("no labels", "report", MODEL, "--data", unlabelled, "--out", out)
        self.assert_refused("overwritten", "report", MODEL, "--data", out, "--out", out)
        self.assertEqual(out.read_bytes(), b"old")


if __name__ == "__main__":
    unittest.main()
