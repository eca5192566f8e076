"""Runs clang-tidy on C++ sources, several at a time: scripts/tidy.py BUILD_FOLDER FILE...

Most of clang-tidy's time goes into headers, so sources that share their flags are joined into one.
They are joined as text, because several checks look at the main file alone. A batch that has any
finding is checked again source by source, and that verdict counts.
"""

import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
TIDY = ["clang-tidy-22", f"--config-file={ROOT / '.clang-tidy'}", "--quiet"]
BATCH_SIZE = 16
# Clang rejects an unused template in VIGRA's headers. CMake passes this flag to Clang, but not GCC.
CLANG_FLAGS = dict.fromkeys(
    ["volume/algorithms/forest/training.cpp", "volume/analysis/principal_axes.cpp"],
    ("-fdelayed-template-parsing",),
)

# A change to any macro makes readability-duplicate-include forget the includes so far.
SEAM = "\n#define VXS_NEXT_SOURCE\n#undef VXS_NEXT_SOURCE\n"

COMMENT_OR_LITERAL = re.compile(
    r"""//.*|/\*[\s\S]*?\*/|R"(\w*)\([\s\S]*?\)\1"|"(?:\\.|[^"\\\n])*"|(?<!\w)'(?:\\.|[^'\\\n])+'"""
)
# These patterns rely on clang-format, which does not indent the declarations in a namespace.
UNNAMED_NAMESPACE = re.compile(r"^namespace \{$([\s\S]*?)^\}\s*// namespace$", re.MULTILINE)
DECLARED = re.compile(
    r"^(?:(?:class|struct|enum class|enum) (\w+)|(?=[A-Za-z\[]).*?\b(?!__)(\w+)(?: =|[({;\[]))",
    re.MULTILINE,
)
TEMPLATE_ARGUMENTS = re.compile(r"<(?:[^<>\n]|<(?:[^<>\n]|<[^<>\n]*>)*>)*>")
DIRECTIVE = re.compile(
    r"^(?:#\s*(?:define|undef|pragma(?! omp))|using namespace)\b.*", re.MULTILINE
)


@cache
def words_in(file: Path) -> frozenset[str]:
    """Returns the names that a file may look up in its namespace, leaving out member accesses."""
    code = COMMENT_OR_LITERAL.sub("", file.read_text())
    return frozenset(re.findall(r"(?<![\w.])(?<!->)(?<!std::)(?<!glm::)[A-Za-z_]\w*", code))


@cache
def headers_of(file: Path) -> frozenset[Path]:
    """Returns the project's headers that a file includes, directly or indirectly."""
    names = re.findall(r'^#include "(.+)"', file.read_text(), re.MULTILINE)
    direct = {ROOT / name for name in names if (ROOT / name).exists()}
    return frozenset(direct.union(*map(headers_of, direct)))


@cache
def private_names(source: Path) -> frozenset[str]:
    """Returns a source's file-local names, which no other source in its batch may use."""
    text = source.read_text()
    code = COMMENT_OR_LITERAL.sub("", "".join(UNNAMED_NAMESPACE.findall(text)))
    names = {kind or other for kind, other in DECLARED.findall(TEMPLATE_ARGUMENTS.sub("", code))}
    for name in re.findall(r"^(?:using [\w:]+::|namespace )(\w+)(?:;| =)", text, re.MULTILINE):
        names.discard(name)
        if len(re.findall(rf"\b{name}\b", COMMENT_OR_LITERAL.sub("", text))) == 1:
            names.add(name)
    return frozenset(names | ({"main"} if "\nint main(" in text else set()))


@cache
def directives_in(source: Path) -> list[str]:
    """Returns the directives that last to the end of a batch, so its sources must share them."""
    return DIRECTIVE.findall(source.read_text())


def disturbs(source: Path, other: Path) -> bool:
    unseen = headers_of(other) - headers_of(source)
    return any(private_names(source) & words_in(file) for file in (other, *unseen))


@dataclass
class Batch:
    flags: tuple[str, ...]
    sources: list[Path]

    def takes(self, source: Path, flags: tuple[str, ...]) -> bool:
        return (
            flags == self.flags
            and len(self.sources) < BATCH_SIZE
            and directives_in(source) == directives_in(self.sources[0])
            and not any(disturbs(source, one) or disturbs(one, source) for one in self.sources)
        )


def flags_by_source(build: Path) -> dict[Path, tuple[str, ...]]:
    """Returns each source's flags without GCC's precompiled header, so missing includes show."""
    found = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        command = re.sub(r" (-o|-c|-include) (\"[^\"]*\"|\S+)", "", entry["command"])
        file = Path(entry["file"])
        is_unity = file.parent.name == "Unity"
        for source in re.findall(r'#include "(.+)"', file.read_text()) if is_unity else [file]:
            found[Path(source).resolve()] = tuple(shlex.split(command)[1:])
    for name, flags in CLANG_FLAGS.items():
        if ROOT / name in found:
            found[ROOT / name] += flags
    return found


def plan(sources: list[Path], flags: dict[Path, tuple[str, ...]]) -> list[Batch]:
    """Groups the sources into batches, largest first, so that the cores finish together."""
    batches: list[Batch] = []
    for source in sources:
        home = next((batch for batch in batches if batch.takes(source, flags[source])), None)
        if home:
            home.sources.append(source)
        else:
            batches.append(Batch(flags[source], [source]))
    return sorted(batches, key=lambda batch: -len(batch.sources))


def findings(file: Path, *options: str) -> str:
    """Returns clang-tidy's output for a file, or an empty string if the file passes."""
    done = subprocess.run([*TIDY, file, *options], capture_output=True, text=True)
    if done.returncode == 0:
        return ""
    said = re.sub(r"(?m)^\d+ warnings? .*generated\.\n", "", done.stdout + done.stderr)
    return said or f"{file}: clang-tidy ended with status {done.returncode}\n"


def check(batch: Batch) -> bool:
    together = ""
    if len(batch.sources) > 1:
        with tempfile.NamedTemporaryFile("w", suffix=".cpp") as joined:
            joined.write(SEAM.join(source.read_text() for source in batch.sources))
            joined.flush()
            together = findings(Path(joined.name), "--", *batch.flags)
        if not together:
            return True
    alone = "".join(findings(source, "--", *batch.flags) for source in batch.sources)
    if together and not alone:
        names = " ".join(source.name for source in batch.sources)
        first = together.splitlines()[0]
        print(f"note: these pass alone but not joined, which costs time: {names}\n  {first}")
    print(alone, end="", flush=True)
    return not alone


def main(build: Path, sources: list[Path]) -> bool:
    flags = flags_by_source(build)
    # For a source that this build leaves out, clang-tidy borrows the flags of a neighbour.
    unbuilt = "".join(findings(one, "-p", str(build)) for one in sources if one not in flags)
    print(unbuilt, end="", flush=True)
    batches = plan([source for source in sources if source in flags], flags)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as cores:
        return all([not unbuilt, *cores.map(check, batches)])


if __name__ == "__main__":
    sys.exit(0 if main(Path(sys.argv[1]), [Path(name).resolve() for name in sys.argv[2:]]) else 1)
