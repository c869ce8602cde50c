"""The Matmul API against torch, with seeded shapes and tilings. Inputs are small integers: sums are exact."""

import re
from pathlib import Path

import pytest
import torch
from emulated import ARCHS, run_kernel

import orchestrator

SOURCE = Path(__file__).with_name("matmul.asc")
TILING_HEADER = Path(orchestrator.__file__).parent / "emulator/include/ascendc/cube_tiling.h"
OPTIONS = (
    "way",
    "transposes_a",
    "transposes_b",
    "atomic",
    "scale",
    "has_scales",
    "a_count",
    "b_count",
    "rounds",
)
ALL, TILES, ALL_LATER, TILES_IN_UB, TILES_LATER, PARTS_OF_K, ALL_IN_UB, BATCH, BATCHES_LATER = range(9)
WORKSPACE_BYTES = 18 << 20

pytestmark = pytest.mark.parametrize("arch", ARCHS)


def tiling_fields():
    shapes, buffers, batches = (
        re.findall(r"\bF\((\w+)\)", part) for part in TILING_HEADER.read_text().split("#define")[1:4]
    )
    return [*shapes, *batches, *buffers]


def make_case(rng, m, n, k, *, cores=1, unit=16, **fields):
    """A legal tiling for either scheme, and the options of matmul.h's Case."""
    case = {
        "M": m,
        "N": n,
        "Ka": k,
        "Kb": k,
        "singleCoreM": -(-m // cores),
        "singleCoreN": n,
        "singleCoreK": k,
    }
    case |= {name: unit * rng.randint(1, 3) for name in ("baseM", "baseN", "baseK")}
    case |= {name: rng.randint(1, 2) for name in ("dbL0A", "dbL0B", "dbL0C")}
    case |= {"iterateOrder": rng.randint(0, 1), "isBias": rng.randint(0, 1)} | fields
    case["usedCoreNum"] = -(-m // case["singleCoreM"])
    for step, step_k, depth in (("stepM", "stepKa", "depthA1"), ("stepN", "stepKb", "depthB1")):
        case.setdefault(step, rng.randint(1, 3))
        case[step_k] = -(-k // case["baseK"]) if case[step] > 1 else rng.randint(1, 2)
        case[depth] = case[step] * case[step_k] * rng.randint(1, 2)
    return case


def numbers(*shape, dtype=torch.float16):
    return torch.randint(-3, 4, shape).to(dtype)


def multiply(kernel, arch, case, a, b, c, bias=None, scales=None):
    parameters = torch.tensor([case.get(name, 0) for name in (*tiling_fields(), *OPTIONS)], dtype=torch.int32)
    text = SOURCE.read_text()
    rows = [torch.zeros(1) if row is None else row for row in (bias, scales)]
    workspace = torch.empty(
        WORKSPACE_BYTES if f"CLIENT({kernel}," in text or f"CLIENT, {kernel}," in text else 1,
        dtype=torch.uint8,
    )
    outcome = run_kernel(
        SOURCE, kernel, a, b, *rows, c, workspace, parameters, arch=arch, blocks=case["usedCoreNum"]
    )
    assert outcome.findings == [], case
    return outcome.tensors[4]


def stored(matrix, case, name):
    return matrix.T if case.get(f"transposes_{name}") else matrix


def operands(case, dtype=torch.float16, bias_type=torch.float32):
    a, b = numbers(case["M"], case["Ka"], dtype=dtype), numbers(case["Kb"], case["N"], dtype=dtype)
    bias = numbers(case["N"], dtype=bias_type)
    return a, b, bias, a.double() @ b.double() + case["isBias"] * bias.double()


def shape(rng, unit=1):
    return [unit * rng.randint(1, 130 // unit) for _ in range(3)]


def transposes(rng):
    return {"transposes_a": rng.randint(0, 1), "transposes_b": rng.randint(0, 1)}


def to_nz(matrix, width=16):
    return matrix.unflatten(1, (-1, width)).transpose(0, 1)


@pytest.mark.parametrize("kernel", ["client_norm", "client_mdl", "cube_norm", "cube_mdl"])
def test_any_tiling_gives_the_product(rng, arch, kernel):
    for way in (ALL, TILES, ALL_LATER) * 5:
        atomic = rng.choice([0, 0, 1, 2, 3])
        case = make_case(rng, *shape(rng), cores=rng.randint(1, 4), way=way, atomic=atomic, **transposes(rng))
        a, b, bias, product = operands(case)
        before = numbers(*product.shape, dtype=torch.float32)
        expected = [product, product + before, product.maximum(before), product.minimum(before)][atomic]
        result = multiply(kernel, arch, case, stored(a, case, "a"), stored(b, case, "b"), before, bias)
        assert torch.equal(result, expected.float()), case


@pytest.mark.parametrize(
    ("kernel", "types", "transposed"),
    [
        ("half_half", (torch.float16,) * 3, ""),
        ("bfloat", (torch.bfloat16, torch.float32, torch.bfloat16), "b"),
        ("float_plain", (torch.float32,) * 3, ""),
        ("float_transposed", (torch.float32,) * 3, "ab"),
        ("int8_plain", (torch.int8, torch.int32, torch.int32), ""),
        ("int8_transposed", (torch.int8, torch.int32, torch.int32), "ab"),
    ],
)
def test_element_types(rng, arch, kernel, types, transposed):
    for way in (ALL, TILES) * 4:
        case = make_case(
            rng, *shape(rng), cores=2, way=way, **{f"transposes_{name}": 1 for name in transposed}
        )
        a, b, bias, product = operands(case, *types[:2])
        c = torch.zeros(product.shape, dtype=types[2])
        result = multiply(kernel, arch, case, stored(a, case, "a"), stored(b, case, "b"), c, bias)
        assert torch.equal(result, product.to(types[2])), case


def test_what_one_architecture_has(rng, arch):
    for _ in range(4):
        if arch == "dav-2201":
            case = make_case(rng, *shape(rng, 2), unit=64, baseM=32, baseN=64, baseK=64)
            a, b, bias, product = operands(case, torch.int8, torch.int32)
            a, b = (matrix[:, ::2] & 15 | matrix[:, 1::2] << 4 for matrix in (a, b))
            result = multiply("int4", arch, case, a, b, torch.zeros(product.shape, dtype=torch.int32), bias)
        else:
            case = make_case(rng, *shape(rng))
            a, b, bias, product = operands(case)
            result = multiply("columns", arch, case, a.T, b.T, torch.zeros(product.T.shape), bias).T
        assert torch.equal(result.double(), product), case


@pytest.mark.parametrize("by_column", [False, True])
def test_scales(rng, arch, by_column):
    for way in (ALL, TILES) * 2:
        case = make_case(rng, *shape(rng), cores=2, way=way, has_scales=by_column)
        a, b, bias, product = operands(case, torch.int8, torch.int32)
        scales = 2.0 ** torch.randint(-3, 2, (case["N"] if by_column else 1,))
        bits = scales.view(torch.int32)
        case["scale"] = 0 if by_column else int(bits)
        result = multiply("int8_half", arch, case, a, b, torch.zeros(product.shape).half(), bias, bits.long())
        assert torch.equal(result, (product * scales).half()), case


def test_nz_matrices(rng, arch):
    for way in (ALL, TILES) * 4:
        case = make_case(rng, *shape(rng, 16), way=way, **transposes(rng))
        a, b, bias, product = operands(case)
        a, b = to_nz(stored(a, case, "a")), to_nz(stored(b, case, "b"))
        result = multiply("nz", arch, case, a, b, torch.zeros(to_nz(product).shape), bias)
        assert torch.equal(result.double(), to_nz(product)), case


def test_aligned_rows(rng, arch):
    for _ in range(4):
        case = make_case(rng, *shape(rng))
        a, b, bias, product = operands(case)
        expected = torch.nn.functional.pad(product, (0, -case["N"] % 8))
        assert torch.equal(
            multiply("aligned", arch, case, a, b, torch.ones(expected.shape), bias).double(), expected
        )


def test_a_scalar_stands_for_a_row(rng, arch):
    case = make_case(rng, 1, 70, 90, isBias=0)
    a, b, _, _ = operands(case)
    assert torch.equal(multiply("scalar", arch, case, a, b, torch.zeros(70)), 2 * b.float().sum(0))


def test_a_triangular_policy_passes_over_tiles(rng, arch):
    case = make_case(rng, 64, 64, 40, baseM=16, baseN=16)
    a, b, bias, product = operands(case)
    kept = torch.kron(torch.ones(4, 4).triu(), torch.ones(16, 16))
    assert torch.equal(
        multiply("upper", arch, case, a, b, torch.zeros(64, 64), bias).double(), product * kept
    )


def test_a_kernels_own_copy_replaces_ours(rng, arch):
    case = make_case(rng, 40, 50, 48, baseM=16, baseK=16)
    a, b, bias, product = operands(case)
    spread = torch.cat([a, numbers(40, 48)], dim=1)
    assert torch.equal(
        multiply("own_copy", arch, case, spread, b, torch.zeros(40, 50), bias).double(), product
    )


@pytest.mark.parametrize("kernel", ["client_norm", "cube_mdl"])
def test_parts_of_k_add_up_in_l0c(rng, arch, kernel):
    case = make_case(rng, 45, 30, 200, cores=2, way=PARTS_OF_K, baseM=32, baseN=32, singleCoreK=48)
    a, b, bias, product = operands(case)
    assert torch.equal(multiply(kernel, arch, case, a, b, torch.zeros(45, 30), bias).double(), product)


@pytest.mark.parametrize(("kernel", "unit", "layout"), [("from_ub", 1, torch.clone), ("from_l1", 16, to_nz)])
def test_a_from_a_cores_own_memory(rng, arch, kernel, unit, layout):
    for way in (ALL, TILES) * 2:
        case = make_case(rng, *shape(rng, unit), way=way, **transposes(rng))
        a, b, bias, product = operands(case)
        a, b = layout(stored(a, case, "a")), stored(b, case, "b")
        assert torch.equal(
            multiply(kernel, arch, case, a, b, torch.zeros(product.shape), bias).double(), product
        ), case


def tiles_in_order(product, case):
    """iterateOrder 0 takes stepN tiles along N, then moves along M. 1 is its mirror image."""
    rows, columns = (
        range(-(-length // case[base]))
        for length, base in zip(product.shape, ("baseM", "baseN"), strict=True)
    )
    orders = [
        lambda row, column: (column // case["stepN"], row, column),
        lambda row, column: (row // case["stepM"], column, row),
    ]
    places = sorted(
        ((r, c) for r in rows for c in columns), key=lambda place: orders[case["iterateOrder"]](*place)
    )
    return [product.split(case["baseM"])[row].split(case["baseN"], 1)[column] for row, column in places]


@pytest.mark.parametrize("way", [TILES_IN_UB, TILES_LATER])
def test_tiles_reach_ub_packed_and_in_order(rng, arch, way):
    for _ in range(5):
        case = make_case(rng, rng.randint(1, 120), 8 * rng.randint(1, 15), rng.randint(1, 70), way=way)
        a, b, bias, product = operands(case)
        tiles = tiles_in_order(product, case)
        result = multiply(
            "into_ub", arch, case, a, b, torch.zeros(len(tiles), case["baseM"] * case["baseN"]), bias
        )
        for tile, packed in zip(tiles, result, strict=True):
            assert torch.equal(packed[: tile.numel()].double(), tile.flatten()), case


def test_a_whole_share_reaches_ub(rng, arch):
    case = make_case(rng, 100, 72, 50, cores=3, way=ALL_IN_UB)
    a, b, bias, product = operands(case)
    assert torch.equal(multiply("into_ub", arch, case, a, b, torch.zeros(100, 72), bias).double(), product)


@pytest.mark.parametrize("kernel", ["normal", "normal_on_cube"])
@pytest.mark.parametrize("counts", [(3, 3), (4, 1), (2, 6)])
def test_batches_broadcast(rng, arch, kernel, counts):
    m, n, k = (rng.randint(1, 60) for _ in range(3))
    case = make_case(rng, m, n, k, way=BATCH, transposes_b=1, a_count=counts[0], b_count=counts[1])
    a, b, bias = numbers(counts[0], m, k), numbers(counts[1], n, k), numbers(max(counts), 1, n).float()
    left, right = (each.float().repeat_interleave(max(counts) // len(each), 0) for each in (a, b))
    expected = left @ right.mT + case["isBias"] * bias
    assert torch.equal(multiply(kernel, arch, case, a, b, torch.zeros(expected.shape), bias), expected), case


@pytest.mark.parametrize(
    ("kernel", "inputs", "output"), [("bsngd", "bsngd", "bsngt"), ("sbngd", "sbngd", "bngst")]
)
@pytest.mark.parametrize("groups", [(2, 2, 2), (2, 1, 2), (2, 2, 1)], ids=["plain", "broadcast", "reduced"])
def test_layouts_of_heads(rng, arch, kernel, inputs, output, groups):
    sizes = {"b": 6, "s": rng.randint(1, 40), "t": rng.randint(1, 40), "n": 3, "d": rng.randint(1, 40)}
    case = make_case(rng, sizes["s"], sizes["t"], sizes["d"], way=BATCHES_LATER, transposes_b=1, isBias=0)
    case |= {"rounds": 18, "a_count": groups[0], "b_count": groups[1]}
    for name, group, (rows, columns) in zip("ABC", groups, ("sd", "td", "st"), strict=True):
        axes = ("B", "S1", "N", "G", "S2") if name == "C" else "BSNGD"
        lengths = (sizes["b"], sizes[rows], sizes["n"], group, sizes[columns])
        case |= {f"{name}LayoutInfo{axis}": length for axis, length in zip(axes, lengths, strict=True)}
    b_axes = inputs.replace("s", "t")
    a, b = (
        numbers(*(sizes.get(axis, g) for axis in axes))
        for axes, g in zip((inputs, b_axes), groups, strict=False)
    )
    expected = torch.einsum(f"{inputs},{b_axes}->{output}", a.float(), b.float())
    if groups[2] == 1:
        expected = expected.sum(output.index("g"))
    assert torch.equal(multiply(kernel, arch, case, a, b, torch.zeros(expected.shape)), expected), case
