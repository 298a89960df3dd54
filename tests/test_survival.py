"""The Linux recorder when things go wrong: kills, power cuts, and full buffers and disks."""

import fcntl
import resource
import signal
import struct

import pytest

import wire
from harness import TOOL, frame_counts, mentions, only, pipeline, program, report, run, scenario

pytestmark = pytest.mark.recorder


def limit(kind, value):
    return lambda: resource.setrlimit(kind, (value, value))


def pool_place(data):
    size = int.from_bytes(data[3:5], "little")
    fields = only(only(wire.parse(data[:size])).notes)[1]
    return [fields.number() for _ in range(3)][1:]


@pytest.mark.parametrize("fatal", [signal.SIGKILL, signal.SIGSEGV, signal.SIGABRT])
def test_a_crash_loses_no_committed_event(recorder, fatal):
    recorder.run(
        scenario("dies", int(fatal)), signal=fatal, preexec_fn=limit(resource.RLIMIT_CORE, 0)
    )
    result = recorder.report()
    assert frame_counts(pipeline(result)) == (2000, 0, 1)
    assert result["overhead"]["events"] == 2000 * 5 + 2
    assert result["loss"]["events"] == 0
    cause = f"signal {int(fatal)}" if recorder.way == "record" else "no end packet"
    assert mentions(result["warnings"], cause)


def test_nothing_is_lost_when_record_is_killed_too(tmp_path):
    path = tmp_path / "run.eprof"
    run(
        TOOL,
        "record",
        "-o",
        path,
        "--",
        *scenario("kills_group"),
        start_new_session=True,
        status=-signal.SIGKILL,
    )
    with path.open("r+b") as capture:
        fcntl.lockf(capture, fcntl.LOCK_EX)  # waits until the guardian has gone
    result = report(path)
    assert frame_counts(pipeline(result)) == (2000, 0, 1)
    assert result["warnings"] == []


def test_a_restart_keeps_the_capture_of_a_crash(tmp_path):
    env = {"EPROF_OUT": str(tmp_path / "run.eprof")}
    run(*scenario("dies", 9), env=env, status=-9)
    assert "run.eprof.old" in run(*scenario("plain", 5), env=env).stderr
    assert run(*scenario("plain", 7), env=env).stderr == ""
    assert frame_counts(pipeline(report(tmp_path / "run.eprof"))) == (7, 0, 0)
    assert frame_counts(pipeline(report(tmp_path / "run.eprof.old"))) == (2000, 0, 1)
    assert (tmp_path / "run.eprof").stat().st_size < 4096


def test_what_is_synced_is_enough_after_a_power_cut(tmp_path):
    path, image = tmp_path / "run.eprof", tmp_path / "image.eprof"
    done = run(*program("fake_system", "power-cut", image), env={"EPROF_OUT": str(path)}, status=-9)
    result = report(image)
    assert frame_counts(pipeline(result)) == (500, 0, 0)
    assert mentions(result["warnings"], "no end packet")
    offset, size = pool_place(path.read_bytes())
    for start, length in (map(int, line.split()) for line in done.stdout.splitlines()):
        assert start + length <= offset or start >= offset + size, "the pool must not be synced"


def test_stale_sectors_in_the_pool_invent_nothing(tmp_path):
    path = tmp_path / "run.eprof"
    run(*scenario("dies", 9), env={"EPROF_OUT": str(path), "EPROF_BUFFER_MIB": "1"}, status=-9)
    data = bytearray(path.read_bytes())
    offset, size = pool_place(data)
    chunks = [
        at for at in range(offset + 32768, offset + size, 4096) if data[at : at + 4] == b"EPRE"
    ]
    # The newest chunk claims to be full, but its later words are from an earlier use.
    newest = max(chunks, key=lambda at: struct.unpack_from("<Q", data, at + 16))
    (used,) = struct.unpack_from("<I", data, newest + 4)
    (ticket,) = struct.unpack_from("<Q", data, newest + 16)
    for word in range(used, 500):
        struct.pack_into(
            "<Q", data, newest + 96 + 8 * word, word << 50 | (ticket + 1) % 63 + 1 << 18
        )
    struct.pack_into("<I", data, newest + 4, 500)
    path.write_bytes(data)
    assert report(path)["overhead"]["events"] == 2000 * 5 + 2


def test_a_full_buffer_drops_and_counts(tmp_path):
    path = tmp_path / "run.eprof"
    run(
        TOOL,
        "record",
        "-o",
        path,
        "--",
        *scenario("floods_stopped_collector", 200_000),
        env={"EPROF_BUFFER_MIB": "1"},
    )
    result = report(path)
    assert result["loss"]["events"] > 200_000
    assert result["overhead"]["events"] + result["loss"]["events"] == 20 * 5 + 4 + 400_000
    assert frame_counts(pipeline(result)) == (20, 0, 1)
    assert [zone["name"] for zone in result["zones"]] == ["zone"]
    assert pipeline(result)["interval"]["count"] <= 18
    assert mentions(result["warnings"], "dropped")


@pytest.mark.parametrize("room", [100_000, 4_500_000])
def test_a_full_disk_stops_nothing_and_is_counted(recorder, room):
    zones = 2_000_000
    done = recorder.run(
        scenario("fills_disk", zones), preexec_fn=limit(resource.RLIMIT_FSIZE, room)
    )
    assert done.stdout == "finished\n"
    assert "could not be written in full" in done.stderr
    result = recorder.report()
    assert 0 < result["loss"]["events"] == 2 * zones - result["overhead"]["events"]
    assert mentions(result["warnings"], "disk was full")


@pytest.mark.parametrize("path", ["/dev/full", "/no/such/folder/run.eprof"])
def test_an_unwritable_output_leaves_the_program_alone(path):
    done = run(*scenario("fills_disk", 10000), env={"EPROF_OUT": path})
    assert done.stdout == "finished\n"
    assert "not recorded" in done.stderr and path in done.stderr
