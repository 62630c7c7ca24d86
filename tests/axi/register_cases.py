"""What the AXI-Lite registers must do. Weights outlive a reset, so each case puts them back."""

import json
from pathlib import Path

import cocotb
from bench import Bench, case, stalls, words
from cocotb.triggers import RisingEdge
from cocotbext.axi import AxiResp


class Host:
    """Knows the registers from the map alone."""

    def __init__(self, bench):
        self.bus = bench.host
        self.map = self.map_in(".")
        self.registers = self.map["registers"]
        self.weights = self.map["weights"]

    @staticmethod
    def map_in(folder):
        return json.loads(next(Path(folder).glob("*_registers.json")).read_text())

    def offset(self, name):
        return self.registers[name]["offset"]

    def stall(self, aw=0.0, w=0.0, others=0.0):
        write, read = self.bus.write_if, self.bus.read_if
        write.aw_channel.set_pause_generator(stalls(aw, 4))
        write.w_channel.set_pause_generator(stalls(w, 4))
        for channel in write.b_channel, read.ar_channel, read.r_channel:
            channel.set_pause_generator(stalls(others, 4))

    async def write(self, offset, *values, expect=AxiResp.OKAY):
        data = b"".join((value % 2**32).to_bytes(4, "little") for value in values)
        assert (await self.bus.write(offset, data)).resp == expect

    async def read(self, offset, expect=AxiResp.OKAY):
        response = await self.bus.read(offset, 4)
        assert response.resp == expect
        return int.from_bytes(response.data, "little", signed=True)

    async def status(self):
        value = await self.read(self.offset("status"))
        return {name for name, mask in self.registers["status"]["masks"].items() if value & mask}

    async def hold(self, held):
        await self.write(self.offset("control"), held * self.registers["control"]["masks"]["hold"])

    async def load(self, weights):
        await self.write(weights[0]["offset"], *(w["value"] for w in weights))

    async def check(self, weights):
        assert [await self.read(w["offset"]) for w in weights] == [w["value"] for w in weights]


async def start(dut):
    bench = await Bench.start(dut)
    return bench, Host(bench)


def switched(bench, folder, row):
    """The answers if the model in `folder` takes over at `row`, on both sides of which it differs."""
    new = words(folder, "outputs")
    assert row > 2 and all(new[i] != bench.answers[i] for i in (row - 1, row))
    return bench.answers[:row] + new[row:]


@case
async def test_every_register_starts_as_the_map_says(dut):
    _, host = await start(dut)
    await host.check(host.weights)
    assert await host.read(host.offset("layout")) % 2**32 == host.registers["layout"]["value"]
    assert await host.read(host.offset("count")) == len(host.weights)
    assert await host.read(host.offset("control")) == 0
    assert await host.status() == {"core_empty", "drained"}


@case
async def test_a_model_loaded_in_mid_stream_takes_over_between_two_rows(dut):
    bench, host = await start(dut)
    retrained = Host.map_in("../retrained")["weights"]
    frames = bench.send(48)
    await bench.wait(4 * bench.core["interval"])
    await host.hold(True)
    answers = switched(bench, "../retrained", len(bench.taken))
    host.stall(aw=0.4, w=0.4, others=0.4)
    await host.load(retrained)
    await host.check(retrained)
    await host.hold(False)
    await bench.expect(frames, answers)

    await bench.reset()
    await bench.expect(bench.send(8), words("../retrained", "outputs"))
    await host.load(host.weights)


@case
async def test_rows_in_the_core_finish_with_the_old_weight(dut):
    bench, host = await start(dut)
    changed = Host.map_in("../last_weight_changed")["weights"][-1:]
    frames = bench.send(40)
    await bench.wait(4 * bench.core["interval"])
    write = cocotb.start_soon(host.load(changed))
    await RisingEdge(dut.s_axil_bvalid)
    answers = switched(bench, "../last_weight_changed", len(bench.taken))
    await write
    await bench.expect(frames, answers)
    await host.load(host.weights[-1:])


@case
async def test_status_follows_a_row_and_a_stalled_output_blocks_no_write(dut):
    bench, host = await start(dut)
    bench.sink.pause = True
    frames = bench.send(1)
    assert await host.status() == set()
    await host.load(host.weights[:1])
    assert await host.status() == {"core_empty"}
    bench.sink.pause = False
    await bench.expect(frames)
    assert await host.status() == {"core_empty", "drained"}


@case
async def test_address_and_data_come_in_either_order_beside_reads(dut):
    bench, host = await start(dut)
    write = host.bus.write_if
    weight = host.weights[1]
    for value, late in (-123, write.aw_channel), (456, write.w_channel):
        late.pause = True
        pending = cocotb.start_soon(host.write(weight["offset"], value))
        await bench.wait(6)
        await host.check(host.weights[2:3])
        assert not pending.done()
        late.pause = False
        await pending
        assert await host.read(weight["offset"]) == value

    reads = cocotb.start_soon(host.check(host.weights[10:20]))
    await host.load(host.weights[:10])
    await reads
    await host.check(host.weights[:10])


@case
async def test_strobes_pick_bytes_and_bits_past_a_register_are_dropped(dut):
    _, host = await start(dut)
    shift, weight = (w["offset"] for w in host.weights[:2])
    await host.write(weight, 0x1234)
    for byte, data, value in (0, b"\x56", 0x1256), (1, b"\xfe", -0x1AA), (2, b"\x01\x02", -0x1AA):
        await host.bus.write(weight + byte, data)
        assert await host.read(weight) == value
    await host.write(shift, -1)
    assert await host.read(shift) == 2 ** host.weights[0]["bits"] - 1
    await host.hold(True)
    await host.bus.write(host.offset("control") + 1, b"\0")
    assert await host.read(host.offset("control")) == 1
    await host.load(host.weights[:2])


@case
async def test_stray_accesses_get_slverr_and_change_nothing(dut):
    _, host = await start(dut)
    outside = range(host.weights[-1]["offset"] + 4, 2 ** host.map["address_bits"], 4)
    read_only = [r["offset"] for r in host.registers.values() if not r["writable"]]
    for offset in *read_only, outside[0], outside[-1]:
        await host.write(offset, 0x55, expect=AxiResp.SLVERR)
    for offset in outside[0], outside[-1]:
        assert await host.read(offset, expect=AxiResp.SLVERR) == 0
    assert await host.read(host.offset("control")) == 0
    await host.check(host.weights)
