import re
import subprocess

import pytest
from emulated import ARCHS

from orchestrator.emulator.driver.unused_headers import cut, keeping_names
from orchestrator.emulator.driver.vendor_names import vendor_names
from orchestrator.targets.emulator import EmulatorTarget


@pytest.mark.parametrize("arch", ARCHS)
def test_each_name_of_the_vendors_keeps_the_part_that_has_it(tmp_path, arch):
    root = EmulatorTarget().environment(print).toolchain_root
    (source := tmp_path / "k.asc").write_text('#include "kernel_operator.h"\nint params;\n')
    text = subprocess.check_output([root / "bin/bisheng", f"--npu-arch={arch}", "-E", source], text=True)
    assert "RegTensor" not in cut(text, str(root))
    assert "RegTensor" in cut(f"{text}MicroAPI;\n", str(root))

    text += "Reg;\n"
    lean = cut(text, str(root))
    assert len(lean) < 0.85 * len(text)

    vendors = {name.removeprefix("::") for name in vendor_names()} | {"inc", "ONLY_VALUE"}
    lost = sorted((set(re.findall(r"\w+", text)) - set(re.findall(r"\w+", lean))) & vendors)
    assert {"Acos", "load_cbuf_to_ca", "inc"} <= set(lost)
    assert set(lost).difference(*keeping_names(text)) == set()
    assert "Acosh" in cut(f"{text}Acos;\n", str(root))


def test_each_part_compiles_without_the_others(tmp_path):
    root = EmulatorTarget().environment(print).toolchain_root
    includes = '#include "kernel_operator.h"\n#include "c_api/asc_simd.h"\n'
    (source := tmp_path / "k.asc").write_text(includes)
    command = [root / "bin/bisheng", "--npu-arch=dav-3510", source]
    parts = keeping_names(subprocess.check_output([*command, "-E"], text=True))
    assert len(parts) > 8
    for part in parts:
        name = max(part.difference(*(other for other in parts if other is not part)), key=len)
        source.write_text(f"{includes}namespace mine {{ int {name}; }}\n")
        subprocess.run([*command, "-fsyntax-only"], check=True)


@pytest.mark.parametrize("header", ["basic_api/kernel_tensor.h", "utils/debug/asc_printf.h"])
def test_a_part_is_cut_whole_behind_an_alias_of_the_apis_header(tmp_path, header):
    root = EmulatorTarget().environment(print).toolchain_root
    (source := tmp_path / "k.asc").write_text(f'#include "{header}"\n__global__ __vector__ void k() {{}}\n')
    command = [root / "bin/bisheng", "--npu-arch=dav-3510", source]
    assert "load_cbuf_to_ca(" not in cut(subprocess.check_output([*command, "-E"], text=True), str(root))
    subprocess.run([*command, "-c", "-o", tmp_path / "k.o"], check=True)
