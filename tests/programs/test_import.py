"""hardwire import, on small random networks laid out as each tool writes them, against Icarus."""

import random
import shutil
import subprocess
import tarfile
import unittest

from test_hardwire import ProgramCase

REGISTER = """module hold #(parameter Width=1) (input [Width-1:0] d, input wire clk, input wire rst,
    output reg [Width-1:0] q);
always@(posedge clk) begin if(!rst) q<=d; else q<=0; end
endmodule
"""
# It holds each input for longer than any pipeline here.
BENCH = """module bench;
reg [7:0] x; reg clk = 0; wire [5:0] y; integer i;
net tested (.M0(x), .clk(clk), .rst(1'b0), .out(y));
initial for (i = 0; i < 256; i = i + 1) begin
  x = i; repeat (16) #1 clk = !clk; $display("%h", y);
end
endmodule
"""
# Of each layer: the bits of a value, and the values that each neuron reads.
PLAIN = [(3, [[0, 2], [3, 1], [1, 2]]), (2, [[0, 1], [2, 0], [1, 2]])]
ADDERS = [(3, [[0, 1], [2, 3], [3, 0], [1, 2], [2, 0], [1, 3]]), (2, [[0, 1], [2, 3], [4, 5]])]


def table(name, address_bits, bits, draw, sparse):
    addresses = draw.sample(range(1 << address_bits), (1 << address_bits) - (5 if sparse else 0))
    rows = [
        f"{address_bits}'b{a:0{address_bits}b}: r = {bits}'b{draw.getrandbits(bits):0{bits}b};"
        for a in addresses
    ]
    rows += [f"default: r = {bits}'b{'x' * bits};"] * sparse
    return (
        f"module {name} ( input [{address_bits - 1}:0] M0, output [{bits - 1}:0] M1 );\n"
        f'(*rom_style = "distributed" *) reg [{bits - 1}:0] r;\nassign M1 = r;\n'
        "always @ (M0) begin case (M0)\n" + "\n".join(rows) + "\nendcase end\nendmodule\n"
    )


def link(kind, source, target, width):
    if kind == "inline":
        return f"reg [{width - 1}:0] {target};\nalways @(posedge clk) {target} <= {source};\n"
    return (
        f"wire [{width - 1}:0] {target};\n"
        + {
            "wire": f"assign {target} = {source};\n",
            "module": f"hold #(.Width({width})) {target}_reg ({source}, clk, rst, {target});\n",
        }[kind]
    )


def network(layers, links, sparse=False):
    """Files by name. `links` says what stands before each layer, and after the last."""
    draw = random.Random(1)
    files = {"hold.v": REGISTER}
    top = "module net (input [7:0] M0, input clk, input rst, output[5:0] out);\n"
    width, read = 8, 2
    for i, (bits, neurons) in enumerate(layers):
        out = bits * len(neurons)
        text = f"module l{i} (input [{width - 1}:0] M0, output [{out - 1}:0] M1);\n"
        for n, sources in enumerate(neurons):
            name = f"l{i}_N{n}"
            pins = [f"M0[{s * read + b}]" for s in sources for b in reversed(range(read))]
            files[f"{name}.v"] = table(name, len(pins), bits, draw, sparse and i == 1)
            text += f"wire [{len(pins) - 1}:0] w{n} = {{{', '.join(pins)}}};\n"
            text += f"{name} i{n} (.M0(w{n}), .M1(M1[{n * bits + bits - 1}:{n * bits}]));\n"
        files[f"l{i}.v"] = text + "endmodule"
        top += link(links[i], f"M{i}", f"M{i}w", width)
        top += f"wire [{out - 1}:0] M{i + 1};\nl{i} i{i} (.M0(M{i}w), .M1(M{i + 1}));\n"
        width, read = out, bits
    top += link(links[-1], f"M{len(layers)}", "last", 6) + "assign out = last;\nendmodule\n"
    return {**files, "net.v": top, "bench.v": BENCH}


class Import(ProgramCase):
    def setUp(self):
        super().setUp()
        self.verilog = self.folder / "run/verilog"
        self.model = self.folder / "model.npz"
        self.inputs = self.put("in.hex", "".join(f"{i:02x}\n" for i in range(256)).encode())
        self.codes = self.put("codes.csv", self.rows().encode())
        self.write(network(PLAIN, ["module", "module", "wire"]))

    def rows(self, labels=None):
        codes = [[str(i >> 2 * f & 3) for f in range(4)] for i in range(256)]
        return "".join(
            ",".join(c + ([labels[i]] if labels else [])) + "\n" for i, c in enumerate(codes)
        )

    def write(self, files):
        shutil.rmtree(self.verilog, ignore_errors=True)
        self.verilog.mkdir(parents=True)
        for name, text in {**files, "l0_N0.bench": "INPUT(M0[0])\n"}.items():
            (self.verilog / name).write_text(text)

    def imported(self, *options, path=None):
        return self.figures("import", path or self.verilog, "--out", self.model, *options)

    def refused(self, message, *options, path=None):
        self.assert_refused(message, "import", path or self.verilog, "--out", self.model, *options)
        self.assertFalse(self.model.exists())

    def words(self):
        return self.run_program("predict", self.model, "--hex", self.inputs).stdout.split()

    def classes(self):
        return self.run_program("predict", self.model, "--data", self.codes).stdout.split()

    def icarus(self, change=lambda text: text):
        text = "\n".join(file.read_text() for file in self.verilog.glob("*.v"))
        source, program = self.put("all.v", change(text).encode()), self.folder / "simulation"
        subprocess.run(["iverilog", "-o", program, source], check=True)
        return subprocess.check_output(["vvp", "-n", program], text=True).split()

    def test_each_layout_gives_the_words_of_icarus(self):
        for layers, links, stages in [
            (PLAIN, ["wire", "wire", "wire"], 0),
            (PLAIN, ["module", "module", "wire"], 2),
            (PLAIN, ["wire", "inline", "module"], 2),
            (ADDERS, ["module", "wire", "wire"], 1),
        ]:
            with self.subTest(links=links):
                self.write(network(layers, links))
                report = self.imported()
                keys = ["source_register_stages", "layers", "inputs", "input_bits", "classes"]
                self.assertEqual([report[key] for key in keys], [stages, 2, 4, 2, 0])
                self.assertEqual(self.words(), self.icarus())

    def test_rows_left_to_an_x_default_give_zero(self):
        self.write(network(PLAIN, ["wire"] * 3, sparse=True))
        self.assertEqual(self.imported()["dont_cares"], 15)
        self.assertEqual(self.words(), self.icarus(lambda text: text.replace("'bxx", "'b00")))

    def test_every_way_to_name_the_files_gives_one_model(self):
        self.imported()
        expected, words = self.model.read_bytes(), self.icarus()
        joined = (self.folder / "all.v").rename(self.folder / "joined.txt")
        self.put("run/old_bench.v", BENCH.replace("bench", "old").encode())
        for path in [self.verilog.parent, self.verilog / "net.v", joined]:
            self.imported(path=path)
            self.assertEqual(self.model.read_bytes(), expected)
        self.assertEqual(self.imported("--input-bits", "1")["inputs"], 8)
        self.assertEqual(self.words(), words)

    def test_options_decode_the_class_and_leave_the_word(self):
        words = self.icarus()

        def scores(bits, signed=False):
            for word in words:
                values = [int(word, 16) >> k & (1 << bits) - 1 for k in range(0, 6, bits)]
                yield [v - (1 << bits) if signed and v >> bits - 1 else v for v in values]

        for options, expected in [
            (["--classes", "3"], [s.index(max(s)) for s in scores(2)]),
            (["--classes", "3", "--signed"], [s.index(max(s)) for s in scores(2, True)]),
            (["--score-bits", "3", "--signed"], [s.index(max(s)) for s in scores(3, True)]),
            (["--threshold", "30"], [int(s[0] >= 30) for s in scores(6)]),
            (["--classes=3", "--score=1", "--threshold=2"], [int(s[1] >= 2) for s in scores(2)]),
            (["--class-names", "g,q,w"], ["gqw"[s.index(max(s))] for s in scores(2)]),
        ]:
            with self.subTest(options=options):
                self.imported(*options)
                self.assertEqual(self.words(), words)
                self.assertEqual(self.classes(), [str(name) for name in expected])

    def test_other_commands_take_an_imported_model(self):
        self.imported("--class-names", "g,q,w")
        labelled = self.put("labelled.csv", self.rows(self.classes()).encode())
        self.assertEqual(self.figures("eval", self.model, "--data", labelled)["accuracy"], 1)
        self.assertEqual(self.figures("info", self.model)["out_bits"], 6)
        self.assertEqual(self.figures("verify", self.model)["mismatches"], 0)

    def test_a_command_that_needs_a_class_names_the_option(self):
        self.imported()
        self.assert_refused("--classes", "predict", self.model, "--data", self.codes)

    def test_raw_features_are_not_taken_for_codes(self):
        self.imported("--classes", "3")
        for cell in ["0.5", "4", "-1", ""]:
            raw = self.put("raw.csv", f"3,1,2,0\n0,{cell},2,3\n".encode())
            self.assert_refused("feature 2 of row 2", "predict", self.model, "--data", raw)

    def test_options_that_do_not_fit_are_refused(self):
        self.refused("--classes", "--classes", "4")
        self.refused("--input-bits", "--input-bits", "3")
        self.refused("3 different names", "--classes", "3", "--class-names", "a,b")
        self.refused("--score", "--classes", "3", "--threshold", "1")
        self.refused("from 0 to 63", "--threshold", "64")
        self.refused("--signed", "--signed")

    def test_the_top_is_never_guessed(self):
        self.refused("found no Verilog module", path=self.put("run/verilog/notes.txt", b"none"))
        text = (self.verilog / "net.v").read_text()
        (self.verilog / "other.v").write_text(text.replace("module net", "module other"))
        self.refused("net, other; choose one with --top")
        (self.verilog / "other.v").write_text(text.replace("last", "end_of_it"))
        self.refused("also defined at")
        self.assertEqual(self.imported(path=self.verilog / "other.v")["top"], "net")
        self.assertEqual(self.imported("--top", "l0")["out_bits"], 9)

    def test_an_archive_or_a_missing_file_is_named(self):
        with tarfile.open(self.folder / "net.tar.gz", "w:gz") as archive:
            archive.add(self.verilog, "verilog")
        self.refused("unpack it", path=self.folder / "net.tar.gz")
        self.refused("absent: cannot read", path=self.folder / "absent")
        (self.verilog / "l1_N0.v").unlink()
        self.refused('l1.v:3:1: no file defines the module "l1_N0"')


if __name__ == "__main__":
    unittest.main()
