"""Estimates in the terminal, in Markdown and on the page."""

import io
import re

import pytest
from made_up_estimates import ADD_TEXT, estimate
from pages import Page

from orchestrator.model.call_summary import Advice
from orchestrator.model.estimate import CriticalLine
from orchestrator.model.metrics import metrics_of
from orchestrator.report.cost_columns import cost_columns
from orchestrator.report.estimate_tables import costliest_line_column, critical_path_table
from orchestrator.report.estimate_wording import format_estimate
from orchestrator.report.html import render_html
from orchestrator.report.markdown import render_markdown, render_overview
from orchestrator.report.tables import estimate_table
from orchestrator.report.terminal import print_summary
from orchestrator.report.wording import costliest_cases

from . import samples


def terminal(result):
    print_summary(result, stream := io.StringIO())
    return stream.getvalue()


@pytest.fixture(params=[terminal, render_markdown, lambda result: Page(render_html(result)).text])
def shown(request):
    def text_of(run):
        run.metrics = metrics_of(run.cases)
        return request.param(samples.result_of(run))

    return text_of


@pytest.mark.parametrize(
    ("us", "text"),
    [
        (0.0432, "0.043"),
        (5.96, "6.0"),
        (9.96, "10"),
        (46.3, "46"),
        (347.2, "350"),
        (12840, "13,000"),
        (0, "0"),
    ],
)
def test_an_estimate_has_two_digits(us, text):
    assert format_estimate(us) == f"~{text} us"


def test_a_case_has_its_range_its_limit_its_lines_and_its_speed_up(shown):
    text = shown(samples.estimated())
    expected = ["not measured", "~400 us", "320 to 500", "copy in (MTE2)", "~2.0x", "add.asc:20", ADD_TEXT]
    expected += ["Reference", "~1,200 us", "speed-up ~3.0x (rough)", "96.0/192 KiB"]
    assert [part for part in expected if part not in text] == []
    assert text.count("(rough)") >= 2  # The reference's column, and the mean.
    assert re.findall(r"(?<![~\d.,])[\d.,]+ us", text) == []
    assert [part for part in ("Latency", "cleared", "Estimate (rough)") if part in text] == []


def test_the_terminals_tables_fit_with_long_inputs():
    run = samples.estimated()
    for case in run.cases:
        case.description = "bfloat16[4096, 7168], float32[4096, 7168] strided, bfloat16[7168], 1e-06"
    rows = [line for line in terminal(samples.result_of(run)).splitlines() if line.startswith("    ")]
    assert any("~400 us" in row for row in rows)
    assert max(map(len, rows)) <= 110


def test_it_says_what_is_rough_and_where_it_starts(shown):
    assert "not measured, rough, from a cleared L2" in shown(samples.estimated(rough=True, start="cleared"))
    run = samples.estimated()
    run.cases[4].profile.estimate.rough = True
    assert "rough ~400 us" in shown(run)


def test_a_reason_is_given_once_and_no_mean_hides_its_cases(shown):
    run = samples.estimated()
    for case in run.cases[1:3]:
        case.profile.estimate, case.profile.no_estimate = None, "Sort has no cost."
    text = shown(run)
    assert text.count("Sort has no cost.") == text.count("none for cases 1, 2: Sort") == 1
    assert "the mean of" not in text


def test_a_case_that_only_torch_computes_is_shown(shown):
    run = samples.estimated()
    run.cases[0].profile.estimate = estimate(900, text="x.clone()", rough=True)
    text = shown(run)
    assert ("rough ~900 us" in text, "x.clone()" in text) == (True, True)


def test_advice_says_what_it_would_save(shown):
    run = samples.estimated()
    run.cases[4].profile.advice = [Advice(kind="single_buffer", message="Turns.", hint="Two.", saves_us=101)]
    assert re.search(r"Turns\. Estimated saving: .*100 us \(25%\)", shown(run))


def test_the_costliest_case_has_the_longest_estimate_not_the_most_bytes():
    assert costliest_cases(samples.estimated())[0].index == 4
    assert costliest_cases(samples.passed())[0].index == 9


def test_the_calls_of_one_line_are_one_step():
    whole = estimate(10)
    whole.lines.append(CriticalLine(api="Mul", file=whole.lines[1].file, line=20, pipe="aiv_vec", us=3.5))
    times, *_, sources = critical_path_table(whole)
    assert (len(times.cells), times.cells[0].text, sources.cells[0].text) == (3, "~6.5 us", ADD_TEXT)


def test_the_costliest_line_names_its_file():
    assert costliest_line_column([estimate(10)]).cells[0].text == "DataCopy, add.asc:10: 60%"


def test_beside_cube_cores_the_others_are_called_vector_cores():
    case = costliest_cases(samples.estimated())[0]

    def titles():
        return [column.title for column in cost_columns([case]) if "ores" in column.title]

    assert titles() == ["Cores"]
    case.profile.counts.cube_cores_used = 1
    assert titles() == ["Vector cores", "Cube cores"]


def test_torchs_operators_of_one_line_are_told_apart():
    whole, line = estimate(10), {"file": "kernel.py", "line": 3, "text": "-x * y", "pipe": "aiv_vec"}
    whole.lines = [CriticalLine(api="aten::mul", us=6, **line), CriticalLine(api="aten::neg", us=4, **line)]
    sources = [cell.text for cell in critical_path_table(whole)[-1].cells]
    assert sources == ["aten::mul in -x * y", "aten::neg in -x * y"]


def test_only_inputs_of_one_layout_are_counted_together():
    cases = samples.estimated().cases[1:3]
    cases[0].description, cases[1].description = "f[2] strided, f[2] strided", "f[2], f[2] strided"
    assert [cell.text for cell in estimate_table(cases)[1].cells] == [
        "2 x f[2] strided",
        "f[2], f[2] strided",
    ]


def test_an_overview_of_several_runs_has_their_estimates():
    text = render_overview(samples.result_of(samples.estimated(), samples.timed_on_npu()))
    assert "| Estimate | Estimated speed-up |" in text
    assert text.count("~3.0x") == 1
