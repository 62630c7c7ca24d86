"""What every wrapper's streams must do."""

import os
from itertools import pairwise, product

import cocotb
from bench import Bench, case, stalls

STALLED_ROWS = int(os.environ.get("HARDWIRE_STALLED_ROWS", "120"))


@case
async def test_without_stalls_a_row_passes_each_interval(dut):
    bench = await Bench.start(dut)
    await bench.expect(bench.send(48))
    ends = bench.delivered[bench.out_beats - 1 :: bench.out_beats]
    assert ends == [bench.taken[0] + bench.latency + row * bench.interval for row in range(48)]
    if bench.in_beats == bench.interval:
        assert {b - a for a, b in pairwise(bench.taken)} == {1}
    elif bench.in_beats == bench.out_beats == 1:
        assert ends == [cycle + bench.latency for cycle in bench.taken]


@cocotb.test(timeout_time=400 * STALLED_ROWS, timeout_unit="ns")
async def test_stalls_lose_repeat_and_reorder_nothing(dut):
    bench = await Bench.start(dut)
    for source, sink, longest in (0.5, 0.5, 1), (0.1, 0.7, 40), (0.7, 0.1, 8):
        bench.source.set_pause_generator(stalls(source, longest))
        bench.sink.set_pause_generator(stalls(sink, longest))
        await bench.expect(bench.send(STALLED_ROWS // 3))


@case
async def test_a_full_fifo_stops_the_input_and_keeps_its_answers(dut):
    bench = await Bench.start(dut)
    bench.sink.pause = True
    frames = bench.send(80)
    held = int(dut.PLACES.value) + (bench.in_beats > 1)
    await bench.wait(bench.latency + held * bench.interval + 8)
    assert len(bench.taken) == held * bench.in_beats and not bench.delivered
    assert dut.m_axis_tvalid.value and not dut.s_axis_tready.value
    bench.sink.pause = False
    await bench.expect(frames)


@case
async def test_a_reset_in_mid_stream_leaves_nothing_behind(dut):
    bench = await Bench.start(dut)
    for cycles, paused in product((3, bench.latency + 1, 2 * bench.latency + 3), (True, False)):
        bench.sink.pause = paused
        before = len(bench.taken)
        bench.send(40)
        await bench.wait(cycles)
        assert len(bench.taken) > before
        await bench.reset()
        bench.sink.pause = False
        await bench.expect(bench.send(8))
