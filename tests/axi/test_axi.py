"""The bus wrappers: in Icarus against cocotbext-axi, under lint, and their C header."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path
from xml.etree import ElementTree

from cocotb.runner import get_runner

import narrow_cases
import register_cases
import stream_cases

HERE = Path(__file__).resolve().parent
TABLES = ["tables", "padded_tables", "long_answers", "no_registers", "deep"]
NARROW = ["two_beats", "three_beats", "narrow_no_registers", "narrow_partial", "narrow_loadable"]
TREES = ["full", "partial"]
LOADABLE = ["full_loadable", "partial_loadable"]
# The narrowest ports and FIFO, under names that the wrapper uses inside.
SMALLEST = ["core", "word"]


class Buses(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.work = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        subprocess.run([os.environ["HARDWIRE_BUS_CORES"], cls.work], check=True)

    def output_of(self, *command):
        done = subprocess.run(command, cwd=self.work, capture_output=True, text=True, timeout=60)
        self.assertEqual((done.returncode, done.stderr), (0, ""), done.stdout)
        return done.stdout

    def sources(self, *tops):
        return [self.work / top / f"{top}{part}.v" for top in tops for part in ("", "_axi")]

    def register_map(self, folder):
        return json.loads(next((self.work / folder).glob("*_registers.json")).read_text())

    def layout(self, folder):
        return self.register_map(folder)["registers"]["layout"]["value"]

    def simulate(self, top, *modules):
        runner = get_runner("icarus")
        runner.build(
            sources=self.sources(top),
            hdl_toplevel=f"{top}_axi",
            build_dir=self.work / top,
            timescale=("1ns", "1ns"),
        )
        results = runner.test(
            test_module=[module.__name__ for module in modules],
            hdl_toplevel=f"{top}_axi",
            seed=1,
            extra_env={"COCOTB_LOG_LEVEL": "ERROR", "PYTHONDONTWRITEBYTECODE": "1"},
        )
        # The simulator exits with 0 whatever happens. A case that failed or was skipped has a child.
        passed = [c.get("name") for c in ElementTree.parse(results).iter("testcase") if not len(c)]
        cases = [name for module in modules for name in vars(module) if name.startswith("test_")]
        self.assertCountEqual(passed, cases)

    def test_table_networks(self):
        for top in TABLES:
            with self.subTest(top):
                self.simulate(top, stream_cases)

    def test_a_hundred_thousand_rows_pass_under_random_stalls(self):
        for top, width in ("tables", 16), ("two_beats", 8):
            options = [
                "-g2005",
                f"-DWRAPPER={top}_axi",
                f'-DFILES="{top}/{top}"',
                f"-DWIDTH={width}",
            ]
            self.output_of(
                "iverilog", *options, "-o", "long", HERE / "long_run.v", *self.sources(top)
            )
            self.assertEqual(self.output_of("vvp", "-n", "long"), "100000 rows, 0 errors\n")

    def test_rows_of_several_beats(self):
        for top in NARROW:
            with self.subTest(top):
                self.simulate(top, stream_cases, narrow_cases)

    def test_trees(self):
        for top in TREES:
            with self.subTest(top):
                self.simulate(top, stream_cases)

    def test_trees_with_registers(self):
        for top in LOADABLE:
            with self.subTest(top):
                self.simulate(top, stream_cases, register_cases)

    def test_all_wrappers_are_clean_in_one_design(self):
        files = self.sources(*TABLES, *NARROW, *TREES, *LOADABLE, *SMALLEST)
        self.output_of("verilator", "--lint-only", "-Wall", "-Wno-MULTITOP", *files)
        self.output_of("iverilog", "-g2005", "-Wall", "-o", "all", *files)

    def test_no_input_but_reset_reaches_an_output_within_a_cycle(self):
        for top in ["tables", "three_beats", "partial_loadable"]:
            script = (
                f"hierarchy -top {top}_axi; setattr -mod -unset keep_hierarchy; proc; flatten; "
                f"hierarchy -top {top}_axi; check -assert; "
                "select -assert-none i:* i:rst %d %co*:-$dff o:* %i; "
                "select -assert-any i:rst %co*:-$dff o:* %i"
            )
            self.output_of("yosys", "-q", "-p", script, *self.sources(top))

    def test_the_layout_changes_with_all_but_the_registers(self):
        self.assertEqual(self.layout("retrained"), self.layout("full_loadable"))
        self.assertEqual(self.layout("retrained"), self.layout("partial_loadable"))
        self.assertNotEqual(self.layout("retrained"), self.layout("feature_map_changed"))

    def test_the_header_loads_what_the_map_lists_in_c_and_cpp(self):
        layout = self.layout("retrained")
        weights = self.register_map("retrained")["weights"]
        flags = "-pedantic -Wall -Wextra -Wconversion -Werror -I. -o load".split()
        for language, standard in ("c", "c99"), ("c++", "c++11"):
            compiler = [os.environ.get("CXX", "c++"), "-x", language, f"-std={standard}"]
            self.output_of(*compiler, *flags, HERE / "load_model.c")
            result, *memory = map(int, self.output_of("./load", str(layout)).split())
            self.assertEqual((result, memory[:4]), (0, [layout, 0, 0, 0]))
            self.assertEqual(
                {4 * i: word for i, word in enumerate(memory) if i >= 4},
                {w["offset"]: w["value"] % 2**32 for w in weights},
            )
            result, _, *memory = map(int, self.output_of("./load", str(layout ^ 1)).split())
            self.assertEqual((result, set(memory)), (-1, {0}))


if __name__ == "__main__":
    unittest.main()
