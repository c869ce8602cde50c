import itertools
import json

import pytest
from made_up_estimates import ADD_TEXT, FILE, bar, launch_of, tiles

from orchestrator.profiling import estimated_timeline
from orchestrator.profiling.estimated_timeline import read_timeline, write_timeline
from orchestrator.system.source_lines import source_line


def lanes_of(path):
    events = json.loads(path.read_text())["traceEvents"]
    names = {event["tid"]: event["args"]["name"] for event in events if event["name"] == "thread_name"}
    return {name: [e for e in events if (e["ph"], e["tid"]) == ("X", tid)] for tid, name in names.items()}


def test_launches_follow_each_other_with_a_lane_for_each_pipe(tmp_path):
    operator = launch_of([], "aten::mul", latency_us=5)
    path = write_timeline(tmp_path, [launch_of(tiles(2)), operator, launch_of(tiles(1))])
    lanes = lanes_of(path)
    assert list(lanes) == ["launches", "copy in (MTE2)", "vector unit", "vector unit: stalls"]
    spans = [(event["name"], event["ts"], event["dur"]) for event in lanes["launches"]]
    assert spans == [("add", 0, 3), ("aten::mul", 3, 5), ("add", 8, 2)]
    last = lanes["vector unit"][-1]
    assert (last["name"], last["ts"], last["args"]["source"]) == ("Add add.asc:20", 9.75, ADD_TEXT)
    assert lanes["vector unit: stalls"][0]["name"] == "stall at DeQue add.asc:19"
    assert all("estimated" in event["cat"] for lane in lanes.values() for event in lane)


def test_it_reads_back_as_written(tmp_path):
    bars = [*tiles(2), bar("aiv_vec", "Add", 20, 3, 7, events=9, busy=1.5)]
    (launch,) = read_timeline(write_timeline(tmp_path, [launch_of(bars)]))
    assert launch == ("add", 3, 0, 7, bars)


def test_files_have_the_users_names_or_none(tmp_path):
    bars = [*tiles(1, file=f"/copy/{FILE}"), bar("aiv_vec", "Exp", 7, 2, 3, file="/api.h", text="ours")]
    path = write_timeline(tmp_path, [launch_of(bars)], {f"/copy/{FILE}": FILE}.get)
    places = [(each.file, each.line, each.text) for each in read_timeline(path)[0].bars]
    assert places[-2:] == [(FILE, 20, ADD_TEXT), (None, None, None)]


def test_no_bars_of_a_lane_overlap_in_whole_nanoseconds(tmp_path):
    bars = [bar("aiv_scalar", "Add", 1, n * 0.00055, (n + 3) * 0.00055) for n in range(300)]
    events = lanes_of(write_timeline(tmp_path, [launch_of(bars)] * 2))["scalar unit"]
    edges = [(round(event["ts"] * 1000), round((event["ts"] + event["dur"]) * 1000)) for event in events]
    assert len(edges) > 300
    assert all(start < end <= following for (start, end), (following, _) in itertools.pairwise(edges))


def test_it_has_the_form_that_insight_parses(tmp_path):
    """Insight wants the events last, and counts braces from an event's "ph" on, even those in strings."""
    text = write_timeline(tmp_path, [launch_of(tiles(1, text='if (s == "ph") {'))]).read_text()
    assert text.endswith('"ph":"X"}]}')
    assert all(list(event)[-1] == "ph" for event in json.loads(text)["traceEvents"])


def test_later_launches_are_single_bars_once_there_are_too_many(tmp_path, monkeypatch):
    monkeypatch.setattr(estimated_timeline, "_MOST_BARS", 10)
    launches = read_timeline(write_timeline(tmp_path, [launch_of(tiles(2))] * 4))
    assert [(len(each.bars), each.end_us) for each in launches] == [(6, 3), (6, 6), (0, 9), (0, 12)]


@pytest.mark.parametrize("content", [b"", b"\xff", b'{"traceEvents": []}', b"[1]"])
def test_another_file_gives_no_launches(tmp_path, content):
    (tmp_path / "file").write_bytes(content)
    assert read_timeline(tmp_path / "file") == read_timeline(tmp_path / "absent") == []


def test_a_source_line_is_that_of_the_file_as_it_is(tmp_path):
    path = tmp_path / "kernel.asc"
    path.write_bytes("// 注释\r\n\f\r\n  Add(z, x, y);  \r\n".encode("gbk"))
    assert [source_line(str(path), line) for line in (2, 3, 4, -1)] == [None, "Add(z, x, y);", None, None]
    path.write_text("\n\nSub(z, x, y);")
    assert source_line(str(path), 3) == "Sub(z, x, y);"
    assert source_line(str(tmp_path), 1) is source_line(str(tmp_path / "absent"), 1) is None
