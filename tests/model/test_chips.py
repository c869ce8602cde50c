import pytest
from support import REPOSITORY, shared

from orchestrator import UsageError
from orchestrator.model.chips import all_chips, find_chip, find_chips


@pytest.mark.parametrize(
    "spelling", ["Ascend910B3", "ascend910b3", "910b3", "Ascend 910-B3", "dav-2201", "DAV_2201"]
)
def test_spellings(spelling):
    chip = find_chip(spelling)
    assert (chip.name, chip.npu_arch, chip.vector_cores, chip.ub_bytes) == (
        "ascend910b3",
        "dav-2201",
        40,
        196_608,
    )


def test_every_chip_and_arch_resolves_to_itself():
    assert all(find_chip(chip.name) == chip for chip in all_chips())
    assert all(find_chip(chip.npu_arch).npu_arch == chip.npu_arch for chip in all_chips())


def test_older_chips_are_not_taken_for_2201():
    assert [chip.npu_arch for chip in find_chips("910b, 310p3,310b1,910b")] == [
        "dav-1001",
        "dav-2002",
        "dav-3002",
    ]


@pytest.mark.parametrize(
    ("spelling", "nearest"),
    [("ascend910b9", "ascend910b"), ("950pr", "ascend950pr_9599"), ("dav-3511", "dav-3510")],
)
def test_unknown_name_gets_the_nearest(spelling, nearest):
    with pytest.raises(UsageError, match=f"Did you mean {nearest}"):
        find_chip(spelling)


def test_table_holds_all_of_its_source():
    ours = (REPOSITORY / "orchestrator/model/chips.csv").read_text().splitlines()
    source = shared("facts/chips.csv").read_text().splitlines()
    columns = len(source[0].split(","))
    assert set(source) <= {",".join(row.split(",")[:columns]) for row in ours}
