"""The drawing of a core's pipes."""

import re

import pytest
from made_up_estimates import ADD_TEXT, bar, launch_of, tiles
from pages import Page

from orchestrator.profiling.estimated_timeline import write_timeline
from orchestrator.report.html import render_html
from orchestrator.report.timeline_drawing import HEIGHT, WIDTH
from orchestrator.report.timeline_views import drawings_of

from . import samples


@pytest.fixture
def drawn(tmp_path):
    return lambda *launches: drawings_of(str(write_timeline(tmp_path, launches)))


def page_with(path):
    return render_html(samples.result_of(samples.estimated(artifacts={"timeline": str(path)})))


def area(lane, *, is_stall=False):
    """The share of the lane that is painted."""
    paths = "".join(shape.path for shape in lane.shapes if shape.is_stall == is_stall)
    return sum(float(w) * int(h) for w, h in re.findall(r"h([\d.]+)v(\d+)", paths)) / (WIDTH * HEIGHT)


def test_the_detail_is_four_tiles_after_the_pipeline_has_filled(drawn):
    whole, detail = drawn(launch_of(tiles(19)))
    assert (whole.title, detail.title) == ("The whole launch, on core 3", "A few tiles")
    assert (whole.overhead, *whole.marked) == pytest.approx((WIDTH / 20, WIDTH * 3 / 20, WIDTH * 4 / 20))
    copy, vector = detail.lanes
    assert [(lane.title, lane.busy) for lane in detail.lanes] == [
        ("copy in (MTE2)", "75%"),
        ("vector unit", "25%"),
    ]
    assert [label.words for label in copy.labels] == [["10", "DataCopy"]] * 4
    stall, work = (shape.tooltip for shape in vector.shapes)
    assert stall.startswith("stall at DeQue, add.asc:19")
    assert work.startswith(f"Add, add.asc:20\n{ADD_TEXT}\n~1.0 us")


def test_a_tile_is_a_round_of_the_outer_loop(drawn):
    rows = [bar("aiv_mte3", "DataCopy", 30, 1 + n / 8, 1.1 + n / 8) for n in range(8 * 19)]
    _, detail = drawn(launch_of([*rows, *tiles(19)]))
    assert len(detail.lanes[0].labels) == 4


@pytest.mark.parametrize("count", [19, 5000])
def test_what_is_painted_is_what_a_pipe_works_and_stalls(drawn, count):
    copy, vector = drawn(launch_of(tiles(count)))[0].lanes
    painted = [area(copy), area(vector), area(vector, is_stall=True)]
    assert painted == pytest.approx([0.75, 0.25, 0.75], abs=0.06)


def test_joined_bars_show_how_busy_the_pipe_is_and_stay_out_of_the_detail(drawn):
    joined = bar("aiv_vec", "Add", 20, 11, 1000, events=2000, busy=989 / 4)
    whole, detail = drawn(launch_of([*tiles(10), joined]))
    assert (area(whole.lanes[1]), area(whole.lanes[1], is_stall=True)) == (pytest.approx(0.25, abs=0.01), 0)
    assert not any(lane.is_sliced for lane in detail.lanes)


def test_a_short_launch_has_one_drawing_and_several_have_a_lane(drawn):
    assert len(drawn(launch_of(tiles(3)))) == 1
    operator = launch_of([], "aten::mul", latency_us=30)
    call, launch, _ = drawn(operator, launch_of(tiles(19)), launch_of(tiles(2)))
    assert [label.words[0] for label in call.lanes[0].labels] == ["aten::mul", "add", "add"]
    assert (launch.title, len(launch.lanes)) == ("The longest launch of add, on core 3", 2)
    assert [lane.title for drawing in drawn(operator) for lane in drawing.lanes] == ["launches"]


def test_the_page_does_not_grow_with_the_events(tmp_path):
    few, many = (page_with(write_timeline(tmp_path, [launch_of(tiles(n))])) for n in (200, 10_000))
    assert "A few tiles" in many
    assert len(many) <= len(few)
    assert "script" not in dict(Page(many).tags)


def test_a_timeline_that_is_gone_leaves_the_tables(tmp_path):
    page = Page(page_with(tmp_path / "gone.json"))
    assert "Critical path" in page.text
    assert "figure" not in dict(page.tags)
