"""The cases that were rebuilt from public bug reports, where the shared data is at hand."""

import shutil

from ordinary_cases import cases_in, fault_in


def test_every_ordinary_case_passes(shared_data):
    program = shutil.which("patchword")
    assert program, "Activate the environment in which Patchword is installed."
    faults = {case.name: fault_in(case.resolve(), program) for case in cases_in(shared_data)}
    assert faults
    assert {name: fault for name, fault in faults.items() if fault} == {}
