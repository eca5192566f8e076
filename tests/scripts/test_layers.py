"""Checks the #include lines against the layers in docs/architecture.md."""

import graphlib
import itertools
import posixpath
import re

import pytest
from project import ROOT

QT, GL, CUDA = r"Q[A-Z]|Qt", r"gl/|glad/", r"cuda[/_.]"

# The headers that each top-level folder must not include.
FORBIDDEN = {
    "volume": [QT, GL, CUDA, "ui/", "app/"],
    "gl": [QT, CUDA, "ui/", "app/"],
    "cuda": [QT, "ui/", "app/"],
    "ui": [CUDA, "app/"],
    "app": [],
    "python": [QT, GL, "ui/", "app/"],
}

# A subfolder may include only the subfolders that are listed before it.
LAYERS = {
    "volume": "core model io compute algorithms analysis streaming ops document pipeline",
    "ui": "widgets session viewmodel views tools context dialogs panels shell",
}


def read_includes(root):
    """Returns (file, header) pairs. The path of a project file is relative to `root`."""
    pairs = []
    for file in sorted(file for top in FORBIDDEN for file in (root / top).rglob("*")):
        if file.suffix in (".cpp", ".hpp", ".cu", ".cuh", ".c", ".h"):
            name = file.relative_to(root).as_posix()
            for header in re.findall(r'(?m)^\s*#\s*include\s*[<"]([^>"]+)', file.read_text()):
                if (file.parent / header).is_file():
                    header = posixpath.normpath(posixpath.join(posixpath.dirname(name), header))
                pairs.append((name, header))
    return pairs


def forbidden_includes(includes):
    def is_forbidden(file, header):
        top = file.split("/")[0]
        patterns = [*FORBIDDEN[top], "tests/"]
        if top == "cuda" and not file.startswith("cuda/interop/"):
            patterns.append(GL)
        return re.match("|".join(patterns), header)

    return [pair for pair in includes if is_forbidden(*pair)]


def layer_violations(includes):
    """Returns the includes of a later layer, and those from or of a file that is in no layer."""
    found = []
    for file, header in includes:
        source, target = file.split("/"), header.split("/")
        if source[0] in LAYERS:
            order = LAYERS[source[0]].split()
            allowed = order[: order.index(source[1]) + 1] if source[1] in order else []
            if not allowed or (target[0] == source[0] and target[1] not in allowed):
                found.append((file, header))
    return found


def include_cycle(includes):
    """Returns the includes that form one cycle between folders, or an empty list.

    The files directly in a folder are one node. The check is repeated with the paths cut to each
    depth, which finds cycles between whole subtrees too.
    """
    own = [pair for pair in includes if "/" in pair[1] and pair[1].split("/")[0] in FORBIDDEN]
    for depth in range(max((path.count("/") for pair in own for path in pair), default=0), 0, -1):
        graph = {}
        for pair in own:
            source, target = ("/".join(path.split("/")[:-1][:depth]) for path in pair)
            if source != target:
                graph.setdefault(source, {})[target] = pair
        try:
            graphlib.TopologicalSorter(graph).prepare()
        except graphlib.CycleError as error:
            cycle = error.args[1]
            return [graph[source][target] for target, source in itertools.pairwise(cycle)]
    return []


@pytest.mark.parametrize("rule", [forbidden_includes, layer_violations, include_cycle])
def test_the_sources_obey(rule):
    includes = read_includes(ROOT)
    for top in FORBIDDEN:
        assert len({file for file, _ in includes if file.startswith(f"{top}/")}) > (
            10 if top == "python" else 20
        )
    violations = rule(includes)
    assert not violations, "\n".join(f"{file} includes {header}" for file, header in violations)


@pytest.mark.parametrize(
    ("rule", "includes"),
    [
        (forbidden_includes, {"volume/io/a.cpp": "QString"}),
        (forbidden_includes, {"ui/shell/a.cpp": "cuda_runtime.h"}),
        (forbidden_includes, {"app/a.cpp": "tests/support/b.hpp"}),
        (forbidden_includes, {"cuda/engine/a.cu": "glad/gl.h"}),
        (forbidden_includes, {"cuda/absent.cpp": "gl/core/b.hpp"}),
        (layer_violations, {"volume/io/dicom/a.cpp": "volume/compute/b.hpp"}),
        (layer_violations, {"ui/views/a.cpp": "ui/tools/b.hpp"}),
        (layer_violations, {"volume/unlisted/a.cpp": "vector"}),
        (include_cycle, {"gl/a/a.h": "gl/b/b.h", "gl/b/b.h": "gl/c/c.h", "gl/c/c.h": "gl/a/a.h"}),
        (include_cycle, {"volume/io/a.h": "volume/io/x/b.h", "volume/io/x/b.h": "../a.h"}),
        (include_cycle, {"app/a/x/a.h": "app/b/b.h", "app/b/b.h": "app/a/y/c.h"}),
    ],
)
def test_each_rule_finds_a_violation(tmp_path, rule, includes):
    for name, header in includes.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f'#include "{header}"\n')
    assert len(rule(read_includes(tmp_path))) == len(includes)
