"""The Tensor API's copies and products, and the C API's beneath them, against torch."""

from pathlib import Path

import torch
from emulated import Fresh, run_kernel

SOURCE = Path(__file__).with_name("tensor_api.asc")


def run(name, *arguments):
    return run_kernel(SOURCE, name, *arguments, arch="dav-3510")


def factors(dtype, m, k, n):
    return [torch.randint(-4, 5, shape).to(dtype) for shape in ((m, k), (k, n))]


def assert_gives(outcome, expected):
    assert outcome.findings == []
    assert torch.equal(outcome.tensors[-1], expected)


def test_rows_with_a_relu(rng):
    for name, k in (("rows_of_half", 96), ("c_api", 32)):
        a, b = factors(torch.half, 37, k, 41)
        assert_gives(
            run(name, a, b, Fresh((37, 41), torch.half), 37, k, 41), (a.float() @ b.float()).relu().half()
        )


def test_columns(rng):
    a, b = factors(torch.float, 37, 64, 41)
    assert_gives(run("columns_of_float", a.T, b.T, Fresh((41, 37)), 37, 64, 41), (a @ b).T)


def test_bytes_whose_width_is_no_whole_square_with_a_scale(rng):
    a, b = factors(torch.int8, 37, 64, 41)
    expected = (a.float() @ b.float() / 2).half()
    assert_gives(run("scaled_bytes", a.T, b, Fresh((37, 41), torch.half), 37, 64, 41), expected)


def test_an_image_becomes_the_columns_of_a_convolution(rng):
    image, weights = torch.randint(-2, 3, (1, 32, 5, 7)).float(), torch.randint(-2, 3, (16, 32, 3, 3)).float()
    expected = torch.nn.functional.conv2d(image, weights, padding=1).permute(0, 2, 3, 1).half()
    columns = weights.view(16, 2, 16, 3, 3).permute(1, 3, 4, 2, 0).half()
    output = Fresh((1, 5, 7, 16), torch.half)
    assert_gives(run("convolution", image.half(), columns, output, 35, 288, 16), expected)


def test_each_vector_core_gets_half_of_the_rows(rng):
    a, b = factors(torch.half, 48, 64, 32)
    assert_gives(run("through_ub", a, b, Fresh((48, 32)), 48, 64, 32), a.float() @ b.float())


def test_the_c_api_of_dav_2201_with_a_bias(rng):
    (a, b), bias = factors(torch.half, 48, 32, 32), torch.randint(9, (32,)).float()
    outcome = run_kernel(SOURCE.with_name("c_api_product.asc"), "product", a, b, bias, Fresh((48, 32)))
    assert_gives(outcome, a.float() @ b.float() + bias)


def test_a_slice_ends_where_its_tensor_does(rng):
    batch = torch.rand(2, 10, 12)
    assert_gives(run("window", batch, Fresh((3, 5))), batch[1, 7:, 2:7])


def test_a_finding_names_the_call_at_the_users_line():
    nothing = torch.zeros(1)
    (finding,) = run("wrong_pattern", nothing, nothing, nothing, 16, 16, 16).findings
    assert finding.message == "Copy has no way from ND in L1 to NZ in L0A."
    assert "Copy(MakeCopy(CopyL12L0A{})" in SOURCE.read_text().splitlines()[finding.line - 1]
