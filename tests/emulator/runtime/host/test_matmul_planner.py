"""The host's planner of the Matmul: legal plans, obeyed requests, the vendor's splits, and refusals."""

import json
import subprocess
from math import ceil
from pathlib import Path
from types import SimpleNamespace

import pytest
from emulated import ARCHS
from support import environment_with

from orchestrator import execute_command
from orchestrator.model.chips import find_chip
from orchestrator.targets.emulator import EmulatorTarget

GM, VECOUT, TSCM = 0, 10, 13
ND, NZ = 0, 1
FLOAT, HALF, INT8, INT32, STRING, BF16, INT4 = 0, 1, 2, 3, 13, 27, 29
BITS = {FLOAT: 32, HALF: 16, BF16: 16, INT8: 8, INT4: 4}
FIRST_M, FIRST_N = 1, 2
OUTER_PRODUCT, BUFFER_33 = 1, 2


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    path = tmp_path_factory.mktemp("planner") / "plans"
    source = Path(__file__).with_name("plans.cpp")
    command = ["bisheng", "-std=c++17", "-Wall", "-Wextra", "-Werror", str(source), "-o", str(path)]
    assert execute_command(command).exit_code == 0
    return path


@pytest.fixture
def plans(program):
    def run(requests, arch="dav-2201", **more):
        lines = [
            ";".join(" ".join(map(str, [name, *rest])) for name, rest in each.items()) for each in requests
        ]
        variables = environment_with(EmulatorTarget().chip_variables(find_chip(arch)) | more)
        output = subprocess.check_output([program], input="\n".join(lines), env=variables, text=True)
        return [
            json.loads(line, object_hook=lambda fields: SimpleNamespace(**fields)) for line in output.split()
        ]

    return run


def product(m, n, k, cores=1, dtype=HALF, turned=(0, 0), layout=ND, **more):
    types = {"A": (GM, layout, dtype, turned[0]), "B": (GM, layout, dtype, turned[1]), "C": (GM, ND, FLOAT)}
    return types | {"Dim": (cores,), "Shape": (m, n, k)} | more


def round_up(length, unit):
    return ceil(length / unit) * unit


def any_product(rng, **more):
    def length():
        return rng.choice(
            [rng.randint(1, 300), rng.randint(1, 20000), 16 * rng.randint(1, 400), 2 ** rng.randint(4, 14)]
        )

    settings = {
        "cores": rng.choice([1, 2, 8, 20, 24, 40, 48, rng.randint(1, 64)]),
        "dtype": rng.choice(list(BITS)),
        "turned": (rng.randint(0, 1), rng.randint(0, 1)),
    }
    optional = {
        "Bias": (GM, ND, FLOAT),
        "Traverse": (rng.choice([FIRST_M, FIRST_N]),),
        "BufferSpace": (1024 * rng.randint(16, 511), 1024 * rng.randint(4, 128)),
        "SplitK": (),
    }
    settings |= {name: value for name, value in optional.items() if rng.random() < 0.25}
    return product(length(), length(), length(), **settings | more)


def assert_legal(request, plan, arch="dav-2201"):
    """By the tables of the vendor's page on TCubeTiling."""
    chip, (m, n, k), bits = find_chip(arch), request["Shape"], BITS[request["A"][2]]
    l1, l0c = request.get("BufferSpace", (chip.l1_bytes - 256 * (arch == "dav-2201"), chip.l0c_bytes))
    assert (plan.M, plan.N, plan.Ka, plan.Kb, plan.isBias) == (m, n, k, k, "Bias" in request)
    assert 0 < plan.singleCoreM <= m
    assert 0 < plan.singleCoreN <= n
    assert plan.singleCoreK == k or ("SplitK" in request and plan.singleCoreK * bits % 256 == 0)
    assert plan.grid == [ceil(m / plan.singleCoreM), ceil(n / plan.singleCoreN)]
    assert plan.usedCoreNum == plan.grid[0] * plan.grid[1] * ceil(k / plan.singleCoreK) <= request["Dim"][0]

    k_unit = 256 // bits if (request["A"][3], request["B"][3]) == (0, 1) else max(16, 256 // bits)
    assert (plan.baseM % 16, plan.baseN % 16, plan.baseK % k_unit) == (0, 0, 0)
    a_tile = round_up(plan.baseM, 256 // bits if request["A"][3] else 1) * plan.baseK * bits // 8
    b_tile = round_up(plan.baseN, 1 if request["B"][3] else 256 // bits) * plan.baseK * bits // 8
    assert {plan.dbL0A, plan.dbL0B, plan.dbL0C} <= {1, 2}
    assert a_tile * plan.dbL0A <= chip.l0a_bytes
    assert b_tile * plan.dbL0B <= chip.l0b_bytes
    assert plan.baseM * plan.baseN * 4 * plan.dbL0C <= l0c
    assert plan.isBias * plan.baseN * 4 <= (1024 if arch == "dav-2201" else 4096)

    assert {plan.depthA1 / (plan.stepM * plan.stepKa), plan.depthB1 / (plan.stepN * plan.stepKb)} <= {1, 2}
    assert plan.depthA1 * a_tile + plan.depthB1 * b_tile + plan.isBias * plan.baseN * 4 <= plan.l1 <= l1
    loads = [ceil(plan.singleCoreK / (plan.baseK * step)) for step in (plan.stepKa, plan.stepKb)]
    assert max(loads) % min(loads) == 0
    assert loads[0] == 1 or plan.stepM == 1
    assert loads[1] == 1 or plan.stepN == 1
    assert plan.iterateOrder + 1 in request.get("Traverse", (FIRST_M, FIRST_N))


@pytest.mark.parametrize("arch", ARCHS)
def test_plans_are_legal(plans, rng, arch):
    requests = [any_product(rng) for _ in range(1000)]
    for request, plan in zip(requests, plans(requests, arch), strict=True):
        assert plan, request
        assert_legal(request, plan, arch)


def test_shares_of_fractal_operands_are_whole_fractals(plans, rng):
    requests = [any_product(rng, layout=NZ) for _ in range(200)]
    for request, plan in zip(requests, plans(requests), strict=True):
        assert_legal(request, plan)
        assert plan.singleCoreM % 16 == 0 or plan.singleCoreM == plan.M
        assert plan.singleCoreN % 16 == 0 or plan.singleCoreN == plan.N


def test_a_fixed_tile_is_obeyed(plans, rng):
    def request():
        m, n, k = rng.choice([16, 48, 128, 256]), rng.choice([32, 96, 128]), rng.choice([-1, 32, 64])
        lengths = (rng.randint(m, 5000), rng.randint(n, 5000), rng.randint(1, 5000))
        return product(*lengths, rng.randint(1, 48), rng.choice([HALF, FLOAT, INT8]), FixSplit=(m, n, k))

    requests = [request() for _ in range(300)]
    planned = [pair for pair in zip(requests, plans(requests), strict=True) if pair[1]]
    assert len(planned) > 200  # The rest have shares that are smaller than the tile.
    for asked, plan in planned:
        assert_legal(asked, plan)
        m, n, k = asked["FixSplit"]
        assert (plan.refused, plan.baseM, plan.baseN, plan.baseK) == (0, m, n, plan.baseK if k == -1 else k)


def test_alignments_and_ranges_are_obeyed(plans, rng):
    def request():
        m, n = rng.randint(1, 4000), rng.randint(1, 4000)
        limits = {"AlignSplit": (48, 80, -1), "SingleRange": (m // 2 + 64, -1), "SplitRange": (64, 96, 32)}
        return product(m, n, rng.randint(1, 999), rng.randint(2, 48), **limits)

    requests = [request() for _ in range(300)]
    for asked, plan in zip(requests, plans(requests), strict=True):
        assert_legal(asked, plan)
        assert plan.singleCoreM % 48 == 0 or plan.singleCoreM == plan.M
        assert plan.singleCoreN % 80 == 0 or plan.singleCoreN == plan.N
        assert plan.singleCoreM <= asked["SingleRange"][0]
        assert (plan.baseM <= 64, plan.baseN <= 96, plan.baseK <= 32) == (True, True, True)


def test_powers_of_two_are_cut_evenly(plans):
    sides = [2**power for power in range(4, 12)]
    requests = [product(m, n, 512, cores) for m in sides for n in sides for cores in (8, 20, 24, 25, 40, 48)]
    for request, plan in zip(requests, plans(requests), strict=True):
        tails = (plan.M % plan.singleCoreM, plan.N % plan.singleCoreN)
        assert (*tails, plan.singleCoreM % plan.baseM, plan.singleCoreN % plan.baseN) == (0, 0, 0, 0), request


def test_evening_can_be_turned_off(plans):
    requests = [product(1024, 1024, 1024, 48), product(176, 1680, 608), product(1680, 176, 608)]
    even, uneven = plans(requests), plans(requests, ASCEND_EMULATOR_UNEVEN_SPLITS="1")
    assert [(found[0].singleCoreM, found[0].singleCoreN) for found in (even, uneven)] == [
        (128, 256),
        (94, 256),
    ]
    assert [plan.baseM for plan in uneven[1:]] == [128, 128]


def test_a_tile_that_divides_the_share_wins_if_it_is_nearly_as_large(plans):
    found = plans([product(1680, 176, 608), product(16 * 107, 176, 608)])
    assert [(plan.baseM, plan.baseN) for plan in found] == [(112, 176), (128, 176)]


@pytest.mark.parametrize(("arch", "tile"), [("dav-2201", (128, 256, 64)), ("dav-3510", (256, 256, 64))])
def test_a_large_product_keeps_the_cubes_busy(plans, arch, tile):
    requests = [product(side, side, side, cores) for side in (4096, 8192) for cores in (20, 24, 40, 48)]
    for request, plan in zip(requests, plans(requests, arch), strict=True):
        assert (plan.baseM, plan.baseN, plan.baseK, plan.dbL0A, plan.dbL0B) == (*tile, 2, 2)
        assert plan.M * plan.N / (plan.singleCoreM * plan.singleCoreN * request["Dim"][0]) >= 0.85
        assert (plan.depthA1, plan.depthB1) == (2 * plan.stepKa, 2 * plan.stepKb)
        assert min(plan.stepKa, plan.stepKb) >= (4 if arch == "dav-2201" else 2)


# What the vendor's unit tests expect of these requests, and what its samples' kernels rely on.
@pytest.mark.parametrize(
    ("request_", "expected"),
    [
        (product(64, 64, 64), {"baseM": 64, "l1": 16384}),
        (product(2048, 64, 64), {"baseM": 256, "l1": 270336}),
        (product(64, 2048, 64), {"baseM": 64, "l1": 270336}),
        (product(8272, 3216, 16), {"baseK": 16}),
        (product(64, 64, 64, 2, INT8), {"l1": 6144}),
        (product(144, 256, 32, dtype=INT4), {"baseK": 64}),
        (product(28, 784, 16, dtype=INT8, turned=(0, 1), Sparse=()), {"baseK": 64}),
        (product(16, 2048, 128, FixSplit=(16, 2048, -1)), {"dbL0B": 1}),
        (product(1948, 27648, 24, 24, FLOAT, (0, 1)), {"singleCoreM": 1948, "baseK": 24}),
        (product(2048, 256, 128, 24, SingleShape=(128, -1, -1)), {"usedCoreNum": 24, "singleCoreN": 256}),
        (product(64, 64, 64, OrgShape=(128, 256, 64, 80)), {"M": 128, "N": 256, "Kb": 80, "singleCoreM": 64}),
        (product(1024, 640, 256, 2, FixSplit=(256, 128, -1)), {"singleCoreM": 512, "singleCoreN": 640}),
        (
            product(384, 512, 192, 24, FLOAT, SplitK=(), Schedule=(BUFFER_33,)),
            {"singleCoreN": 256, "singleCoreK": 96, "baseM": 128, "baseK": 32, "stepM": 3, "stepKb": 3},
        ),
        (product(2048, 20480, 16, Schedule=(OUTER_PRODUCT,)), {"shareL0CSize": 65536}),
    ],
)
def test_the_vendors_choices(plans, request_, expected):
    (plan,) = plans([request_])
    assert {name: getattr(plan, name) for name in expected} == expected


@pytest.mark.parametrize(
    ("planned", "change"),
    [
        (product(64, 64, 64), {"Shape": (64, 64, 0)}),
        (product(64, 64, 64), {"Shape": (-1, -1, -1)}),
        (product(64, 64, 64), {"Dim": (0,)}),
        (product(64, 64, 64), {"A": (GM, ND, STRING, 0)}),
        (product(512, 512, 512, FixSplit=(128, 256, -1)), {"FixSplit": (256, 256, -1)}),
        (product(512, 512, 512, FixSplit=(128, 128, 256)), {"FixSplit": (128, 128, 512)}),
        (product(512, 512, 512, FixSplit=(16, 512, -1)), {"Bias": (GM, ND, FLOAT)}),
        (product(12, 64, 64, FixSplit=(16, -1, -1)), {"FixSplit": (32, -1, -1)}),
        (product(512, 512, 64, 4, FixSplit=(128, -1, -1)), {"SingleShape": (64, -1, -1)}),
        (product(512, 1024, 512, 16, FixSplit=(128, 128, -1)), {"Dim": (48,)}),
        (product(64, 64, 64, BufferSpace=(1024, -1)), {"BufferSpace": (992, -1)}),
        (product(32, 2048, 80, BatchNum=(1,)), {"BatchNum": (2,)}),
        (product(16, 16, 2048), {"Schedule": (OUTER_PRODUCT,)}),
        (product(384, 512, 192, 24, FLOAT), {"Schedule": (BUFFER_33,)}),
        (product(1024, 512, 512, dtype=FLOAT), {"Schedule": (BUFFER_33,)}),
    ],
)
def test_refusals(plans, planned, change):
    assert [plan is not None for plan in plans([planned, planned | change])] == [True, False]


def test_a_setter_refuses_what_is_off_a_fractal_or_beyond_the_chip(plans):
    changes = [{"FixSplit": (24, -1, -1)}, {"FixSplit": (16, 0, -1)}, {"BufferSpace": (1 << 20, -1)}]
    found = plans([product(64, 64, 64, **change) for change in changes])
    assert [(plan.refused, plan.baseM) for plan in found] == [(1, 64)] * 3


def test_operands_that_the_kernel_keeps_in_l1_take_no_room(plans):
    requests = [product(128, 64, 512, A=(position, ND, HALF, 0)) for position in (GM, VECOUT, TSCM)]
    assert [plan.l1 // 1024 for plan in plans(requests)] == [192, 192, 64]


def test_configurations_and_constant_tilings(tmp_path):
    source = Path(__file__).with_name("constant_tilings.asc")
    command = ["bisheng", "--npu-arch=dav-2201", "-c", str(source), "-o", str(tmp_path / "object.o")]
    assert execute_command(command).exit_code == 0
