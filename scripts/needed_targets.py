"""Prints the targets that a CTest run needs: needed_targets.py BUILD_FOLDER [CTEST OPTIONS]

Each test's LABELS name its targets. CTest cannot list the tests of a GoogleTest program that is
unbuilt or out of date, so their names are also read from the sources.
"""

import json
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

TESTS = Path(__file__).resolve().parent.parent / "tests"
UNBUILT = "_NOT_BUILT"  # CTest lists an unbuilt GoogleTest program as one test with this suffix.


def listed_tests(build: str) -> dict[str, set[str]]:
    """Maps each test that CTest knows to the targets that it needs."""
    listing = subprocess.check_output(["ctest", "--test-dir", build, "--show-only=json-v1"])
    found = {}
    for test in json.loads(listing[listing.index(b"{") :])["tests"]:
        name = test["name"]
        properties = {one["name"]: one["value"] for one in test.get("properties", [])}
        unbuilt = [name.removesuffix(UNBUILT)] if name.endswith(UNBUILT) else []
        found[name] = set(properties.get("LABELS", unbuilt))
    return found


def declared_tests(folder: str) -> Iterator[str]:
    """Yields the CTest names of a folder's GoogleTest tests, without their parameter values."""

    def macros(name: str, *folders: str) -> list[tuple[str, str]]:
        files = [file for one in folders for file in (TESTS / one).rglob("*.cpp")]
        pattern = re.compile(rf"^{name}\(\s*(\w+),\s*(\w+)", re.MULTILINE)
        return [pair for file in files for pair in pattern.findall(file.read_text())]

    yield from (f"{folder}/{suite}.{test}" for suite, test in macros("TEST(?:_F)?", folder))
    parameterised = macros("TEST_P", folder, "support")
    for prefix, instantiated in macros("INSTANTIATE_TEST_SUITE_P", folder):
        for suite, test in parameterised:
            if suite == instantiated:
                yield f"{folder}/{prefix}/{suite}.{test}/"


def needed_targets(build: str, options: list[str]) -> set[str]:
    flags = [i for i, word in enumerate(options[:-1]) if word in ("-R", "--tests-regex")]
    if not flags:
        return {"all"}
    pattern = options[flags[-1] + 1]
    tests = listed_tests(build)
    for program in set().union(*tests.values()):
        # The program cuda-headless-tests is built from tests/cuda/headless, and so on.
        folder = program.removesuffix("-tests").replace("-", "/")
        if program.endswith("-tests") and (TESTS / folder).is_dir():
            for name in declared_tests(folder):
                tests.setdefault(name, set()).add(program)
    targets: set[str] = set()
    for alternative in [pattern] if "(" in pattern else pattern.split("|"):
        try:
            selected = [needs for name, needs in tests.items() if re.search(alternative, name)]
        except re.error:
            selected = []
        if not selected:  # The pattern may name a parameter value, which only a program can list.
            return {"all"}
        targets.update(*selected)
    return targets


if __name__ == "__main__":
    print(*sorted(needed_targets(sys.argv[1], sys.argv[2:])), sep="\n")
