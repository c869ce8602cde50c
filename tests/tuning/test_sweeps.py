"""Finding constants, and writing values, on made-up sources."""

import pytest

from orchestrator import UsageError
from orchestrator.task.model import load_task
from orchestrator.task.sources import list_sources
from orchestrator.tuning.sweeps import Plan

HEADER = "ascendc_op/k.h"
CMAKE = "ascendc_op/CMakeLists.txt"


@pytest.fixture
def plan(tmp_path):
    def make(files, sweeps, limit=64):
        for name, content in ({"kernel.py": ""} | files).items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        task = load_task(tmp_path)
        return Plan(task, list_sources(task).files, sweeps, limit)

    return make


def refusal(plan, files, sweeps):
    with pytest.raises(UsageError) as caught:
        plan(files, sweeps)
    return str(caught.value)


# The value of TILE is between « and ».
CPP = [
    "constexpr int32_t TILE = «4096»;",
    "class K { static constexpr uint32_t TILE = «4 * 1024»; };",
    "int const TILE=«4096»;",
    "void f() { const Shape TILE{1, f(2)}; }\nconst int TILE{«Min(1, 2)»};",
    "static const unsigned long long TILE{«4096»};",
    "constexpr std::size_t TILE(«4096»);",
    "constexpr auto TILE = «4096»ULL;",
    "constexpr int A = f(1, 2), TILE = «4'096», B{3};",
    "constexpr int A{1}, TILE = «Pick<A, B>::value», C = 2;",
    "inline constexpr int TILE =\n    «A << 2»;  // TILE = 3;",
    "void f() const { const int TILE = «4096»; }\nvoid g(const int TILE = 1, int n = 0);",
    "#define TILE «4096» // 每块的长度\n#define TILE_2 3\n#define F(TILE) TILE",
    "#ifndef TILE\n  #  define TILE \\\n («4 * 1024»)  /* x */\n#endif",
    "enum { A, B = f(1, 2), TILE = «4096» };",
    "enum class E : int32_t {\n  TILE = «4096»,  // x\n  A,\n};",
    "template <typename T, int TILE = «4096»> class K;",
    "int main() { uint32_t TILE = «4096»; }",
    "void f() { int TILE = 1; }\nconstexpr int TILE = «4096»;",
    '/* const int TILE = 1; */ auto s = "const int TILE = 2;"; char c = \'"\';\nconst int TILE = «4096»;',
    'auto s = R"(\n#define TILE 1\n)";\nif constexpr (TILE == 2) {}\nconst int TILE = «4096»;',
]
PYTHON = [
    "TILE = «4096»  # 每块的长度\ndef f():\n    k[g](TILE=TILE)",
    "TILE: tl.constexpr = «4 * 1024»",
    "TILE = tl.constexpr(«4096»)",
    "名字 = '块'; TILE = «4096»",
    "A, TILE = 1, «4096»",
    "TILE = (\n    «4096»\n)\n'TILE = 1'",
    "def k(x, TILE: tl.constexpr = «4096»): pass",
    "def f():\n    TILE = «4096»\n    k[g](TILE=TILE)",
    "class M:\n    def __init__(self):\n        self.TILE = «4096»",
    "k[g](x, TILE=«4096»)",
    "@triton.autotune([triton.Config({'TILE': «4096»})], [])\ndef k(TILE: tl.constexpr): pass",
]
CMAKES = [
    "# set(TILE 1)\nset(TILE «4096»)\nadd_definitions(-DTILE=${TILE})",
    'SET(TILE "«4096»" CACHE STRING "长度")',
    "target_compile_definitions(k PRIVATE A=1 TILE=«4096»)",
    "target_compile_options(k PRIVATE $<$<COMPILE_LANGUAGE:ASC>:-DTILE=«4096»>)",
]
SOURCES = [
    (file, text) for file, texts in ((HEADER, CPP), ("kernel.py", PYTHON), (CMAKE, CMAKES)) for text in texts
]


@pytest.mark.parametrize(("file", "text"), SOURCES)
def test_only_the_value_changes_however_the_file_is_saved(plan, file, text):
    before, value, after = text.replace("»", "«").split("«")
    for encoding, ending, top in (
        ("utf-8", "\n", ""),
        ("utf-8-sig", "\r\n", ""),
        ("gbk", "\r\n", "# coding: gbk\n"),
    ):
        top = top if file == "kernel.py" else ""
        old, new = (
            f"{top}{before}{each}{after}\n".replace("\n", ending).encode(encoding) for each in (value, 7)
        )
        made = plan({file: old}, {"TILE": [7]})
        assert [made.contents(values) for values in made.combinations()] == [{file: old}, {file: new}]


def test_the_present_values_come_first_in_any_spelling(plan):
    text = "const int TILE = 4 * 1024, BUFFERS = 2U;"
    made = plan({HEADER: text}, {"TILE": [2048, 4096, "0x800"], "BUFFERS": "1,2"})
    assert [tuple(values.values()) for values in made.combinations()] == [
        ("4096", "2"),
        ("2048", "1"),
        ("2048", "2"),
        ("4096", "1"),
    ]
    assert made.contents({"TILE": "4096", "BUFFERS": "1"})[HEADER] == text.replace("2U", "1U").encode()


def test_arithmetic_stays_whole_in_a_macro(plan):
    made = plan({HEADER: "#define TILE 4096\n"}, {"TILE": ["2*1024"]})
    assert made.contents({"TILE": "2*1024"})[HEADER] == b"#define TILE (2*1024)\n"


@pytest.mark.parametrize("file", [HEADER, "kernel.py", CMAKE])
@pytest.mark.parametrize(
    "value", ["1; x", "1\n2", "1 /* x", "1 //", "1 # x", "1)+(2", '"x', "1}", "1\\", "${X}", "\uff11", "1 2"]
)
def test_a_value_cannot_leave_its_definition(plan, file, value):
    text = {HEADER: "const int TILE = 1;", "kernel.py": "TILE = 1", CMAKE: "set(TILE 1)"}[file]
    assert "cannot be the value of TILE" in refusal(plan, {file: text}, {"TILE": [value]})


def test_a_name_in_several_places_must_be_chosen(plan):
    files = {
        HEADER: "#if A\n#define N 1\n#else\n#define N 2\n#endif",
        "ascendc_op/host.cpp": "const int N = 1;",
    }
    said = refusal(plan, files, {"N": [3]})
    assert all(each in said for each in ("k.h:2:N = 1", "k.h:4:N = 2", "--sweep ascendc_op/host.cpp:N="))
    assert "2 places" in refusal(plan, files, {"k.h:N": [3]})
    assert "not defined at k.h:3" in refusal(plan, files, {"k.h:3:N": [3]})
    assert "set the same value" in refusal(plan, files, {"host.cpp:N": [3], "*:N": [4]})
    for name, lines in (("host.cpp:N", [1]), (f"{HEADER}:4:N", [4]), ("*.h:N", [2, 4]), ("*:N", [1, 2, 4])):
        assert sorted(place.line for place in plan(files, {name: [3]}).sweeps[0].places) == lines
    every = plan(files, {"*:N": [1]})
    assert [every.contents(values)[HEADER].count(b"N 1") for values in every.combinations()] == [1, 2]


def test_a_missing_name_lists_the_likely_ones(plan):
    said = refusal(plan, {HEADER: "const int kBuffers = 2, kMaxTileLength = 8;"}, {"TILE": [1]})
    assert said.index("k.h:1:kMaxTileLength = 8") < said.index("kBuffers")


@pytest.mark.parametrize("name", ["TILE", "reference.py:TILE", "*:TILE"])
def test_what_may_not_be_edited_is_never_swept(plan, name):
    files = {
        "reference.py": "TILE = 1",
        HEADER: "const int TILE = 1;",
        "task.yaml": "editable_files: [kernel.py, reference.py]",
    }
    assert "may not be edited" in refusal(plan, files, {name: [2]})


@pytest.mark.parametrize(
    ("sweeps", "words"),
    [
        ({"A": range(9), "B": range(9)}, "81 combinations"),
        ({"A": range(10**12)}, "over 64 combinations"),
        ({"A": "1,,2"}, "is empty"),
        ({"A": []}, "no values"),
        ({"A B": [1]}, "not a name"),
        ({}, "nothing to sweep"),
    ],
)
def test_bad_sweeps_are_refused(plan, sweeps, words):
    assert words in refusal(plan, {"kernel.py": "A = B = 1"}, sweeps)
