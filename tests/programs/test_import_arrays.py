"""hardwire import of arrays, against numpy evaluations written from docs/importing.md."""

import itertools
import os
import re
import unittest
from pathlib import Path
from types import SimpleNamespace as Module

import numpy as np
from test_hardwire import ProgramCase

PAGE = Path(__file__).resolve().parents[2] / "docs/importing.md"
PEERS = os.environ.get("HARDWIRE_PEERS_DIR")
DATA = os.environ.get("HARDWIRE_DATA_DIR")
MAPS = {
    "sin_cos_half_pi": lambda x: [np.sin(np.pi * x / 2), np.cos(np.pi * x / 2)],
    "cos_sin_half_pi": lambda x: [np.cos(np.pi * x / 2), np.sin(np.pi * x / 2)],
    "sin_cos_pi": lambda x: [np.sin(np.pi * x), np.cos(np.pi * x)],
    "cos_sin_pi": lambda x: [np.cos(np.pi * x), np.sin(np.pi * x)],
    "powers": lambda x: [x**0, x, x**2],
    "unit_powers": lambda x: [x**d / np.sqrt(1 + x**2 + x**4) for d in range(3)],
}


def numbered(arrays, stem):
    return itertools.takewhile(lambda i: f"{stem}_{i}" in arrays, itertools.count())


def thermometer(arrays, x):
    x = x.astype(arrays["thresholds"].dtype)
    if "input_divisor" in arrays:
        x = x / x.dtype.type(arrays["input_divisor"])
    x = ((x - arrays.get("input_mean", 0)) / arrays.get("input_std", 1))[..., None]
    bits = x > arrays["thresholds"] if arrays["comparison"] == ">" else x >= arrays["thresholds"]
    if arrays["bit_order"] == "threshold_major":
        bits = bits.swapaxes(1, 2)
    return bits.reshape(len(x), -1)


def entries(arrays, i):
    tables = arrays[f"tables_{i}"]
    return tables >= 0 if arrays.get("entry_rule") == ">=0" else tables > 0


def uleen_scores(arrays, x):
    bits, scores = np.pad(thermometer(arrays, x), [(0, 0), (0, 256)]), arrays.get("bias", 0)
    for i in numbered(arrays, "tables"):
        hashes, tables = arrays[f"hash_values_{i}"], entries(arrays, i)
        tuples = bits[:, arrays[f"input_order_{i}"]].reshape(len(x), -1, 1, hashes.shape[1])
        addresses = np.bitwise_xor.reduce(tuples * hashes, axis=3)
        hits = tables[:, np.arange(tables.shape[1])[:, None], addresses].all(3).swapaxes(0, 1)
        scores = scores + (hits * arrays.get(f"mask_{i}", 1)).sum(2)
    return scores


def dwn_scores(arrays, x):
    bits = thermometer(arrays, x)
    for i in numbered(arrays, "wiring"):
        wiring = arrays[f"wiring_{i}"]
        weights = 1 << np.arange(wiring.shape[1])
        weights = weights[::-1] if arrays["address_order"] == "msb_first" else weights
        addresses = (bits[:, wiring] * (wiring >= 0)) @ weights
        bits = entries(arrays, i)[np.arange(len(wiring)), addresses]
    groups = np.split(bits, np.cumsum(arrays["group_sizes"])[:-1], axis=1)
    return np.stack([group.sum(1) for group in groups], axis=1)


def amplitudes(arrays, x, feature_map):
    x = (x - arrays["feature_min"]) / (arrays["feature_max"] - arrays["feature_min"])
    vectors = [np.stack(feature_map(c), 1) for c in x.T[arrays.get("feature_order", ...)]]
    for level in itertools.takewhile(lambda _: len(vectors) > 1, itertools.count()):
        pairs = enumerate(zip(vectors[::2], vectors[1::2], strict=False))
        joined = [np.einsum("abc,ra,rb->rc", arrays[f"node_{level}_{i}"], *p) for i, p in pairs]
        vectors = joined + vectors[2 * len(joined) :]
    return vectors[0]


def tensor(values):
    return Module(detach=lambda: Module(cpu=lambda: Module(numpy=lambda: values)))


class ArraysCase(ProgramCase):
    def setUp(self):
        super().setUp()
        self.draw = np.random.default_rng(1)
        self.x = self.draw.integers(-20, 20, (200, 5)) / 10
        self.source, self.model = self.folder / "arrays.npz", self.folder / "out.npz"

    def take(self, arrays):
        np.savez(self.source, **arrays)
        return self.figures("import", self.source, "--out", self.model)

    def refuse(self, message, arrays):
        np.savez(self.source, **{k: v for k, v in arrays.items() if v is not None})
        self.assert_refused(message, "import", self.source, "--out", self.model)
        self.assertFalse(self.model.exists())

    def scores_of(self, data):
        lines = self.run_program("predict", self.model, "--data", data, "--scores").stdout
        return np.loadtxt(lines.splitlines(), delimiter=",")

    def scores(self, x):
        header = ",".join(f"x{i}" for i in range(x.shape[1]))
        np.savetxt(self.data, x, "%.6g", ",", header=header, comments="")
        return self.scores_of(self.data)

    def assert_exact(self, arrays, evaluate, x=None):
        x = self.x if x is None else x
        expected = evaluate(arrays, x)
        checks = {"check_rows": x, "check_scores": expected, "check_classes": expected.argmax(1)}
        self.assertEqual(self.take(arrays | checks)["checked_rows"], len(x))
        np.testing.assert_array_equal(self.scores(x), expected)

    def assert_simulates(self):
        self.assertEqual(self.figures("verify", self.model, "--samples", "40")["mismatches"], 0)

    def signs(self, *shape):
        return self.draw.integers(-1, 3, shape).astype(np.float32) / 2

    def stated(self, comparison=">", bit_order="feature_major", dtype=np.float64):
        """Unsorted thresholds that values equal, or miss by one rounding."""
        steps = (self.draw.integers(-20, 20, (5, 4)) * 0.1).astype(dtype)
        steps[0] = [steps[0, 0], np.inf, steps[0, 0], -np.inf]
        return {"thresholds": steps, "comparison": comparison, "bit_order": bit_order}

    def uleen(self, classes=3, **conventions):
        arrays = self.stated(**conventions) | {"entry_rule": ">=0"}
        for i, (filters, inputs, hashes) in enumerate([(7, 3, 2), (5, 4, 1), (2, 13, 3)]):
            arrays[f"tables_{i}"] = self.signs(classes, filters, 16)
            arrays[f"hash_values_{i}"] = self.draw.integers(0, 16, (hashes, inputs))
            arrays[f"input_order_{i}"] = self.draw.permutation(filters * inputs)
            arrays[f"mask_{i}"] = self.draw.random((classes, filters)) < 0.7
        return arrays

    def dwn(self, address_order="lsb_first", **conventions):
        arrays = self.stated(**conventions) | {"entry_rule": ">0", "address_order": address_order}
        for i, (sources, count, pins) in enumerate([(20, 400, 7), (400, 100, 3)]):
            arrays[f"wiring_{i}"] = self.draw.integers(-1, sources, (count, pins))
            arrays[f"tables_{i}"] = self.signs(count, 1 << pins)
        arrays["wiring_1"][0] = -1
        return arrays | {"group_sizes": [70, 30, 0]}

    def tree(self, dimension=2, outputs=3):
        d = dimension
        shapes = {"0_0": (d, d, 3), "0_1": (d, d, 10), "1_0": (3, 10, 4), "2_0": (4, d, outputs)}
        nodes = {
            f"node_{name}": self.draw.normal(size=shape) * 10.0 ** self.draw.integers(-4, 5)
            for name, shape in shapes.items()
        }
        return nodes | {"feature_min": -2, "feature_max": np.arange(2, 7) / 2 + 1, "input_bits": 12}


class Weightless(ArraysCase):
    def test_every_convention_gives_the_source_s_scores(self):
        choices = [">", ">="], ["feature_major", "threshold_major"], [np.float32, np.float64]
        for i, (comparison, bit_order, dtype) in enumerate(itertools.product(*choices)):
            conventions = {"comparison": comparison, "bit_order": bit_order, "dtype": dtype}
            self.assert_exact(self.uleen(**conventions), uleen_scores)
            self.assert_exact(
                self.dwn(["lsb_first", "msb_first"][i % 2], **conventions), dwn_scores
            )

    def test_padded_filters_and_any_biases_simulate(self):
        self.assert_exact(self.uleen(18) | {"bias": np.arange(18.0) * 5 - 40}, uleen_scores)
        self.assert_simulates()

    def test_a_dwn_keeps_only_live_tables_and_simulates(self):
        arrays = self.dwn()
        self.assert_exact(arrays, dwn_scores)
        live = len(set(arrays["wiring_1"].flat) - {-1})
        self.assertEqual(self.figures("info", self.model)["tables"], live + 100)
        self.assert_simulates()

    def test_a_scale_is_exact_where_values_equal_thresholds(self):
        pixels = self.draw.integers(0, 40, (300, 5))
        for comparison, dtype in itertools.product([">", ">="], [np.float32, np.float64]):
            scale = {"input_divisor": 255, "input_mean": dtype(0.1307), "input_std": dtype(0.3081)}
            steps = (pixels[:4].T.astype(dtype) / dtype(255) - dtype(0.1307)) / dtype(0.3081)
            arrays = self.dwn(comparison=comparison) | scale
            self.assert_exact(arrays | {"thresholds": steps}, dwn_scores, pixels)
            self.assert_exact(arrays | {"thresholds": steps[0], "features": 5}, dwn_scores, pixels)

    def test_bthowen_is_threshold_major_and_prefers_pixel_thresholds(self):
        uleen = self.uleen(comparison=">=", bit_order="threshold_major")
        uleen = {k: v for k, v in uleen.items() if k[-2:] not in ["_1", "_2"] and k != "mask_0"}
        uleen["thresholds"] = self.draw.integers(0, 257, (5, 4))
        pixels = self.draw.choice(uleen["thresholds"].clip(0, 255).ravel(), (200, 5))
        self.take(
            {
                "thresholds": uleen["thresholds"].T.astype(np.float32) / 255,
                "pixel_thresholds": uleen["thresholds"].T.astype(np.int16),
                "tables": entries(uleen, 0),
                "hash_values": uleen["hash_values_0"].astype(">f4"),
                "input_order": uleen["input_order_0"].astype(np.uint16),
            }
        )
        np.testing.assert_array_equal(self.scores(pixels), uleen_scores(uleen, pixels))

    def test_names_match_columns_and_label_the_classes(self):
        arrays = self.uleen()
        names = {"class_names": ["g", "q", "é"], "column_names": list("abcde"), "label_name": "k"}
        self.take(arrays | names)
        labels = np.array(names["class_names"])[uleen_scores(arrays, self.x).argmax(1)]
        rows = [",".join([k, *map(str, row[::-1])]) for k, row in zip(labels, self.x, strict=True)]
        self.data.write_text("\n".join(["k,e,d,c,b,a", *rows]), encoding="utf-8")
        self.assertEqual(self.figures("eval", self.model, "--data", self.data)["accuracy"], 1)


class Trees(ArraysCase):
    def assert_close(self, arrays, f):
        unit = self.take(arrays | {"check_rows": self.x, "check_scores": f})["score_unit"]
        expected = f if arrays.get("decision") == "largest" else abs(f)
        np.testing.assert_allclose(self.scores(self.x) * unit, expected, atol=abs(f).max() / 200)

    def test_every_map_gives_the_amplitudes(self):
        for name, feature_map in MAPS.items():
            arrays = self.tree(len(feature_map(0.0))) | {"feature_order": [4, 0, 2, 1, 3]}
            arrays |= {"feature_map": name, "decision": "largest_square"}
            self.assert_close(arrays, amplitudes(arrays, self.x, feature_map))

    def test_tables_and_signed_outputs_simulate(self):
        arrays = self.tree() | {"decision": "largest"}
        del arrays["input_bits"]
        table = np.stack([np.full(1024, 7), np.linspace(-3, 9, 1024)], 1)
        arrays["feature_map"] = table * np.arange(1, 6)[:, None, None]
        self.assert_close(
            arrays, 120 * amplitudes(arrays, self.x, lambda x: [7 * x**0, 12 * x - 3])
        )
        self.assert_simulates()

    def test_one_output_is_set_against_its_cut(self):
        arrays = self.tree(outputs=1) | {"feature_map": "cos_sin_pi"}
        f = amplitudes(arrays, self.x, MAPS["cos_sin_pi"])[:, 0]
        cut = np.median(f**2)
        checks = {"check_rows": self.x, "check_scores": f, "check_classes": f**2 > cut}
        self.refuse("check_scores", arrays | checks | {"square_cut": cut, "feature_min": -3})
        self.assertLessEqual(
            self.take(arrays | checks | {"square_cut": cut})["check_mismatches"], 2
        )


class Snippets(ArraysCase):
    """The page's own Python, on stand-ins that hold parameters as each tool does."""

    def run_snippet(self, family, **names):
        first, *others = re.findall(r"```python\n(.*?)```", PAGE.read_text("utf-8"), re.DOTALL)
        (snippet,) = (s for s in others if f'"{family}.npz"' in s)
        exec(first + snippet.replace(f'"{family}.npz"', "out"), names | {"out": self.source})
        return self.figures("import", self.source, "--out", self.model)

    def test_uleen(self):
        arrays = self.uleen(comparison=">=")
        models = [
            Module(
                table=tensor(arrays[f"tables_{i}"]),
                bias=tensor(np.array([0, 2.1, 3.9])),
                filters_per_discriminator=arrays[f"tables_{i}"].shape[1],
                **{k: tensor(arrays[f"{k}_{i}"]) for k in ["mask", "hash_values", "input_order"]},
            )
            for i in range(3)
        ]
        self.run_snippet(
            "uleen", model=Module(models=models), thresholds=tensor(arrays["thresholds"])
        )
        np.testing.assert_array_equal(self.scores(self.x), uleen_scores(arrays, self.x) + [0, 3, 6])

    def test_dwn(self):
        arrays = self.dwn() | {"group_sizes": [34, 34, 32]}
        weights = self.draw.random((20, 2800))
        arrays["wiring_0"] = weights.argmax(0).reshape(400, 7)
        model = [
            Module(mapping=Module(weights=tensor(weights)), n=7, luts=tensor(arrays["tables_0"])),
            Module(mapping=tensor(arrays["wiring_1"]), n=3, luts=tensor(arrays["tables_1"])),
            Module(k=3),
        ]
        model[1].output_size = 100
        fitted = Module(thresholds=tensor(arrays["thresholds"]))
        self.run_snippet("dwn", model=model, thermometer=fitted, x=self.x)
        np.testing.assert_array_equal(self.scores(self.x), dwn_scores(arrays, self.x))

    def test_tree(self):
        x, root, pair = self.x[:, :4], self.signs(4, 4, 2), self.signs(2, 2, 2, 4)
        model = Module(n_layers=2, n_labels=2, normalized=True, norm=tensor(np.array(3.0)))
        model.indices = [Module(layer=k, layer_index=i) for k, i in [(0, 0), (1, 0), (1, 1)]]
        model.tensors = [tensor(v.astype(complex)) for v in [root, *pair]]
        unit = self.run_snippet("tree", model=model, low=-2, high=2, x=x)["score_unit"]
        nodes = {"node_0_0": pair[0], "node_0_1": pair[1], "node_1_0": 3 * root}
        f = abs(amplitudes(nodes | {"feature_min": -2, "feature_max": 2}, x, MAPS["cos_sin_pi"]))
        np.testing.assert_allclose(self.scores(x) * unit, f, atol=f.max() / 40)


class Refusals(ArraysCase):
    def test_a_wrong_array_is_named(self):
        uleen, dwn = self.uleen(), self.dwn()
        tree = self.tree() | {"feature_map": "sin_cos_pi", "decision": "largest"}
        tree["calibration_rows"] = self.x
        for arrays, name, values in [
            (uleen, "comparison", [None, "<", 1]),
            (uleen, "bit_order", [None]),
            (uleen, "thresholds", [np.full((5, 4), np.nan), np.zeros((5, 0)), np.zeros((1, 5000))]),
            (uleen, "hash_values_1", [None, [[16] * 4], [[0.5] * 4], [1, 2]]),
            (uleen, "input_order_0", [np.arange(20), np.arange(21) + 1, np.arange(21) - 1]),
            (uleen, "tables_1", [np.ones((3, 5, 12)), self.signs(3, 5, 16) > -1]),
            (uleen, "mask_0", [np.full((3, 7), 2)]),
            (uleen, "bias", [[0.5, 0, 0], [0, 0]]),
            (uleen, "biases", [[0, 0, 0]]),
            (uleen, "input_std", [0, [1, 2]]),
            (uleen, "class_names", [["a", "a", "b"], ["a"], np.array(["a", "b", 1], object)]),
            (uleen, "check_rows", [self.x]),
            (dwn, "address_order", [None]),
            (dwn, "wiring_1", [np.full((100, 3), 400), np.zeros((100, 64))]),
            (dwn, "tables_0", [np.ones((400, 64)), np.full((400, 128), np.nan)]),
            (dwn, "tables_3", [[1]]),
            (dwn, "group_sizes", [[50, 49], [100]]),
            (dwn | {"thresholds": [1, 2, 3, 4]}, "features", [None, 1 << 40]),
            (tree, "node_1_0", [np.ones((10, 3, 4)), np.ones((3, 10, 33))]),
            (tree, "feature_map", [None, "spin", np.ones((100, 2))]),
            (tree, "feature_max", [None, -3]),
            (tree, "decision", [None]),
            (tree, "calibration_rows", [None, self.x[:, :4]]),
        ]:
            for value in values:
                with self.subTest(name=name, value=value):
                    self.refuse(f'array "{name}"', arrays | {name: value})
        self.refuse("add entry_rule", dwn | {"entry_rule": None})
        self.refuse("no known layout", {"weights": [1]})

    def test_check_rows_catch_a_wrong_convention(self):
        arrays = self.dwn()
        scores = dwn_scores(arrays, self.x)
        arrays |= {"check_rows": self.x, "address_order": "msb_first"}
        self.refuse('"check_scores": row', arrays | {"check_scores": scores})
        self.refuse('"check_classes": row', arrays | {"check_classes": scores.argmin(1)})

    def test_pickles_and_verilog_s_options_are_refused(self):
        for name in ["model.pt", "model.pkl", "model.pickle.lzma"]:
            self.assert_refused("numpy.savez", "import", self.put(name, b""), "--out", self.model)
        self.assert_refused(
            "Verilog", "import", self.source, "--out", self.model, "--signed", status=2
        )

    def test_a_folder_s_source_is_not_overwritten(self):
        source = self.put("model.npz", b"")
        self.assert_refused("another file", "import", self.folder, "--out", source)


@unittest.skipUnless(PEERS and DATA, "HARDWIRE_PEERS_DIR or HARDWIRE_DATA_DIR is not set")
class Peers(ArraysCase):
    def assert_scores(self, name, data):
        folder = Path(PEERS) / f"bthowen-{name}"
        self.run_program("import", folder, "--out", self.model)
        expected = np.loadtxt(folder / "scores.csv", delimiter=",", skiprows=1)[:, :-2]
        np.testing.assert_array_equal(self.scores_of(data)[: len(expected)], expected)

    def test_mnist_models_give_every_score_and_their_accuracies(self):
        mnist = Path(DATA) / "mnist"
        for size, correct in [("small", 9338), ("medium", 9399), ("large", 9515)]:
            self.assert_scores(f"mnist-{size}", mnist)
            self.assertEqual(self.figures("eval", self.model, "--data", mnist)["correct"], correct)

    def test_iris_gives_every_score_and_simulates(self):
        lines = (Path(PEERS) / "bthowen-iris/inputs.csv").read_text().splitlines()
        self.data.write_text("\n".join(line.rpartition(",")[0] for line in lines))
        self.assert_scores("iris", self.data)
        self.assertEqual(self.figures("verify", self.model, "--data", self.data)["mismatches"], 0)


if __name__ == "__main__":
    unittest.main()
