"""Each rule against a faulty kernel and its nearest correct twin.

A kernel here is both: `faulty` chooses. Comments say what the faulty one must draw, and at which line,
as `// error: KIND` or `// warning: KIND`, optionally followed by words of the message. The twin must draw
nothing. The comment on the RULE line may set `blocks=N`, `arch=A` (the default is both) and `fresh` (the
bytes of an output that starts unwritten). A file's first line may set `zeros=N`, the workspace's elements.
"""

import re
from pathlib import Path

import pytest
import torch
from emulated import ARCHS, Fresh, run_kernel


def read_rules():
    for path in sorted(Path(__file__).parent.glob("*.asc")):
        rules = []
        lines = path.read_text().splitlines()
        for number, line in enumerate(lines, 1):
            if start := re.match(r"RULE\((\w+)\)", line):
                rules.append(
                    (
                        start[1],
                        dict(re.findall(r"\b(blocks|arch|fresh|zeros)=(\S+)", f"{lines[0]} {line}")),
                        [],
                    )
                )
            for expected in re.finditer(r"// .*?(error|warning): (\w+) ?(.*?)(?= *//|$)", line):
                rules[-1][2].append((number, *expected.groups()))
        for name, settings, expected in rules:
            for arch in [settings["arch"]] if "arch" in settings else ARCHS:
                yield pytest.param(path, name, settings, arch, expected, id=f"{name}-{arch}")


@pytest.mark.parametrize(("path", "name", "settings", "arch", "expected"), list(read_rules()))
def test_rule(path, name, settings, arch, expected):
    def findings(faulty):
        output = Fresh(int(settings["fresh"]), torch.uint8) if "fresh" in settings else torch.zeros(1024)
        zeros = torch.zeros(int(settings.get("zeros", 1024)), dtype=torch.int32)
        arguments = (torch.arange(1.0, 1026.0), output, zeros, faulty)
        return run_kernel(path, name, *arguments, arch=arch, blocks=int(settings.get("blocks", 1))).findings

    assert findings(faulty=0) == []
    drawn = sorted(findings(faulty=1), key=lambda finding: finding.line)
    assert expected
    assert [(f.line, f.severity, f.kind) for f in drawn] == [entry[:3] for entry in expected]
    for finding, (*_, words) in zip(drawn, expected, strict=True):
        assert words in finding.message
        assert finding.file == str(path)
        assert finding.hint
        assert finding.core is not None or finding.kind.startswith(("output_", "launch_", "flag_unbalanced"))
