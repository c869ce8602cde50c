"""junit.xml: a suite per run and a test per case."""

from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from orchestrator.model.findings import Finding
from orchestrator.model.results import Case, Result, Run
from orchestrator.report import wording
from orchestrator.report.text import printable

_TAGS = {"kernel_fail": "failure", "infra_fail": "error"}


def render_junit(result: Result) -> str:
    root = Element("testsuites", name="orchestrate")
    root.extend([_suite(run) for run in result.runs])
    for element in (root, *root):
        counted = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}
        for attribute, tag in counted.items():
            element.set(attribute, str(len(element.findall(f".//{tag}"))))
    for element in root.iter():
        element.text = element.text and printable(element.text)
        element.attrib = {name: printable(value) for name, value in element.attrib.items()}
    ElementTree.indent(root)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{ElementTree.tostring(root, encoding="unicode")}\n'


def _suite(run: Run) -> Element:
    seconds = sum(stage.seconds for stage in run.stages.values())
    suite = Element("testsuite", name=f"{wording.title(run)} ({run.target or 'lint'})", time=f"{seconds:.3f}")
    properties = SubElement(suite, "properties")
    for name in ("task", "target", "arch", "npu_arch", "device", "host", "seed", "outcome"):
        if (value := getattr(run, name)) is not None:
            SubElement(properties, "property", name=name, value=str(value))

    suite.extend([_case(run, case) for case in run.cases])
    tag = _TAGS.get(run.outcome)
    if not run.cases or (tag and suite.find(f"testcase/{tag}") is None):
        suite.append(_whole_run(run))
    if run.findings:
        SubElement(suite, "system-out").text = _describe(wording.errors_first(run))
    return suite


def _case(run: Run, case: Case) -> Element:
    test = _test(run, f"case {case.index}: {case.description}", case.seconds)
    if case.status == "skipped":
        SubElement(test, "skipped", message="not run")
    elif case.status == "failed":
        errors = wording.errors_of(run, case)
        not_the_kernel = run.outcome == "infra_fail" or (errors and all(e.source != "kernel" for e in errors))
        tag = "error" if not_the_kernel else "failure"
        problem = SubElement(test, tag, message=wording.describe_failure(run, case))
        problem.text = f"{wording.describe_mismatches(case)}\n\n{_describe(errors)}".strip()
    return test


def _whole_run(run: Run) -> Element:
    """Stands for a run whose outcome no case shows: a build, a compile error, warnings under --strict."""
    failed = [name for name, stage in run.stages.items() if stage.status == "failed"]
    name = failed[0] if failed else {"BUILT": "build", "LINTED": "lint"}.get(wording.verdict(run), "run")
    test = _test(run, name, run.stages[name].seconds if name in run.stages else 0.0)
    if run.outcome != "ok":
        findings = wording.errors_first(run)
        message = wording.describe_finding(findings[0]).partition("\n")[0] if findings else run.outcome
        SubElement(test, _TAGS[run.outcome], message=message).text = _describe(findings)
    elif wording.verdict(run) == "NOT VERIFIED":
        SubElement(test, "skipped", message="neither built nor verified")
    return test


def _test(run: Run, name: str, seconds: float) -> Element:
    classname = ".".join(part for part in (run.name, run.arch, run.target) if part)
    return Element("testcase", classname=classname, name=name, time=f"{seconds:.3f}")


def _describe(findings: list[Finding]) -> str:
    return "\n\n".join(map(wording.describe_finding, findings))
