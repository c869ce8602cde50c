"""Tables that are too wide for a terminal."""

from orchestrator.report.cells import Cell, Column
from orchestrator.report.console import table_lines
from orchestrator.report.folding import folded_lines


def table_of(text):
    return [
        Column("Inputs", "literal", [Cell(text), Cell("x")]),
        Column("Reference (rough)", "number", [Cell("~1 us"), Cell("~20 us")]),
    ]


def test_what_fits_is_left_as_it_is():
    assert list(folded_lines(table_of("a  b"))) == list(table_lines(table_of("a  b")))


def test_it_folds_between_shapes_and_loses_nothing():
    lines = [line[0] for line in folded_lines(table_of(", ".join(["float16[12, 345]"] * 12)))]
    texts = [text for text, _ in lines]
    assert max(map(len, texts)) <= 110
    assert "\n".join(texts).count("float16[12, 345]") == 12
    assert [text.split() for text, style in lines if style] == [["Reference"], ["Inputs", "(rough)"]]
    assert (texts[2].endswith(" ~1 us"), texts[-1].split()) == (True, ["x", "~20", "us"])


def test_a_long_word_stays_whole():
    assert any("k" * 200 in line[0][0] for line in folded_lines(table_of("k" * 200)))
