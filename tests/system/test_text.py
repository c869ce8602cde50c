import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from orchestrator.system.files import decode_text

FILES = [
    "name: {}\n",
    "# {}\r\nname: add\r\nreference: ref/model.py\r\narch: ascend910b2\r\n",
    "Name,Type,Duration(us)\n{},Add,1.5\n",
    "# The kernel adds two tensors, element by element.\n" * 90 + "author: {}\n" + "seed: 1\n" * 40,
]
CHINESE = ["加", "加法", "昇腾算子", "矩陣", "融合softmax算子", "两个张量相加。"]
WESTERN = ["Müller", "José", "Größe", "opération élémentaire", "“fast” add", "20 €", "±1e-3"]
SAVED = [
    *((word, "gbk") for word in CHINESE),
    *((word, "cp1252") for word in WESTERN),
    *((word, form) for word in (*CHINESE, *WESTERN, "ÄÖÜ") for form in ("utf-8", "utf-8-sig", "utf-16")),
]


@pytest.mark.parametrize(("word", "encoding"), SAVED)
def test_a_word_in_a_short_file(word, encoding):
    texts = [file.format(word) for file in FILES]
    assert [decode_text(text.encode(encoding)) for text in texts] == texts


@settings(derandomize=True, deadline=None, database=None)
@given(st.text().filter(lambda text: not text.startswith("\ufeff")))
def test_utf8_is_never_read_as_anything_else(text):
    assert decode_text(text.encode()) == text


def test_a_coding_line_is_not_believed():
    text = "# coding: cp1252\nname: 加法\n"
    assert decode_text(text.encode()) == decode_text(text.encode("gbk")) == text


def test_bytes_of_no_encoding_leave_the_rest_readable():
    assert decode_text(b"# \x81 \xff\nname: add\n").endswith("\nname: add\n")
