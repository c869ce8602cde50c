"""`profile-report` on large captures, as whole processes. It needs 2 GB of free disk.

It exits 1 if a target is missed. docs/benchmarks.md has the figures.
"""

import sys
import tempfile
from pathlib import Path

from captures import write_kernel_details, write_timeline
from ratios import ORCHESTRATE, median_seconds, peak_mib, report

GROUP_BY = (
    "import sys, polars as pl; "
    "print(pl.scan_csv(sys.argv[1]).group_by('Type').agg(pl.col('Duration(us)').sum()).collect())"
)
MOST_MIB = 500


def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        table, timeline = Path(folder, "kernel_details.csv"), Path(folder, "trace_view.json")
        whole_report = [*ORCHESTRATE, "profile-report", "--profile-dir", folder]
        write_kernel_details(table, 200 * 10**6)
        ours, bare = median_seconds(
            lambda: peak_mib(whole_report), lambda: peak_mib([sys.executable, "-c", GROUP_BY, table])
        )
        met = [
            report("report on 200 MB / polars group-by", ours, bare, "s", 2),
            report("memory at 200 MB", peak_mib(whole_report), MOST_MIB, "MiB", 1),
        ]
        write_kernel_details(table, 2 * 10**9)
        met.append(report("memory at 2 GB", peak_mib(whole_report), MOST_MIB, "MiB", 1))
        met.append(
            report(
                "memory at 2 GB, as HTML", peak_mib([*whole_report, "--format", "html"]), MOST_MIB, "MiB", 1
            )
        )
        table.unlink()
        write_timeline(timeline, 10**9)
        met.append(report("memory on a 1 GB timeline", peak_mib(whole_report), MOST_MIB, "MiB", 1))
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
