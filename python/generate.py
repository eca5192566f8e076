"""Writes the steps' methods and functions, and a stub, beside the module: generate.py MODULE"""

from __future__ import annotations

import importlib.util
import re
import sys
import textwrap
from pathlib import Path
from types import ModuleType
from typing import Any

from nanobind.stubgen import StubGen

HEAD = '''"""The steps as {kind}. This file is generated from the table of operations."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, Self, SupportsFloat, SupportsIndex

from ._arguments import Intensity, Label, LabelList, Length, Lengths, Path, Points, Triple
'''

METHODS = """

class StepMethods:
    def _add_step(self, name: str, arguments: Mapping[str, object]) -> Self:
        raise NotImplementedError
"""

FUNCTIONS = """from ._apply import apply
from ._arrays import EngineName

__all__ = {names}
"""

SOURCES = {
    False: "source: An array of NumPy, CuPy or PyTorch, or an image. The result is of its kind.",
    True: "source: The labels, as a mask, numbers or `Labels`; or with `labels`, an image.",
}
COMMON_HELP = [
    "labels: The labels that the step starts from, with the shape of `source`.",
    "spacing_mm: The voxel size of an array along i, j and k, which lengths in millimetres need.",
    "engine: `auto` takes a GPU if there is one.",
]


def load(name: str, path: Path) -> ModuleType:
    spec = importlib.util.spec_from_file_location(name, path)
    assert spec is not None and spec.loader is not None
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


arguments = load("_arguments", Path(__file__).with_name("voxelsmith") / "_arguments.py")


def declaration_of(parameter: Any, default: str | None) -> str:
    kind = arguments.KINDS[parameter.type]
    annotation, value = kind.annotation, None if default is None else kind.read(default)
    if parameter.choices:
        choices = [int(choice) if choice.isdigit() else choice for choice in parameter.choices]
        annotation = f"Literal{choices}" + " | bool" * ("yes" in choices)
        value = int(default) if default and default.isdigit() else default
    name = arguments.python_name(parameter.name)
    if parameter.required:
        return f"{name}: {annotation}"
    return f"{name}: {annotation}{' | None' * (value is None)} = {value!r}"


def docstring_of(operation: Any, entries: list[str]) -> str:
    details = re.sub(r"\[([^]]*)\]\([^)]*\)", r"\1", operation.details)
    paragraphs = [textwrap.fill(text, 92) for text in (operation.help, details) if text]
    listed = [
        textwrap.fill(entry, 92, initial_indent=" " * 4, subsequent_indent=" " * 8)
        for entry in entries
    ]
    text = "\n\n".join(paragraphs + ["\n".join(["Args:", *listed])] * bool(listed))
    return '"""' + text.replace("\\", "\\\\").replace('"', '\\"') + '\n"""'


def help_of(parameters: list[Any]) -> list[str]:
    return [f"{arguments.python_name(own.name)}: {own.help}" for own in parameters]


def dict_of(parameters: list[Any]) -> str:
    names = [arguments.python_name(own.name) for own in parameters]
    return "{" + ", ".join(f"{name!r}: {name}" for name in names) + "}"


def definition(name: str, declared: list[str], returned: str, docstring: str, call: str) -> str:
    head = f"def {arguments.python_name(name)}({', '.join(declared)}) -> {returned}:\n"
    return head + textwrap.indent(f"{docstring}\nreturn {call}\n", " " * 4)


def method_of(operation: Any) -> str:
    parameters = operation.parameters
    declared = [
        "self",
        *["*"] * bool(parameters),
        *(declaration_of(p, p.default) for p in parameters),
    ]
    call = f"self._add_step({operation.name!r}, {dict_of(parameters)})"
    return definition(
        operation.name, declared, "Self", docstring_of(operation, help_of(parameters)), call
    )


def works_alone(operation: Any) -> bool:
    """Whether the step makes sense on one array, without a document's other images and history."""
    has_result = operation.writes_image or operation.writes_labels or operation.records
    return (
        has_result
        and operation.category != "Registration"
        and operation.name not in ("restore", "saved-labels", "suv")
    )


def function_of(operation: Any) -> str:
    parameters = [own for own in operation.parameters if own.type not in ("image", "images")]
    lists = [
        own.name for own in parameters if own.type == "labels" and (own.default or own.required)
    ]
    is_labels = bool(lists) or operation.name == "flatten"
    declared = ["source: Any", "*"]
    # An array's labels have any numbers, such as 255, so a step takes them all by default. They
    # cannot overlap.
    defaults = dict.fromkeys(lists, "all") | {
        own.name: "yes" for own in parameters if own.default == "share"
    }
    declared += [declaration_of(own, defaults.get(own.name, own.default)) for own in parameters]
    declared += [
        "labels: Any = None",
        "spacing_mm: Iterable[float] | float | None = None",
        "engine: EngineName = 'auto'",
    ]
    result = "figures" if operation.records else "labels" if operation.writes_labels else "image"
    if operation.category == "Cropping and resampling":
        result = "grid"
    call = (
        f"apply({operation.name!r}, source, labels, spacing_mm, engine, {dict_of(parameters)}, "
        f"is_labels={is_labels}, result={result!r})"
    )
    docstring = docstring_of(operation, [SOURCES[is_labels], *help_of(parameters), *COMMON_HELP])
    return definition(
        operation.name,
        declared,
        "dict[str, Any]" if operation.records else "Any",
        docstring,
        f"dict({call})" if operation.records else call,
    )


def main(path: Path) -> None:
    core = load("_core", path)
    methods = [textwrap.indent(method_of(operation), " " * 4) for operation in core.operations()]
    path.with_name("_methods.py").write_text(
        "\n".join([HEAD.format(kind="methods") + METHODS, *methods]), "utf-8"
    )

    alone = [operation for operation in core.operations() if works_alone(operation)]
    # The package's own `open` also reads files.
    names = [
        arguments.python_name(operation.name) for operation in alone if operation.name != "open"
    ]
    head = HEAD.format(kind="functions") + FUNCTIONS.format(names=names)
    path.with_name("_functions.py").write_text(
        "\n\n".join([head, *map(function_of, alone)]), "utf-8"
    )

    stub = StubGen(core)
    stub.put(core)
    path.with_name("_core.pyi").write_text(
        stub.get().replace("os.PathLike", "os.PathLike[str]"), "utf-8"
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
