"""Steps as values, and the live list of a document's steps."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, MutableSequence
from dataclasses import dataclass, field
from typing import Any, overload

from . import _core
from ._arguments import KINDS, recipe_name
from ._errors import ArgumentTypeError, UsageError


def with_arguments(step: _core.Step, arguments: Mapping[str, object]) -> _core.Step:
    """`None` stands for a parameter's default."""
    for name, value in arguments.items():
        parameter = step.parameter(recipe_name(name))
        try:
            text = (
                value
                if value is None or isinstance(value, str)
                else KINDS[parameter.type].write(value)
            )
            step = step.with_argument(parameter.name, text)
        except (TypeError, UnicodeError) as error:
            raise ArgumentTypeError(
                f"{step.name}: {name} cannot be {value!r:.60}; it takes {parameter.type}"
            ) from error
    return step


@dataclass(eq=False)
class Slot:
    """A place in a list, which keeps its identity when the step in it changes or moves."""

    step: _core.Step
    chose: dict[str, float | None] = field(default_factory=dict)


Change = Callable[[list[tuple[Slot, _core.Step]]], object]
"""Edits a copy of a document's list in place."""


class Step:
    """A document's step. Its parameters are attributes, and setting one reruns the later steps."""

    _slot: Slot
    _steps: Steps

    def __init__(self, slot: Slot, steps: Steps) -> None:
        vars(self).update(_slot=slot, _steps=steps)

    @property
    def operation(self) -> str:
        """The step's name in a recipe."""
        return self._slot.step.name

    @property
    def enabled(self) -> bool:
        return self._slot.step.enabled

    @enabled.setter
    def enabled(self, on: bool) -> None:
        if on not in (True, False):
            raise ArgumentTypeError(f"enabled must be True or False, not {on!r:.60}")
        self._replace(lambda step: step.with_enabled(bool(on)))

    @property
    def chose(self) -> dict[str, float | None]:
        """The values that the step worked out for itself, such as Otsu's threshold."""
        return dict(self._slot.chose)

    def update(self, **arguments: object) -> None:
        """Sets several parameters, and reruns the steps once."""
        self._replace(lambda step: with_arguments(step, arguments))

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        try:
            parameter = self._slot.step.parameter(recipe_name(name))
        except UsageError as error:
            raise AttributeError(str(error)) from None
        text = self._slot.step.argument(parameter.name)
        return None if text is None else KINDS[parameter.type].read(text)

    def __setattr__(self, name: str, value: Any) -> None:
        if name == "enabled":
            object.__setattr__(self, name, value)
        else:
            self.update(**{name: value})

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Step) and other._slot is self._slot

    def __hash__(self) -> int:
        return hash(self._slot)

    def __str__(self) -> str:
        return self._slot.step.line

    def __repr__(self) -> str:
        return f"<Step {self}{'' if self.enabled else ' (off)'}>"

    def _replace(self, changed: Callable[[_core.Step], _core.Step]) -> None:
        def change(entries: list[tuple[Slot, _core.Step]]) -> None:
            if self._slot not in dict(entries):
                raise UsageError(f"'{self}' is no longer one of the document's steps")
            entries[:] = [
                (slot, changed(step) if slot is self._slot else step) for slot, step in entries
            ]

        self._steps._apply(change)


def _entries_of(steps: Iterable[Step | str]) -> list[tuple[Slot, _core.Step]]:
    made: list[_core.Step] = []
    for step in steps:
        if not isinstance(step, Step | str):
            raise ArgumentTypeError(
                f"a step must be a Step or a line of a recipe, not {step!r:.60}"
            )
        made += _core.parse_recipe(step) if isinstance(step, str) else [step._slot.step]
    return [(Slot(step), step) for step in made]


class Steps(MutableSequence[Step]):
    """A document's steps. It takes steps or lines of a recipe, and each change runs at once."""

    def __init__(self, slots: list[Slot], apply: Callable[[Change], None]) -> None:
        self._slots, self._apply = slots, apply

    def __len__(self) -> int:
        return len(self._slots)

    @overload
    def __getitem__(self, index: int) -> Step: ...
    @overload
    def __getitem__(self, index: slice) -> list[Step]: ...
    def __getitem__(self, index: int | slice) -> Step | list[Step]:
        if isinstance(index, slice):
            return [Step(slot, self) for slot in self._slots[index]]
        return Step(self._slots[index], self)

    @overload
    def __setitem__(self, index: int, value: Step | str) -> None: ...
    @overload
    def __setitem__(self, index: slice, value: Iterable[Step | str]) -> None: ...
    def __setitem__(self, index: int | slice, value: Step | str | Iterable[Step | str]) -> None:
        if not isinstance(index, slice):
            first = range(len(self))[index]
            index = slice(first, first + 1)
        added = _entries_of(
            value if isinstance(value, Iterable) and not isinstance(value, str) else [value]
        )
        self._apply(lambda entries: entries.__setitem__(index, added))

    def __delitem__(self, index: int | slice) -> None:
        self._apply(lambda entries: entries.__delitem__(index))

    def insert(self, index: int, value: Step | str) -> None:
        self[index:index] = [value]

    def append(self, value: Step | str) -> None:
        self.extend([value])

    def extend(self, values: Iterable[Step | str]) -> None:
        added = _entries_of(values)
        self._apply(lambda entries: entries.extend(added))

    def clear(self) -> None:
        del self[:]

    def reverse(self) -> None:
        self._apply(list.reverse)

    def __repr__(self) -> str:
        return repr(list(self))
