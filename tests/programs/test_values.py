"""The hardwire program on regressions and autoencoders, against numpy and scipy.

The circuit has two columns, each coded 0 to 3. Its outputs are their difference, its negative,
and 1 where that is positive.
"""

import io
import json
import unittest

import numpy as np
from scipy.optimize import linprog
from scipy.spatial.distance import cdist
from test_hardwire import ProgramCase


def circuit_outputs(codes):
    gap = codes[:, 0] - codes[:, 1]
    return np.stack([gap, -gap, gap < 0], axis=1)


def transport_cost(a, b, positions):
    eye, ones = np.eye(len(a)), np.ones(len(a))
    sums = np.vstack([np.kron(eye, ones), np.kron(ones, eye)])
    shares = np.concatenate([a / a.sum(), b / b.sum()])
    return linprog(cdist(positions, positions).ravel(), A_eq=sums, b_eq=shares).fun


class Values(ProgramCase):
    def setUp(self):
        super().setUp()
        self.random = np.random.default_rng(1)

    def model_with_decoder(self, width, **changes):
        """Returns the file, and its decoder as a function of the input codes."""
        w0, b0, w1, b1 = (
            self.random.normal(size=shape).astype(np.float32) / 2
            for shape in [(5, 3), 5, (width, 5), width]
        )
        arrays = {
            "decision": np.uint32(2**32 - 1),
            "class_names": np.array([], "S1"),
            "decoder_activations": np.uint32([1, 2]),
            "decoder_weights_0": w0,
            "decoder_biases_0": b0,
            "decoder_weights_1": w1,
            "decoder_biases_1": b1,
            "rebuilds_input": np.uint32(0),
            "target_names": np.array([], "S1"),
            "target_positions": np.uint32([]),
        }

        def decode(codes):
            hidden = np.maximum(circuit_outputs(codes) @ w0.T + b0, 0)
            return 1 / (1 + np.exp(-(hidden @ w1.T + b1)))

        return self.changed_model(**{**arrays, **changes}), decode

    def table(self, name, rows, header=""):
        np.savetxt(self.folder / name, rows, "%.9g", ",", header=header, comments="")
        return self.folder / name

    def predicted(self, model, data):
        text = self.run_program("predict", model, "--data", data).stdout
        return text.split("\n")[0], np.loadtxt(io.StringIO(text), delimiter=",", skiprows=1)

    def test_a_regression_is_scored_as_numpy_and_scipy_score_it(self):
        model, decode = self.model_with_decoder(48)
        codes = self.random.integers(0, 4, (20, 2))
        truth = self.random.integers(0, 90, (20, 48)) * (self.random.random((20, 48)) < 0.4)
        positions = self.random.uniform(-9, 9, (48, 2)).astype(np.float32)
        data = self.table("data.csv", np.hstack([codes, truth]))
        cells = self.table("cells.csv", np.c_[np.arange(48), positions], "cell,x,y")
        scores = self.figures("eval", model, "--data", data, "--positions", cells)

        values = decode(codes)
        misses = values - truth
        distances = [transport_cost(a, b, positions) for a, b in zip(truth, values, strict=True)]
        expected = {
            "samples": 20,
            "rmse": np.sqrt(np.mean(misses**2)),
            "mae": np.mean(np.abs(misses)),
            "r2": 1 - np.sum(misses**2) / np.sum((truth - truth.mean(axis=0)) ** 2),
            "emd": np.mean(distances),
        }
        self.assertIsNone(scores.pop("includes_training_rows"))
        self.assertEqual(list(scores), list(expected))
        np.testing.assert_allclose(list(scores.values()), list(expected.values()), rtol=1e-6)
        self.assert_refused("no targets", "eval", model, "--data", self.table("bare.csv", codes))
        few = self.put("few.csv", b"cell,x,y\n0,1,1\n")
        self.assert_refused("48 values", "eval", model, "--data", data, "--positions", few)

    def test_target_names_stay_text_in_the_header(self):
        names = np.array([b"mass", b'a,"b"', b"=1+1", b"-1"])
        model, decode = self.model_with_decoder(4, target_names=names)
        codes = self.random.integers(0, 4, (5, 2))
        header, values = self.predicted(model, self.table("data.csv", codes))
        self.assertEqual(header, 'mass,"a,""b""",\'=1+1,-1')
        np.testing.assert_allclose(values, decode(codes), rtol=1e-5)

    def test_an_autoencoder_answers_in_the_units_of_each_row(self):
        steps = np.float32([0.25, 0.5, 1])
        model, decode = self.model_with_decoder(
            2, rebuilds_input=np.uint32(1), row_scaling=np.uint32(1), thresholds=np.tile(steps, 2)
        )
        rows = self.random.integers(1, 999, (5000, 2))
        units = 2 ** np.floor(np.log2(rows.sum(axis=1, keepdims=True)))
        codes = np.searchsorted(steps, rows / units, side="right")
        data = self.table("data.csv", rows)

        header, values = self.predicted(model, data)
        self.assertEqual(header, "width,height")
        np.testing.assert_allclose(values, decode(codes) * units, rtol=1e-5)
        mae = self.figures("eval", model, "--data", data)["mae"]
        self.assertAlmostEqual(mae, np.abs(values - rows).mean(), places=3)
        scores = self.run_program("predict", model, "--data", data, "--scores").stdout
        np.testing.assert_equal(
            np.loadtxt(io.StringIO(scores), delimiter=","), circuit_outputs(codes)
        )

        info = self.figures("info", model)
        self.assertEqual([info["task"], len(info["decoder"])], ["autoencoder", 2])
        self.assertEqual(self.figures("verify", model, "--data", data)["mismatches"], 0)
        self.run_program("emit", model, "--out", self.folder, "--top", "sensor")
        core = json.loads((self.folder / "core.json").read_text())
        self.assertEqual(core["row_scaling"], "power_of_two_sum")
        for words in ["2^-floor(log2 sum)", "There is no class"]:
            self.assertIn(words, (self.folder / "sensor.v").read_text())

    def test_a_decoder_that_does_not_fit_is_refused(self):
        for message, change in [
            ("type or shape", {"decoder_weights_1": np.zeros((3, 4), np.float32)}),
            ("count of weights", {"decoder_biases_1": np.zeros(4, np.float32)}),
            ("finite", {"decoder_biases_1": np.float32([0, np.nan, 0])}),
            ("activation", {"decoder_activations": np.uint32([1, 256])}),
            ("is missing", {"decoder_activations": np.uint32([1, 1, 1])}),
            ("one value a column", {"rebuilds_input": np.uint32(1)}),
            ("target name", {"target_names": np.array([b"one"])}),
            ("a place", {"target_positions": np.uint32([0, 1, 5])}),
            ("a place", {"target_positions": np.uint32([0, 1, 1])}),
            ("both a class", {"decision": np.uint32(0)}),
            ("scaling", {"row_scaling": np.uint32(256)}),
        ]:
            self.assert_refused(message, "info", self.model_with_decoder(3, **change)[0])


if __name__ == "__main__":
    unittest.main()
