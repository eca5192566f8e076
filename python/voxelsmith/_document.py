"""A document: a scan, other images, labels and a list of steps."""

from __future__ import annotations

import json
import os
import pathlib
import tempfile
import threading
from collections.abc import Iterable, Mapping
from typing import Any, Literal, Self

import numpy as np

from . import _arrays, _core, _jobs
from ._arguments import KINDS, LabelList, Path
from ._errors import ArgumentTypeError, Error, UsageError, warn
from ._image import Image, Labels, Volume, as_image, has_geometry, read
from ._label_files import write_labels
from ._methods import StepMethods
from ._step import Change, Slot, Steps, with_arguments
from ._tables import Table, read_table
from ._window import Window

TableKind = Literal["labels", "components", "measures", "histogram", "profile", "branches"]
Spacing = Iterable[float] | float | None


def _columns_of(columns: str | Iterable[str] | None) -> list[str] | None:
    return None if columns is None else [columns] if isinstance(columns, str) else list(columns)


def _by_corners(connectivity: int) -> bool:
    if connectivity not in (6, 26):
        raise UsageError(f"connectivity must be 6 or 26, not {connectivity!r:.60}")
    return connectivity == 26


def _name_of(name: object) -> str:
    if not isinstance(name, str) or not name.isascii():
        raise ArgumentTypeError(
            f"an image's name is a string of letters, digits and _, not {name!r:.60}"
        )
    return name


_START_ANEW = "Start from the present result, with Document(doc.image(), labels=..., images=...)."


def _require_known_place(grid: Image) -> None:
    if not (grid.spacing_known and grid._volumes.oriented):
        raise UsageError(
            "the steps have changed the grid of a scan whose spacing or place is unknown, so an "
            f"array cannot be matched to it. {_START_ANEW}"
        )


def _require_only_cropped(loaded: Image, now: Image, name: str) -> None:
    index_to_loaded = np.linalg.solve(loaded.affine, now.affine)[:3]
    whole_shift = np.c_[np.eye(3), index_to_loaded[:, 3].round()]
    if now._volumes.is_moved or not np.allclose(index_to_loaded, whole_shift, atol=1e-4):
        raise UsageError(
            f"labels come before the first step, and the steps have since resampled or moved "
            f"{name}, which would change them. {_START_ANEW}"
        )


class Document(StepMethods):
    """A scan and its steps. Each step is a method that runs at once and returns the document.

    The results between steps are kept, so changing a step reruns only what depends on it. A call
    that fails or is interrupted leaves the document as it was.
    """

    def __init__(
        self,
        source: Any,
        *,
        images: Mapping[str, Any] | None = None,
        labels: Any = None,
        spacing: Spacing = None,
        volume: int | Literal["largest"] | None = None,
        fill_gaps: bool = False,
        engine: _arrays.EngineName = "auto",
    ) -> None:
        """Opens a file, a folder or a workspace, or copies an image or an array.

        An image is an `Image`, or one of SimpleITK or NiBabel.
        `images` and `labels` are as for `add_image` and `add_labels`. `spacing` is in millimetres
        along i, j and k, and `volume` chooses among an input's volumes, from 1.
        """
        if not isinstance(images, Mapping | None):
            raise ArgumentTypeError("images must be a dict from names to images")
        self._lock = threading.RLock()
        self._slots: list[Slot] = []
        self._notices: list[str] = []
        if _jobs.is_path(source):
            self._core = _core.Document(_arrays.engine_named(engine))
            self._title = os.path.basename(_jobs.path_of(source).rstrip("/"))
            self._load(_jobs.input_job(source, volume, spacing, fill_gaps))
        elif volume is not None or fill_gaps:
            raise UsageError("volume and fill_gaps are for files")
        else:
            image = as_image(source, spacing)._volumes
            self._core = _core.Document(_arrays.engine_named(engine, image.engine))
            self._title = "array"
            warn(self._core.start(image))
        for name, other in (images or {}).items():
            self.add_image(name, other)
        if labels is not None:
            self.add_labels(labels)

    @property
    def steps(self) -> Steps:
        return Steps(self._slots, self._change)

    @property
    def image_names(self) -> list[str]:
        return self._core.result.image_names

    @property
    def results(self) -> dict[str, dict[str, Any]]:
        """What each step such as `measure` or `bone` recorded, by its name."""
        results: dict[str, dict[str, Any]] = json.loads(self._result().summary)["results"]
        return results

    def image(self, name: str = "scan") -> Image:
        """An image after all the steps. It stays valid when the document changes or is gone."""
        return Image._of(self._result().focused_on(_name_of(name)))

    def labels(self, label: LabelList | None = None) -> Labels:
        """All labels after the steps, or only these, by number or by name."""
        result = self._result()
        if label is None:
            return Labels._of(result)
        try:
            text = label if isinstance(label, str) else KINDS["labels"].write(label)
        except TypeError as error:
            raise ArgumentTypeError(
                f"expected labels' numbers or names, not {label!r:.60}"
            ) from error
        return Labels._of(result.with_only_labels(text))

    def table(
        self,
        of: TableKind = "labels",
        *,
        image: str = "scan",
        columns: str | Iterable[str] | None = None,
        connectivity: Literal[6, 26] = 6,
    ) -> Table:
        """A dict of columns, which `pandas.DataFrame` takes. An undefined figure is NaN.

        The values are those of `image`. `columns` names optional columns, or is `"all"`.
        """
        keys = {"labels": "table"} | {
            kind: kind for kind in ("components", "measures", "histogram", "profile", "branches")
        }
        if of not in list(keys):
            raise UsageError(f"a table is of {', '.join(keys)}; not of {of!r:.60}")
        with tempfile.TemporaryDirectory() as folder:
            path = pathlib.Path(folder, "table.csv")
            job = _jobs.output_job(
                {keys[of]: path},
                measureIn=_name_of(image),
                columns=_columns_of(columns),
                connectivity26=_by_corners(connectivity),
            )
            warn(self._result().export(job, self._title))
            return read_table(path)

    def add_image(
        self,
        name: str,
        source: Any,
        *,
        spacing: Spacing = None,
        volume: int | Literal["largest"] | None = None,
    ) -> Self:
        """Adds an image, which meets the scan by its position.

        An array lies on the scan's grid as it is now or as it was loaded, if it has that shape.
        """
        is_bare = not has_geometry(source) and not _jobs.is_path(source)
        with self._lock:
            loaded, now = self._grids_of("scan")
            shape = getattr(source, "shape", None) if is_bare and spacing is None else None
            if _jobs.is_path(source):
                image = read(source, volume, spacing)
            elif shape == now.shape and not now._has_grid_of(loaded):
                _require_known_place(now)
                image = now._image_of(source)
            else:
                image = (
                    loaded._image_of(source) if shape == loaded.shape else as_image(source, spacing)
                )
            notices = self._core.add_image(_name_of(name), image._volumes)
            self._take_results()
        if not is_bare:
            warn(notice for notice in notices if notice not in image._volumes.source_notices)
        return self

    def add_labels(self, source: Any, *, image: str = "scan") -> Self:
        """Imports labels before the first step: a file, a folder of masks, an image, or an array.

        They belong to `image`, and move with it. An array lies on that image's grid, which the
        steps may have cropped, or on its grid as it was loaded. A label whose number is taken gets
        the next free one.
        """
        with self._lock:
            notices = self._import_labels(source, _name_of(image))
            if isinstance(source, Volume):
                self._core.protect(source._volumes)
            self._take_results()
            later = [
                slot.step.name
                for slot in self._slots
                if slot.step.enabled and slot.step.writes_labels
            ]
        if later:
            notices.append(
                f"Added labels come before the first step, so {', '.join(later)} may change or "
                f"replace them. {_START_ANEW}"
            )
        warn(notices)
        return self

    def run(self, recipe: Path) -> Self:
        """Appends the steps of a recipe file."""
        self._append(_core.read_recipe(_jobs.path_of(recipe)))
        return self

    def recipe(self) -> str:
        """The steps as the text of a recipe, for the command line or the window."""
        return _core.format_recipe(self._core.steps)

    def save(self, path: Path, *, embed: bool = False) -> None:
        """Saves a workspace. It links to files unless `embed` is true, and holds arrays itself."""
        with self._lock:
            self._core.save(_jobs.path_of(path), bool(embed))

    def export(
        self,
        *,
        output: Path | None = None,
        labels: Path | None = None,
        mesh: Path | None = None,
        table: Path | None = None,
        components: Path | None = None,
        measures: Path | None = None,
        rtstruct: Path | None = None,
        classifier: Path | None = None,
        instances: Path | None = None,
        report: Path | None = None,
        save: Mapping[str, Path] | None = None,
        transform: Mapping[str, Path] | None = None,
        mesh_surface: Literal["voxels", "smooth"] | None = None,
        mesh_smooth: int | None = None,
        mesh_keep: float | None = None,
        measure_in: str = "scan",
        columns: str | Iterable[str] | None = None,
        connectivity: Literal[6, 26] = 6,
        anonymize: bool = False,
    ) -> None:
        """Writes all of these files or none, as the command line's options of the same names do.

        `output` is the scan, and `mesh_keep` is a fraction.
        """
        paths = {
            "output": output,
            "labels": labels,
            "mesh": mesh,
            "table": table,
            "components": components,
            "measures": measures,
            "rtstruct": rtstruct,
            "classifier": classifier,
            "instances": instances,
            "report": report,
            "save": save,
            "transform": transform,
        }
        if not any(paths.values()):
            raise UsageError("nothing to write: give a path such as output=, labels= or mesh=")
        job = _jobs.output_job(
            paths,
            meshSurface=mesh_surface,
            meshSmooth=mesh_smooth,
            meshKeep=mesh_keep,
            measureIn=measure_in,
            columns=_columns_of(columns),
            connectivity26=_by_corners(connectivity),
            anonymize=anonymize,
        )
        warn(self._result().export(job, self._title))

    def show(self, *, wait: bool = False) -> None:
        """Opens the work in the installed window.

        With `wait`, it returns when the window closes. If the user saved the workspace there, the
        document then has that work, with each correction as one more step.
        """
        window = Window(self.save)
        if not wait:
            window.leave_open()
        elif window.wait():
            self._load(_jobs.input_job(window.workspace))
            window.discard()

    def __repr__(self) -> str:
        shape = Image._of(self._core.result).shape
        return f"<Document {self._title!r} {shape} with {len(self._slots)} steps>"

    def __reduce__(self) -> Any:
        raise ArgumentTypeError("a Document cannot be pickled or copied; save it as a workspace")

    def _repr_png_(self) -> bytes:
        return self._core.result.picture()

    def _result(self) -> _core.Volumes:
        result = self._core.result
        if result.lack_of_input:
            raise Error(result.lack_of_input)
        return result

    def _add_step(self, name: str, arguments: Mapping[str, object]) -> Self:
        self._append([with_arguments(_core.Step(name), arguments)])
        return self

    def _append(self, steps: list[_core.Step]) -> None:
        self._change(lambda entries: entries.extend((Slot(step), step) for step in steps))

    def _change(self, change: Change) -> None:
        with self._lock:
            entries = [(slot, slot.step) for slot in self._slots]
            change(entries)
            steps = [step for _, step in entries]
            changed = [
                step.name
                for slot, step in entries
                if slot not in self._slots or step is not slot.step
            ]
            notices = self._core.replace_steps(
                steps, changed[0] if changed else "Running the steps"
            )
            self._slots[:] = [slot for slot, _ in entries]
            for slot, step in entries:
                slot.step = step
            fresh = self._take_results(notices)
        warn(fresh)

    def _load(self, job: str) -> None:
        with self._lock:
            notices = self._core.load(job)
            self._slots[:] = map(Slot, self._core.steps)
            notices += self._take_results()
        warn(notices)

    def _take_results(self, more_notices: Iterable[str] = ()) -> list[str]:
        """Records what the steps chose, and returns the notices that are new."""
        result = self._core.result
        chosen = iter(json.loads(result.summary)["steps"])
        for slot in self._slots:
            slot.chose = next(chosen)["chose"] if slot.step.enabled else {}
        before, self._notices = self._notices, [*more_notices, *result.notices]
        return [notice for notice in self._notices if notice not in before]

    def _import_labels(self, source: Any, image: str) -> list[str]:
        if _jobs.is_path(source):
            return self._core.import_labels(_jobs.path_of(source), image, True)
        if has_geometry(source):
            grid = source if isinstance(source, Labels) else as_image(source)
            loaded, now = self._grids_of(image)
            if grid._has_grid_of(now) and not grid._has_grid_of(loaded):
                _require_only_cropped(loaded, now, image)
        else:
            engine = _arrays.engine_at(_arrays.gpu_of(source))
            layer = _core.labels_of_array(engine, _arrays.lend(source, engine), None)
            grid = self._grid_for_labels(
                (Image._of(layer) if layer else Image(source)).shape, image
            )
            if layer is not None and image == "scan" and self._core.adopt_labels(layer):
                return []
        # The importer of files resamples and renumbers labels, and keeps their names.
        with tempfile.TemporaryDirectory() as folder:
            path = str(write_labels(source, grid, pathlib.Path(folder)))
            try:
                return self._core.import_labels(path, image, False)
            except Error as error:
                raise type(error)(str(error).replace(path, "the labels")) from None

    def _grids_of(self, image: str) -> tuple[Image, Image]:
        """The image as it was loaded and as it is now, for their geometry alone."""
        return Image._of(self._core.outline(image)), Image._of(self._core.result.focused_on(image))

    def _grid_for_labels(self, shape: tuple[int, ...], image: str) -> Image:
        """Labels pass through all the steps, so only a crop leaves the result's as they are."""
        loaded, now = self._grids_of(image)
        if shape not in (loaded.shape, now.shape):
            raise UsageError(f"the labels have the shape {shape}, and {image} has {now.shape}")
        if shape != now.shape or (now._has_grid_of(loaded) and not now._volumes.is_moved):
            return loaded
        _require_only_cropped(loaded, now, image)
        _require_known_place(now)
        return now
