import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from orchestrator.profiling import merge_chrome_traces, report_profile
from orchestrator.profiling.chrome_trace import EventStream, TraceError

from .captures import write
from .test_merge import cycle_trace, inner, outer, placed

LOOKS_LIKE_JSON = ["a: NaN, b: -Infinity}", "[NaN]", '"}, {"', '"traceEvents": [', "\\", "],", "加", " "]


def decoded(text, size=1 << 20):
    data = text.encode()
    stream = EventStream(data[start : start + size] for start in range(0, len(data), size))
    batches = list(stream.batches(list[dict]))
    written = b",".join(array[1:-1] for array, _ in batches)
    return [event for _, events in batches for event in events], written.decode(), stream.is_closed


@settings(derandomize=True, deadline=None, database=None)
@given(
    st.lists(st.lists(st.sampled_from(LOOKS_LIKE_JSON)).map("".join), min_size=1),
    st.sampled_from([1.5, float("nan"), float("-inf")]),
    st.sampled_from([None, 2]),
    st.integers(5, 300),
)
def test_text_is_never_altered_wherever_the_pieces_end(names, number, indent, size):
    events = [{"name": name, "args": {"list": [{}, {}]}, "value": number} for name in names]
    array = json.dumps(events, indent=indent, ensure_ascii=False)
    expected = [event | {"value": 1.5 if number == 1.5 else None} for event in events]
    for text in (array, f'{{"traceEvents": {array}, "after": [{{}}, {{}}]}}'):
        assert decoded(text, size) == (expected, array[1:-1], True)


def test_a_trace_cut_anywhere_gives_its_whole_events():
    event = {"name": '加"}, {', "args": {"a": [{}, True]}, "dur": -1.5e-7}
    one = json.dumps(event) + ", "
    for length in range(3 * len(one)):
        events, _, is_closed = decoded("[" + (one * 3)[:length])
        assert (events, is_closed) == ([event] * ((length + 2) // len(one)), False)


def test_a_comma_may_follow_the_last_event():
    assert decoded('[{"a": 1}, {"a": 2},\n]') == ([{"a": 1}, {"a": 2}], '{"a": 1}, {"a": 2}', True)


@pytest.mark.parametrize("damaged", ['{"a": x}', '{"a": 1} {"a": 1}', '{"a: 1}', "5", ""])
def test_damage_is_not_taken_for_the_end(damaged):
    with pytest.raises(TraceError):
        decoded(f'[{{"a": 1}}, {damaged}, {{"a": 1}}, {{"a": 1}}]')


def test_a_report_keeps_names_and_times_beside_a_nan(tmp_path):
    name = "f(a: NaN, b: Infinity}"
    events = [outer(name, "TS", 0.001, value=float("nan")), outer(name, "1780295077844859.034", 0.001)]
    text = json.dumps(events).replace('"TS"', "1780295077844859.030")
    report = report_profile(write(tmp_path / "trace_view.json", text))
    assert (report.target_operator, report.task_timeline_signals.total_gap_us) == (name, 0.003)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "gbk"])
def test_a_merge_keeps_text_and_nan(tmp_path, encoding):
    arguments = {"text": "加法: NaN, [Infinity]", "number": float("inf")}
    framework = {"before": arguments, "traceEvents": [outer(), {"args": arguments}], "after": 1}
    paths = [
        write(tmp_path / name, json.dumps(trace, ensure_ascii=False).encode(encoding))
        for name, trace in (("a.json", framework), ("b.json", cycle_trace(inner(**arguments))))
    ]
    merged = merge_chrome_traces(*paths, tmp_path / "c.json")
    assert (merged["before"], merged["traceEvents"][1]["args"], merged["after"]) == (arguments, arguments, 1)
    assert placed(merged)[0]["args"].items() >= arguments.items()


@pytest.mark.parametrize(
    "form", ['[%s, {"na', "[%s] x", '{"traceEvents": [%s', '{"a": {"traceEvents": [%s]}}']
)
def test_a_merge_refuses_a_trace_that_it_would_lose_a_part_of(tmp_path, form):
    with pytest.raises(ValueError, match="not a valid Chrome trace"):
        merge_chrome_traces(
            write(tmp_path / "a.json", form % json.dumps(outer())), cycle_trace(), tmp_path / "c"
        )
