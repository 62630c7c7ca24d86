"""A wrapper between cocotbext-axi's clients. The simulator runs in the core's folder."""

import itertools
import json
import random
from math import ceil
from pathlib import Path

import cocotb
from cocotb.clock import Clock
from cocotb.triggers import ClockCycles, RisingEdge
from cocotbext.axi import AxiLiteBus, AxiLiteMaster, AxiStreamBus, AxiStreamSink, AxiStreamSource

# A cycle is 2 ns.
case = cocotb.test(timeout_time=40, timeout_unit="us")


def words(folder, kind):
    text = next(Path(folder).glob(f"*_{kind}.hex")).read_text()
    return [int(line, 16) for line in text.split()]


def stalls(share, longest=1):
    """Whether each cycle stalls, in runs of up to `longest` cycles."""
    while True:
        yield from itertools.repeat(random.random() < share, random.randint(1, longest))


def beats_of(word, count, width):
    return [word >> width * i & (1 << width) - 1 for i in range(count)]


class Bench:
    def __init__(self, dut):
        self.dut = dut
        self.core = json.loads(Path("core.json").read_text())
        self.rows = words(".", "inputs")
        self.answers = words(".", "outputs")
        self.in_width, self.out_width = len(dut.s_axis_tdata), len(dut.m_axis_tdata)
        for width, bits in (self.in_width, "in_bits"), (self.out_width, "out_bits"):
            whole = ceil(self.core[bits] / 8) * 8
            assert width == min(whole, self.core["bus_bits"] or whole)
        self.in_beats = ceil(self.core["in_bits"] / self.in_width)
        self.out_beats = ceil(self.core["out_bits"] / self.out_width)
        self.interval = max(self.core["interval"], self.in_beats, self.out_beats)
        # From a row's first beat to its answer's last.
        gathering = self.in_beats if self.in_beats > 1 else 0
        self.latency = gathering + self.core["latency"] + self.out_beats
        clock_and_reset = dut.clk, dut.rst
        self.source = AxiStreamSource(
            AxiStreamBus.from_prefix(dut, "s_axis"), *clock_and_reset, byte_lanes=1
        )
        self.sink = AxiStreamSink(
            AxiStreamBus.from_prefix(dut, "m_axis"), *clock_and_reset, byte_lanes=1
        )
        if self.core["weight_registers"]:
            self.host = AxiLiteMaster(AxiLiteBus.from_prefix(dut, "s_axil"), *clock_and_reset)
        # The cycles at which beats were transferred.
        self.cycle = 0
        self.taken = []
        self.delivered = []

    @classmethod
    async def start(cls, dut):
        dut.rst.setimmediatevalue(0)
        bench = cls(dut)
        cocotb.start_soon(Clock(dut.clk, 2, "ns").start(start_high=False))
        await bench.reset()
        cocotb.start_soon(bench.watch())
        return bench

    async def reset(self):
        self.dut.rst.value = 1
        await RisingEdge(self.dut.clk)
        assert not self.dut.s_axis_tready.value and not self.dut.m_axis_tvalid.value
        self.source.clear()
        self.sink.clear()
        self.dut.rst.value = 0

    async def watch(self):
        dut = self.dut
        waiting = None
        while True:
            await RisingEdge(dut.clk)
            self.cycle += 1
            if dut.s_axis_tvalid.value and dut.s_axis_tready.value:
                self.taken.append(self.cycle)
            offered = None
            if dut.m_axis_tvalid.value:
                offered = int(dut.m_axis_tdata.value), int(dut.m_axis_tlast.value)
            assert dut.rst.value or waiting in (None, offered), "a stalled answer changed"
            waiting = None if dut.m_axis_tready.value else offered
            if offered and not waiting:
                self.delivered.append(self.cycle)

    async def wait(self, cycles):
        await ClockCycles(self.dut.clk, cycles)

    def send(self, count):
        """Queues the first rows, over again if need be, with noise in the padding, in frames of
        random length. Returns each frame's row numbers."""
        bits = self.core["in_bits"]
        padding = -bits % self.in_width
        numbers = (i % len(self.rows) for i in range(count))
        frames = []
        while frame := list(itertools.islice(numbers, random.randint(1, 6))):
            frames.append(frame)
            rows = [self.rows[i] | random.getrandbits(padding) << bits for i in frame]
            self.source.send_nowait(self.row_beats(rows))
        return frames

    def row_beats(self, rows):
        return [beat for row in rows for beat in beats_of(row, self.in_beats, self.in_width)]

    def answer_beats(self, answers):
        return [beat for word in answers for beat in beats_of(word, self.out_beats, self.out_width)]

    async def expect(self, frames, answers=None):
        """These frames' answers arrive, and nothing after them."""
        answers = answers or self.answers
        for frame in frames:
            received = await self.sink.recv()
            assert list(received.tdata) == self.answer_beats(answers[i] for i in frame)
            assert not received.tuser
        await self.wait(self.latency + 3)
        assert self.sink.empty() and self.sink.idle() and not self.dut.m_axis_tvalid.value
