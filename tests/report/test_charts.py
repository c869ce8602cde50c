import numpy
from pages import Page

from orchestrator.report.grid import grids_of
from orchestrator.report.html import render_html
from orchestrator.verify.workers.mismatch_map import wrong_map

from . import samples


def test_the_map_shows_a_wrong_tail_in_every_row():
    wrong = numpy.zeros((3, 5, 192), bool)
    wrong[..., -3:] = True
    assert wrong_map(numpy.flatnonzero(wrong), wrong.shape) == ["0" * 94 + "49"] * 15


def test_one_wrong_element_in_a_million_shows():
    assert wrong_map(numpy.array([999_999]), [1_000_000, 1]) == ["0" * 95 + "1"]
    assert wrong_map(numpy.array([0]), []) == ["9"]


def test_the_grid_has_a_row_for_an_arch_that_did_not_build():
    result = samples.result_of(samples.mismatch(), samples.compile_error(arch="ascend950pr_9599"))
    (grid,) = grids_of(result)
    assert [{case.status for case in row.cases} for row in grid.rows] == [
        {"passed", "failed", "skipped"},
        {"skipped"},
    ]
    result.runs[0].cases[7].outputs[0].wrong_map = ["0099"]
    html = render_html(result)
    assert "M2 0h1v1h-1zM3 0h1v1h-1z" in html
    assert "by arch and case" in Page(html).text
