"""The Matmul API against torch, with seeded shapes and tilings. Inputs are small integers: sums are exact."""

import re
from pathlib import Path

import pytest
import torch
from emulated import ARCHS, run_kernel

import orchestrator
from orchestrator.emulator.trace import Pipe, Space, read_trace
from orchestrator.model.estimate import TRACE_DIR_VARIABLE

SOURCES = sorted(Path(__file__).parent.glob("matmul*.asc"))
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
    "transposes_scales",
    "hf32",
    "omits_bias",
)
ALL, TILES, ALL_LATER, TILES_IN_UB, TILES_LATER, PARTS_OF_K, ALL_IN_UB, BATCH, BATCHES_LATER, IN_OWN_L0C = (
    range(10)
)
WORKSPACE_BYTES = 18 << 20


@pytest.fixture(params=ARCHS)
def arch(request):
    return request.param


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
    source, kind = next(
        (path, found[1])
        for path in SOURCES
        if (found := re.search(rf"(CLIENT|ON_CUBE)(\(|, ){kernel},", path.read_text()))
    )
    rows = [torch.zeros(1) if row is None else row for row in (bias, scales)]
    workspace = torch.empty(WORKSPACE_BYTES if kind == "CLIENT" else 1, dtype=torch.uint8)
    outcome = run_kernel(
        source, kernel, a, b, *rows, c, workspace, parameters, arch=arch, blocks=case["usedCoreNum"]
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


@pytest.mark.parametrize("kernel", ["client_mdl", "cube_mdl"])
@pytest.mark.parametrize("omits_bias", [False, True])
def test_a_full_l1_loses_a_buffer_only_to_a_bias_that_is_set(rng, tmp_path, monkeypatch, kernel, omits_bias):
    case = make_case(rng, 128, 256, 1024, baseM=128, baseN=256, baseK=64, dbL0C=1, stepM=1, stepN=1, isBias=1)
    case |= {"stepKa": 8, "depthA1": 16, "stepKb": 4, "depthB1": 8, "omits_bias": omits_bias}
    a, b, bias, product = operands(case | {"isBias": not omits_bias})
    monkeypatch.setenv(TRACE_DIR_VARIABLE, str(tmp_path))
    assert torch.equal(
        multiply(kernel, "dav-2201", case, a, b, torch.zeros(128, 256), bias).double(), product
    )
    loads = [event for _, event in read_trace(*tmp_path.iterdir())[1] if event.pipe == Pipe.MTE2]
    in_l1 = [part for load in loads for part in load.footprints if part.space == Space.L1]
    assert len({part.offset for part in in_l1 if part.bytes == 128 << 10}) == 3 + omits_bias


def test_int4(rng):
    for _ in range(4):
        case = make_case(rng, *shape(rng, 2), baseM=32, baseN=64, baseK=64)
        a, b, bias, product = operands(case, torch.int8, torch.int32)
        a, b = (matrix[:, ::2] & 15 | matrix[:, 1::2] << 4 for matrix in (a, b))
        result = multiply("int4", "dav-2201", case, a, b, torch.zeros(product.shape, dtype=torch.int32), bias)
        assert torch.equal(result.double(), product), case


def test_column_major_matrices(rng):
    for _ in range(4):
        case = make_case(rng, *shape(rng))
        a, b, bias, product = operands(case)
        result = multiply("columns", "dav-3510", case, a.T, b.T, torch.zeros(product.T.shape), bias)
        assert torch.equal(result.T.double(), product), case


def test_fp8(rng):
    case = make_case(rng, *shape(rng), unit=32)
    a, b, bias, product = operands(case, torch.float8_e5m2)
    assert torch.equal(
        multiply("fp8", "dav-3510", case, a, b, torch.zeros(product.shape), bias).double(), product
    )


def test_hf32_drops_the_last_bits(rng, arch):
    case = make_case(rng, 16, 16, 16, isBias=0)
    a, b = torch.full((16, 16), 1 + 2.0**-15), torch.eye(16)
    for hf32, expected in enumerate((a, torch.ones(16, 16))):
        assert torch.equal(
            multiply("float_plain", arch, case | {"hf32": hf32}, a, b, torch.zeros(16, 16)), expected
        )


@pytest.mark.parametrize("kernel", ["mx", "mx_transposed"])
@pytest.mark.parametrize("turned", range(4))
def test_mx_scales(rng, kernel, turned):
    m, n, k = rng.randint(1, 90), rng.randint(1, 90), rng.randint(1, 400)
    flips = dict.fromkeys(("transposes_a", "transposes_b"), kernel == "mx_transposed")
    case = make_case(rng, m, n, k, unit=32, baseK=64 * rng.randint(1, 2), transposes_scales=turned, **flips)
    a, b, bias, _ = operands(case, torch.float8_e4m3fn)
    of_a, of_b = (torch.randint(125, 130, (length, -(-k // 64), 2), dtype=torch.uint8) for length in (m, n))
    left, right = (
        matrix.double() * 2 ** (scales.flatten(1).repeat_interleave(32, 1)[:, :k].double() - 127)
        for matrix, scales in ((a, of_a), (b.T, of_b))
    )
    scales = [of_a.transpose(0, 1) if turned & 1 else of_a, of_b if turned & 2 else of_b.transpose(0, 1)]
    both = torch.cat([each.flatten() for each in scales])
    result = multiply(
        kernel, "dav-3510", case, stored(a, case, "a"), stored(b, case, "b"), torch.zeros(m, n), bias, both
    )
    assert torch.equal(result.double(), left @ right.T + case["isBias"] * bias), case


def test_a_sparse_b_keeps_two_terms_of_four(rng):
    for _ in range(4):
        m, n, k = rng.randint(2, 90), 16 * rng.randint(1, 6), 64 * rng.randint(1, 5)
        case = make_case(rng, m, n, k, baseK=64 * rng.randint(1, 2), transposes_b=1, isBias=0)
        a, kept = numbers(m, k, dtype=torch.int8), numbers(n, k // 4, 2, dtype=torch.int8)
        places = torch.rand(n, k // 4, 4).argsort()[..., :2].sort().values
        b = torch.zeros(n, k // 4, 4).scatter(2, places, kept.float()).flatten(1)
        indices = ((places - torch.tensor([0, 1])).view(n, -1, 4) << torch.arange(0, 8, 2)).sum(2).byte()
        c = torch.zeros(m, n, dtype=torch.int32)
        result = multiply("sparse", "dav-2201", case, a, kept, c, scales=to_nz(indices, 8))
        assert torch.equal(result.float(), a.float() @ b.T), case


@pytest.mark.parametrize("kernel", ["together", "dual_master"])
@pytest.mark.parametrize("way", [ALL, ALL_LATER])
def test_a_request_of_both_vector_cores_is_done_once(rng, arch, kernel, way):
    case = make_case(rng, *shape(rng), cores=2, way=way, atomic=1)
    a, b, bias, product = operands(case)
    assert torch.equal(multiply(kernel, arch, case, a, b, torch.zeros(product.shape), bias).double(), product)


def test_partial_outputs_add_up(rng, arch):
    case = make_case(rng, 40, 50, 100, way=TILES, atomic=1)
    a, b, bias, product = operands(case)
    assert torch.equal(multiply("partial", arch, case, a, b, torch.zeros(40, 50), bias).double(), product)
    last = (100 - 1) // case["baseK"] * case["baseK"]
    result = multiply("partial", arch, case | {"atomic": 0}, a, b, torch.zeros(40, 50), bias)
    assert torch.equal(result, a[:, last:].float() @ b[last:].float())


def test_sums_stay_in_the_kernels_own_l0c(rng):
    case = make_case(rng, 20, 48, 70, way=IN_OWN_L0C, baseM=32, baseN=48)
    a, b, bias, product = operands(case)
    assert torch.equal(
        multiply("own_l0c", "dav-2201", case, a, b, torch.zeros(20, 48), bias).double(), product
    )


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
@pytest.mark.parametrize(
    ("kernel", "arch"), [*(("into_ub", each) for each in ARCHS), ("straight_to_ub", "dav-3510")]
)
def test_tiles_reach_ub_packed_and_in_order(rng, kernel, arch, way):
    for _ in range(5):
        case = make_case(rng, rng.randint(1, 120), 8 * rng.randint(1, 15), rng.randint(1, 70), way=way)
        a, b, bias, product = operands(case)
        tiles = tiles_in_order(product, case)
        result = multiply(
            kernel, arch, case, a, b, torch.zeros(len(tiles), case["baseM"] * case["baseN"]), bias
        )
        for tile, packed in zip(tiles, result, strict=True):
            assert torch.equal(packed[: tile.numel()].double(), tile.flatten()), case


def test_each_vector_core_gets_half_of_a_tile(rng):
    case = make_case(rng, 64, 96, 50, way=TILES_IN_UB, baseM=32, baseN=48)
    a, b, bias, product = operands(case)
    result = multiply("halves_to_ub", "dav-3510", case, a, b, torch.zeros(4, 32, 48), bias)
    assert torch.equal(result.double(), torch.stack(tiles_in_order(product, case)))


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
