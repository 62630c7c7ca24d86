"""`hardwire eval` and `info` on classifiers, against numpy and scipy."""

import unittest
from xml.etree import ElementTree

import numpy as np
from scipy.stats import mannwhitneyu
from test_hardwire import MODEL, ProgramCase

CLASSES = np.array(["wide", "tall", "flat"])


def area(margins, is_positive):
    pairs = is_positive.sum() * (~is_positive).sum()
    return mannwhitneyu(margins[is_positive], margins[~is_positive]).statistic / pairs


def signed_words(*values):
    return np.int64(values).astype(np.uint64)


class MetricsCase(ProgramCase):
    def noisy_rows(self, classes):
        """Returns the file, its features and its labels."""
        random = np.random.default_rng(1)
        rows = random.integers(0, 4, (500, 2))
        guess = random.integers(0, classes, 500)
        labels = np.where(random.random(500) < 0.5, rows[:, 1] > rows[:, 0], guess)
        lines = [f"{w},{h},{name}\n" for (w, h), name in zip(rows, CLASSES[labels], strict=True)]
        return (
            self.put("noisy.csv", ("width,height,shape\n" + "".join(lines)).encode()),
            rows,
            labels,
        )

    def three_classes(self, **changes):
        """The scores are the width, the height and 3 less the height."""
        arrays = {
            "fields": np.uint32([[2, 0, 0, 0]] * 2 + [[2, 0, 1, 2]] * 3 + [[2, 0, 3, 0]]),
            "stages": np.uint32([[1, 0, 3], [2, 1, 1]]),
            "stage_names": np.array([b"scores", b"decision"]),
            "operands": np.uint32([0, 1, 1, 2, 3, 4]),
            "words": signed_words(0, 1, 0, 1, 3, -1),
            "outputs": np.uint32([2, 3, 4, 5]),
            "decision": np.uint32(5),
            "class_names": CLASSES.astype("S"),
        }
        return self.changed_model(**{**arrays, **changes})

    def with_cut(self, **changes):
        """The scores are the width and the height, and the class is tall from a lead of 2."""
        return self.changed_model(
            fields=np.uint32(
                [[2, 0, 0, 0]] * 2 + [[2, 0, 1, 2]] * 2 + [[3, 1, 2, 3], [1, 0, 1, 1]]
            ),
            stages=np.uint32([[1, 0, 2], [1, 1, 1], [3, 1, 1]]),
            stage_names=np.array([b"member0_layer0", b"score_difference", b"decision"]),
            operands=np.uint32([0, 1, 2, 3, 4]),
            words=signed_words(0, 1, 0, 1, 0, -1, 1, 2),
            outputs=np.uint32([2, 3, 5]),
            decision=np.uint32(5),
            **changes,
        )


class Metrics(MetricsCase):
    def test_three_classes_agree_with_numpy_and_scipy(self):
        data, rows, labels = self.noisy_rows(3)
        scores = np.column_stack([rows, 3 - rows[:, 1]])
        matrix = np.zeros((3, 3), int)
        np.add.at(matrix, (labels, scores.argmax(axis=1)), 1)
        precision, recall = matrix.diagonal() / matrix.sum(0), matrix.diagonal() / matrix.sum(1)
        margins = [scores[:, k] - np.delete(scores, k, axis=1).max(axis=1) for k in range(3)]
        expected = {
            "precision": precision,
            "recall": recall,
            "f1": 2 * precision * recall / (precision + recall),
            "roc_area": [area(margins[k], labels == k) for k in range(3)],
        }
        found = self.figures("eval", self.three_classes(), "--data", data)
        self.assertEqual(found["confusion"], matrix.tolist())
        means = {**found["macro"], "roc_area": found["roc_area"]}
        for key, values in expected.items():
            np.testing.assert_allclose([one[key] for one in found["classes"]], values)
            self.assertAlmostEqual(means[key], np.mean(values))

    def test_a_cut_moves_the_decision_along_the_same_curve(self):
        data, rows, labels = self.noisy_rows(2)
        lead = rows[:, 1] - rows[:, 0]
        for model, cut in [(MODEL, 1), (self.with_cut(), 2)]:
            found = self.figures("eval", model, "--data", data)
            self.assertEqual(found["positive_class"], "tall")
            self.assertAlmostEqual(found["roc_area"], area(lead, labels == 1))
            self.assertAlmostEqual(found["false_positive_rate"], np.mean(lead[labels == 0] >= cut))

    def test_other_commands_know_a_cut(self):
        model = self.with_cut()
        self.assertEqual(self.figures("info", model)["cut"], 2)
        self.assertEqual(self.figures("diversity", model, "--data", self.data)["members"], 1)
        self.run_program("emit", model, "--out", self.folder / "rtl")
        verilog = "".join(path.read_text() for path in self.folder.glob("rtl/*.v"))
        self.assertIn("the score of class 1\n", verilog)
        self.assertIn("less that of class 0 is at least 2.", verilog)
        self.assertNotIn("largest score", verilog)

    def test_undefined_figures_are_null_and_draw_no_plot(self):
        command = ["eval", MODEL, "--data", self.put("one.csv", b"3,1,wide\n")]
        found = self.figures(*command)
        self.assertIsNone(found["roc_area"])
        self.assertEqual(found["macro"], {"precision": 1, "recall": 1, "f1": 1})
        self.assertEqual(list(found["classes"][1].values()), ["tall", 0, None, None, None, None])
        self.assert_refused("needs rows", *command, "--roc", self.folder / "roc.svg")
        self.assertFalse((self.folder / "roc.svg").exists())

    def test_the_printed_matrix_has_a_row_for_an_unseen_class(self):
        lines = self.run_program("eval", MODEL, "--data", self.data).stdout.splitlines()
        cells = [" ".join(line.split()) for line in lines[-4:]]
        self.assertEqual(cells, ["wide tall", "wide 1 0", "tall 1 1", "dot 1 0"])

    def test_the_plot_names_each_class_with_its_area(self):
        plot = self.folder / "roc.svg"
        data = self.noisy_rows(3)[0]
        found = self.figures("eval", self.three_classes(), "--data", data, "--roc", plot)
        texts = list(ElementTree.parse(plot).getroot().itertext())
        for one in found["classes"]:
            self.assertIn(f"{one['roc_area']:.3f} {one['name']}", texts)

    def test_info_gives_the_size_before_and_after_conversion(self):
        info = self.figures("info", self.changed_model(training=np.bytes_(b'{"parameters": 9}')))
        self.assertEqual([info["parameters"], info["parameter_bytes"]], [9, 36])
        self.assertEqual(info["table_bytes"], -(-info["table_bits"] // 8))
        self.assertIsNone(self.figures("info", MODEL)["parameters"])


if __name__ == "__main__":
    unittest.main()
