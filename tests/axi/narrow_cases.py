"""What a wrapper must do when a row is several beats."""

from bench import Bench, case, stalls


@case
async def test_a_short_packet_is_filled_with_zeros_and_marked_and_misaligns_nothing(dut):
    bench = await Bench.start(dut)
    for share in 0, 0.6:
        bench.source.set_pause_generator(stalls(share, 3))
        bench.sink.set_pause_generator(stalls(share, 9))
        for kept in range(1, bench.in_beats):
            cut = bench.row_beats([bench.rows[1]])[:kept]
            zeros = [0] * (bench.in_beats - kept)
            bench.source.send_nowait(bench.row_beats([bench.rows[2]]) + cut)
            bench.source.send_nowait(bench.row_beats([bench.rows[2]]) + cut + zeros)
            bench.source.send_nowait(cut)
            frames = bench.send(5)
            short, whole, alone = [await bench.sink.recv(compact=False) for _ in range(3)]
            assert short.tdata == whole.tdata and alone.tdata == whole.tdata[bench.out_beats :]
            assert short.tuser == [0] * bench.out_beats + alone.tuser
            assert all(alone.tuser) and not any(whole.tuser)
            await bench.expect(frames)
