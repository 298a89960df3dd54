"""Reading captures that are damaged, cut, repeated, newer, or on awkward clocks."""

import gzip
import random

import pytest

import wire
from harness import (
    TOOL,
    frame_counts,
    mentions,
    named,
    only,
    pipeline,
    refusal,
    report,
    run,
    write_text,
)

FRAMES = 100


@pytest.fixture
def packets():
    capture = wire.Capture(events_a_packet=7)
    thread = capture.thread()
    for frame in range(FRAMES):
        at = 10 * frame
        thread.begin(at, frame).stage(at, "a").open(at + 1, "z").close(at + 2).end(at + 3)
    return capture.packets()


@pytest.fixture
def read(tmp_path):
    return lambda data: report(write_text(tmp_path / "capture", data))


def assert_nothing_invented(result):
    for found in result["pipelines"]:
        assert {found["total"]["min_ms"], found["total"]["max_ms"]} <= {3, None}
        assert found["longest_gap_ms"] in (10, None)
    assert all(zone["min_ms"] == zone["max_ms"] == 1 for zone in result["zones"])


def test_the_oracles_crc_has_the_published_check_value():
    assert wire.crc32c(b"123456789") == 0xE3069283


@pytest.mark.parametrize("damage", ["flip", "remove", "insert"])
def test_damage_costs_one_packet(packets, read, damage):
    chance = random.Random(damage)
    for victim in [0, 1, 2, -4, -3, -2, -1, *chance.sample(range(3, len(packets) - 4), 20)]:
        bad = bytearray(packets[victim])
        at = chance.randrange(1, len(bad))
        bad[at : at + 1] = {
            "flip": [bad[at] ^ 1 << chance.randrange(8)],
            "remove": [],
            "insert": [bad[at] ^ 0x55, bad[at]],
        }[damage]
        damaged = list(packets)
        damaged[victim] = bytes(bad)
        result = read(b"".join(damaged))
        assert result["loss"]["packets"] == 1
        assert result["overhead"]["events"] >= 5 * FRAMES - 7
        assert pipeline(result)["frames"]["count"] >= FRAMES - 3
        assert result["warnings"]
        assert_nothing_invented(result)


def test_missing_packets_and_their_events_are_counted(packets, read):
    result = read(b"".join(packets[:10] + packets[13:]))
    assert (result["loss"]["packets"], result["loss"]["events"]) == (3, 21)
    assert_nothing_invented(result)


@pytest.mark.parametrize("filling", [b"", bytes(5000)])
def test_any_cut_opens_with_a_warning(packets, read, filling):
    data = b"".join(packets)
    for size in range(len(packets[0]), len(data), 97):
        result = read(data[:size] + filling)
        whole = sum(len(b"".join(packets[: n + 1])) <= size for n in range(2, len(packets) - 2))
        assert result["overhead"]["events"] >= min(7 * whole, 5 * FRAMES)
        assert mentions(result["warnings"], "no end packet")
        assert not filling or mentions(result["warnings"], "power cut")
        assert_nothing_invented(result)


def test_repeated_packets_and_files_count_once(packets, read, tmp_path):
    result = read(b"".join(packets[:20] + packets[10:]))
    assert (frame_counts(pipeline(result)), result["warnings"]) == ((FRAMES, 0, 0), [])
    result = report(tmp_path / "capture", tmp_path / "capture")
    assert frame_counts(pipeline(result)) == (FRAMES, 0, 0)


def test_gzip_and_standard_input(packets, read):
    data = b"".join(packets)
    assert frame_counts(pipeline(read(gzip.compress(data)))) == (FRAMES, 0, 0)
    assert frame_counts(pipeline(report("-", input=data, encoding=None))) == (FRAMES, 0, 0)


def test_unknown_notes_kinds_and_fields_are_skipped(tmp_path):
    capture = wire.Capture()
    capture.notes = wire.note(500, "from the future") + wire.note(wire.CLOCK, 10**9, 0, "x", 1, 2)
    capture.thread().event(0, wire.FRAME, "p", 1, 0, 8, 9).event(1, 99, "new", *range(20)).end(5)
    result = report(capture.save(tmp_path))
    assert pipeline(result)["total"]["mean_ms"] == 5
    assert mentions(result["warnings"], "newer edgeprof")


def test_a_newer_version_is_refused(tmp_path):
    path = write_text(tmp_path / "capture", wire.packet([1] * 6, b"", version=2))
    assert "version 2" in refusal("report", path)


def test_random_records_with_good_crcs_never_crash(packets, tmp_path):
    chance = random.Random(3)
    for _ in range(150):
        mutated = list(packets)
        for victim in chance.sample(range(len(packets)), 6):
            body = bytearray(packets[victim][5:-4])
            at = chance.randrange(len(body))
            body[at : at + chance.randrange(3)] = wire.encode(
                chance.getrandbits(chance.randrange(1, 65))
            )
            mutated[victim] = wire.packet([], bytes(body))
        path = write_text(tmp_path / "capture", b"".join(mutated))
        done = run(TOOL, "report", path, status=None)
        assert done.returncode in (0, 2), done.stderr


def anchors(*points):
    return wire.note(wire.CLOCK, 0) + b"".join(
        wire.note(wire.ANCHOR, wire.Capture().ticks(tick_ms), round(ms * wire.MS), 0)
        for tick_ms, ms in points
    )


def test_ticks_follow_the_anchors(tmp_path):
    capture = wire.Capture()
    capture.notes = anchors((0, 0), (1000, 500), (2000, 1010), (3000, 1510))
    capture.thread().open(100, "before").close(300).open(900, "across").close(1100)
    zones = report(capture.save(tmp_path))["zones"]
    assert named(zones, "before")["mean_ms"] == pytest.approx(100, abs=2e-6)
    assert named(zones, "across")["mean_ms"] == pytest.approx(50 + 51, abs=2e-6)


def test_a_counter_that_ran_through_a_suspend_gives_no_wrong_time(tmp_path):
    capture = wire.Capture()
    capture.notes = anchors((0, 0), (1000, 1000), (62000, 2000), (63000, 3000))
    thread = capture.thread()
    for at in (100, 1100, 61900, 62100):
        thread.open(at, "z").close(at + 10)
    result = report(capture.save(tmp_path))
    zone = only(result["zones"])
    assert (zone["count"], zone["min_ms"], zone["max_ms"]) == (2, 10, 10)
    assert mentions(result["warnings"], "suspend")
