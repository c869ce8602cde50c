"""Names, messages and paths stay text, whatever they hold."""

import io
from xml.etree import ElementTree

import pytest
from made_up_estimates import launch_of, tiles
from pages import AWKWARD, CONTROL, MARKUP, Page, as_html, in_a_browser

from orchestrator.model.findings import Finding
from orchestrator.profiling.estimated_timeline import write_timeline
from orchestrator.report import write_reports
from orchestrator.report.html import render_html
from orchestrator.report.junit import render_junit
from orchestrator.report.markdown import render_markdown
from orchestrator.report.terminal import print_summary

from . import samples


def result_with(text, **fields):
    runs = [
        samples.mismatch(),
        samples.passed(),
        samples.timed_on_npu(),
        samples.estimated(text=text, file=text.replace("/", "")),
    ]
    runs[-1].cases[1].profile.no_estimate = text
    for run in runs:
        run.name = run.task = run.device = text
        run.artifacts = run.environment = {"verify_log": text, text: text}
        run.findings = [Finding(kind=text, message=text, hint=text, file=text, line=1, case=7)]
        for case in run.cases:
            case.description = text
            for output in case.outputs:
                output.name = text
            for kernel in case.profile.kernels if case.profile else []:
                kernel.name = kernel.core_type = text
    return samples.result_of(*runs, **fields)


def markdown_as_html(result):
    return as_html(render_markdown(result))


@pytest.mark.parametrize("render", [render_html, markdown_as_html])
def test_it_adds_no_element_to_a_page(render):
    page = Page(render(result_with(AWKWARD)))
    plain = Page(render(result_with("PLAIN")))
    assert page.tags == plain.tags
    assert page.text.count(MARKUP) + page.text.count(MARKUP.replace("/", "")) == plain.text.count("PLAIN")
    assert not CONTROL.search(page.text)


def test_it_adds_no_element_to_a_timeline(tmp_path):
    def page_with(text):
        path = write_timeline(tmp_path, [launch_of(tiles(19, text, text), kernel=text)] * 2)
        return Page(render_html(samples.result_of(samples.estimated({"timeline": str(path)}))))

    page, plain = page_with(AWKWARD), page_with("PLAIN")
    assert page.tags == plain.tags
    assert f"The longest launch of {MARKUP}" in page.text
    assert not CONTROL.search(page.text)


def test_it_leaves_junit_well_formed():
    root = ElementTree.fromstring(render_junit(result_with(AWKWARD)).encode())
    assert MARKUP in root.find(".//testcase").get("name")
    assert f"{MARKUP}\\x00" in root.find(".//failure").text


def test_it_sends_no_control_character_to_the_terminal():
    stream = io.StringIO()
    print_summary(result_with(AWKWARD, out_dir=AWKWARD), stream)
    assert f"error: {MARKUP}" in stream.getvalue()
    assert not CONTROL.search(stream.getvalue())


def test_a_browser_shows_it_as_text(tmp_path):
    write_reports(result_with(AWKWARD, out_dir=tmp_path))
    page = in_a_browser(tmp_path / "report.html")
    tags = [tag for tag, _ in page.tags]
    assert MARKUP in page.text
    assert tags.count("section") == 5
    assert not {"i", "script", "link", "img"} & set(tags)
