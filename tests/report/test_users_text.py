"""Names, messages and paths stay text, whatever they hold."""

import io
import os
import re
import shutil
import subprocess
from html.parser import HTMLParser
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt

from orchestrator.findings import Finding
from orchestrator.report import write_reports
from orchestrator.report.html import render_html
from orchestrator.report.junit import render_junit
from orchestrator.report.markdown import render_markdown
from orchestrator.report.terminal import print_summary

from . import samples

MARKUP = '<i>a</i> & [red]b[/] *c* | `d` ``` [e](f) {{ 7 * 7 }} "g" ]]> \\| :smile:'
AWKWARD = f"{MARKUP}\x00\x07\x1b]0;title\x07\x1b[31m\x9b\r\u202e\uffff\n```\n# 算子"
CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202e\uffff]")


def result_with(text, **fields):
    runs = [samples.mismatch(), samples.passed(), samples.timed_on_npu()]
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


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags.append((tag, [name for name, _ in attrs]))

    def handle_data(self, data):
        self.text += data


def markdown_as_html(result):
    return MarkdownIt("commonmark").enable("table").render(render_markdown(result))


@pytest.mark.parametrize("render", [render_html, markdown_as_html])
def test_it_adds_no_element_to_a_page(render):
    page = Page(render(result_with(AWKWARD)))
    plain = Page(render(result_with("PLAIN")))
    assert page.tags == plain.tags
    assert page.text.count(MARKUP) == plain.text.count("PLAIN")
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
    browser = next(filter(None, map(shutil.which, ("chromium", "chromium-browser"))), None)
    if not browser:
        pytest.skip("chromium is not on PATH")
    write_reports(result_with(AWKWARD, out_dir=tmp_path))
    command = [
        browser,
        "--headless",
        *(["--no-sandbox"] if os.geteuid() == 0 else []),
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
        "--no-first-run",
        "--disable-quic",
        f"--user-data-dir={tmp_path / 'browser'}",
        "--dump-dom",
        (tmp_path / "report.html").as_uri(),
    ]
    page = Page(
        subprocess.run(command, capture_output=True, encoding="utf-8", check=True, timeout=120).stdout
    )
    tags = [tag for tag, _ in page.tags]
    assert MARKUP in page.text
    assert tags.count("section") == 3
    assert not {"i", "script", "link", "img"} & set(tags)
