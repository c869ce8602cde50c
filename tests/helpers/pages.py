"""Reading rendered pages, and text that tries not to stay text."""

import os
import re
import shutil
import subprocess
from html.parser import HTMLParser

import pytest
from markdown_it import MarkdownIt

MARKUP = '<i>a</i> & [red]b[/] *c* | `d` ``` [e](f) {{ 7 * 7 }} "g" ]]> \\| :smile:'
AWKWARD = f"{MARKUP}\x00\x07\x1b]0;title\x07\x1b[31m\x9b\r\u202e\uffff\n```\n# 算子"
CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202e\uffff]")


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags.append((tag, [name for name, _ in attrs]))

    def handle_data(self, data):
        self.text += data


def as_html(markdown):
    return MarkdownIt("commonmark").enable("table").render(markdown)


def in_a_browser(path):
    browser = next(filter(None, map(shutil.which, ("chromium", "chromium-browser"))), None)
    if not browser:
        pytest.skip("chromium is not on PATH")
    command = [
        browser,
        "--headless",
        *(["--no-sandbox"] if os.geteuid() == 0 else []),
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
        "--no-first-run",
        "--disable-quic",
        f"--user-data-dir={path.parent / 'browser'}",
        "--dump-dom",
        path.as_uri(),
    ]
    return Page(
        subprocess.run(command, capture_output=True, encoding="utf-8", check=True, timeout=120).stdout
    )
