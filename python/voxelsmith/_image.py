"""Images and labels, as immutable values with their geometry."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable
from numbers import Number
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from . import _arrays, _core, _jobs
from ._arguments import Path
from ._errors import ArgumentTypeError, UsageError, warn

_RAS = np.diag([-1.0, -1.0, 1.0, 1.0])
_MILLIMETRES = {"meter": 1e3, "micron": 1e-3}


class Volume(ABC):
    """Voxels on a grid in the patient. Geometry is in LPS millimetres and in the order i, j, k, as
    in SimpleITK, whereas arrays are indexed [k, j, i]."""

    _volumes: _core.Volumes
    _is_labels: bool

    @classmethod
    def _of(cls, volumes: _core.Volumes) -> Self:
        made = cls.__new__(cls)
        made._volumes = volumes
        return made

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(reversed(self._volumes.size))

    @property
    def spacing(self) -> tuple[float, ...]:
        """It is only assumed unless `spacing_known`."""
        return tuple(self._volumes.spacing)

    @property
    def spacing_known(self) -> bool:
        return self._volumes.spacing_known

    @property
    def origin(self) -> tuple[float, ...]:
        """The centre of the first voxel."""
        return tuple(self._volumes.origin)

    @property
    def direction(self) -> tuple[float, ...]:
        """A 3 by 3 matrix, row after row, whose columns are the directions of i, j and k."""
        return tuple(self._volumes.direction)

    @property
    def affine(self) -> NDArray[np.float64]:
        """The 4 by 4 matrix from (i, j, k, 1) to LPS."""
        matrix = np.eye(4)
        matrix[:3, :3] = np.reshape(self.direction, (3, 3)) * self.spacing
        matrix[:3, 3] = self.origin
        return matrix

    @property
    def device(self) -> str:
        """Where the voxels are: `cpu`, or a GPU such as `cuda:0`."""
        gpu = self._volumes.engine.gpu
        return "cpu" if gpu is None else f"cuda:{gpu}"

    @property
    def dtype(self) -> np.dtype[Any]:
        """The type of its arrays: for whole values, the source's type if that holds them."""
        return np.dtype(self._type_name)

    @property
    @abstractmethod
    def _type_name(self) -> str: ...

    def numpy(self) -> NDArray[Any]:
        """A new array in host memory."""
        array: NDArray[Any] = self._array("numpy", None)
        return array

    def cupy(self) -> Any:
        """A new CuPy array on the GPU."""
        return self._array("cupy", _arrays.engine_named("cuda", self._volumes.engine).gpu)

    def torch(self) -> Any:
        """A new tensor on the `device`. Unsigned types past 8 bits, which PyTorch hardly supports,
        become the next wider signed one."""
        return self._array("torch", self._volumes.engine.gpu)

    def to_sitk(self) -> Any:
        image = _arrays.require("SimpleITK").GetImageFromArray(self.numpy(), isVector=False)
        image.SetSpacing(self.spacing)
        image.SetOrigin(self.origin)
        image.SetDirection(self.direction)
        return image

    def to_nibabel(self) -> Any:
        image = _arrays.require("nibabel").Nifti1Image(self.numpy().T, _RAS @ self.affine)
        image.header.set_xyzt_units("mm" if self.spacing_known else "unknown")
        return image

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise UsageError("the voxels are immutable, so an array of them is always a copy")
        return np.asarray(self.numpy(), dtype)

    def __dlpack_device__(self) -> tuple[int, int]:
        gpu = self._volumes.engine.gpu
        return (_arrays.DLPACK_CPU, 0) if gpu is None else (_arrays.DLPACK_CUDA, gpu)

    def __dlpack__(
        self,
        *,
        stream: Any = None,
        max_version: Any = None,
        dl_device: Any = None,
        copy: bool | None = None,
    ) -> Any:
        """Exports a copy, which is complete on return and so ready on any stream."""
        if copy is False or dl_device not in (None, self.__dlpack_device__()):
            raise BufferError("the voxels are exported as a copy on their own device")
        if self._volumes.engine.gpu is None:
            return self.numpy().__dlpack__(max_version=max_version)
        return self._volumes.export_on_gpu(self._is_labels, self._type_name)

    def __eq__(self, other: object) -> bool:
        """Python's default compares identity, so `labels == 1` would silently select nothing."""
        if isinstance(other, Number | Volume):
            raise ArgumentTypeError(
                f"{type(self).__name__} is not an array; to compare voxels, take its numpy(), "
                "cupy() or torch()"
            )
        return NotImplemented

    __lt__ = __le__ = __gt__ = __ge__ = __eq__
    __hash__ = object.__hash__

    def __repr__(self) -> str:
        spacing = (
            " x ".join(f"{side:g}" for side in self.spacing) + " mm"
            if self.spacing_known
            else "unknown"
        )
        kind = type(self).__name__
        return f"<{kind} {self.shape} {self.dtype}, spacing {spacing}, on {self.device}>"

    def __reduce__(self) -> Any:
        raise ArgumentTypeError(
            f"{type(self).__name__} cannot be pickled; save it, or take its numpy()"
        )

    def _repr_png_(self) -> bytes:
        return self._alone().picture()

    def _has_grid_of(self, other: Volume) -> bool:
        offset = np.linalg.solve(self.affine, other.affine) - np.eye(4)
        return self.shape == other.shape and bool(np.abs(offset).max() < 1e-4)

    def _image_of(self, array: Any) -> Image:
        """An array of this shape as an image with this geometry."""
        spacing = self.spacing if self.spacing_known else None
        direction = self.direction if self._volumes.oriented else None
        return Image._of(_load(array, spacing, self.origin, direction))

    def _alone(self, engine: _core.Engine | None = None) -> _core.Volumes:
        """The volume as the scan of a state of its own."""
        return self._volumes.on(engine or self._volumes.engine, self._is_labels)

    def _array(self, library: str, gpu: int | None, dtype: str | None = None) -> Any:
        volumes = (
            self._volumes
            if gpu == self._volumes.engine.gpu
            else self._alone(_arrays.engine_at(gpu))
        )
        name = dtype or self._type_name
        if library == "torch":
            name = {"uint16": "int32", "uint32": "int64"}.get(name, name)
        array = _arrays.empty(library, self.shape, name, gpu)
        volumes.store(self._is_labels, _arrays.lend(array, volumes.engine))
        return array


def _load(
    array: Any,
    spacing: Iterable[float] | float | None,
    origin: Iterable[float],
    direction: Iterable[Any] | None,
    unit: str = "",
) -> _core.Volumes:
    engine = _arrays.engine_at(_arrays.gpu_of(array))
    volumes = _core.image_of_array(
        engine,
        _arrays.lend(array, engine),
        _arrays.spacing_of(spacing),
        _arrays.numbers_of("origin", origin, 3),
        None if direction is None else _arrays.numbers_of("direction", direction, 9),
        unit,
    )
    warn(volumes.source_notices)
    return volumes


class Image(Volume):
    """Real values on a grid. Integers that span 65,536 levels are held exactly, and all else as
    float32, in which NaN is a missing voxel."""

    _is_labels = False

    def __init__(
        self,
        array: Any,
        spacing: Iterable[float] | float | None = None,
        origin: Iterable[float] | None = None,
        direction: Iterable[Any] | None = None,
        unit: str = "",
    ) -> None:
        """Copies an array of NumPy, CuPy or PyTorch, and stays on its device.

        Without `spacing`, lengths are in voxels. Without `origin` and `direction`, its place in
        the patient is unknown, and with one of them the other is as in SimpleITK. An image in place
        of the array brings its own geometry.
        """
        if has_geometry(array):
            if unit or any(given is not None for given in (spacing, origin, direction)):
                raise UsageError(
                    "an image has its own geometry and unit; to set them, give its array"
                )
            self._volumes = as_image(array)._volumes
            return
        if not isinstance(unit, str):
            raise ArgumentTypeError(f"unit must be a string, not {unit!r:.60}")
        if origin is not None and direction is None:
            direction = np.eye(3)
        self._volumes = _load(
            array, spacing, (0, 0, 0) if origin is None else origin, direction, unit
        )

    @classmethod
    def from_sitk(cls, image: Any) -> Self:
        sitk = _arrays.require("SimpleITK")
        if not isinstance(image, sitk.Image):
            raise ArgumentTypeError(f"expected an image of SimpleITK, not {type(image).__name__}")
        if image.GetDimension() > 3 or image.GetNumberOfComponentsPerPixel() != 1:
            raise UsageError("the image must have two or three dimensions, and one component")
        if image.GetDimension() == 2:
            image = sitk.JoinSeries(image)
        return cls(
            sitk.GetArrayViewFromImage(image),
            image.GetSpacing(),
            image.GetOrigin(),
            image.GetDirection(),
        )

    @classmethod
    def from_nibabel(cls, image: Any) -> Self:
        if not isinstance(image, _arrays.require("nibabel").spatialimages.SpatialImage):
            raise ArgumentTypeError(f"expected an image of NiBabel, not {type(image).__name__}")
        if len(image.shape) < 2 or np.prod(image.shape[3:]) != 1:
            raise UsageError(f"the image must be one volume, and its shape is {image.shape}")
        values = np.asanyarray(image.dataobj).reshape((*image.shape, 1)[:3]).T
        if image.affine is None:
            return cls(values)
        unit = image.header.get_xyzt_units()[0] if hasattr(image.header, "get_xyzt_units") else "mm"
        affine = (_RAS @ image.affine)[:3] * _MILLIMETRES.get(unit, 1)
        spacing = np.linalg.norm(affine[:, :3], axis=0)
        return cls(values, spacing, affine[:, 3], affine[:, :3] / np.where(spacing > 0, spacing, 1))

    @property
    def unit(self) -> str:
        return self._volumes.unit

    @property
    def _type_name(self) -> str:
        return self._volumes.dtype

    def save(self, path: Path, *, dtype: Any = None, anonymize: bool = False) -> None:
        """Writes the format that the name gives. A name that ends in a slash is a DICOM series."""
        name = None if dtype is None else np.dtype(dtype).name
        job = _jobs.output_job(
            {"save": {self._volumes.focus: path}}, outputType=name, anonymize=anonymize
        )
        warn(self._volumes.export(job, ""))


class Labels(Volume):
    """The label numbers of a document or of a step, with 0 for no label."""

    _is_labels = True

    def __init__(self) -> None:
        raise ArgumentTypeError(
            "Labels come from Document.labels(); steps take an array in their place"
        )

    @property
    def names(self) -> dict[int, str]:
        """The name of each label that may have voxels, by its number."""
        return dict(sorted(self._volumes.label_names))

    @property
    def _type_name(self) -> str:
        return "uint16" if self._volumes.highest_label < 2**16 else "uint32"

    def save(self, path: Path, *, anonymize: bool = False) -> None:
        """Writes the format that the name gives, such as `.seg.nrrd`, or `.dcm` for a DICOM SEG."""
        warn(self._volumes.export(_jobs.output_job({"labels": path}, anonymize=anonymize), ""))


def read(
    path: Path,
    volume: int | str | None = None,
    spacing: Iterable[float] | float | None = None,
    fill_gaps: bool = False,
) -> Image:
    if _jobs.path_of(path).lower().endswith(".vxs"):
        raise UsageError(f"{path} is a workspace; open it with Document")
    volumes, notices = _core.open_image(_jobs.input_job(path, volume, spacing, fill_gaps))
    warn(notices)
    return Image._of(volumes)


def as_image(source: Any, spacing: Iterable[float] | float | None = None) -> Image:
    """Takes an image, a path, an image of SimpleITK or NiBabel, or an array."""
    if _jobs.is_path(source):
        return read(source, spacing=spacing)
    if not has_geometry(source):
        return Image(source, spacing)
    if spacing is not None:
        raise UsageError("spacing is for arrays, and this image has its own")
    if isinstance(source, Image):
        return source
    if isinstance(source, Labels):
        return Image._of(source._image_of(source)._volumes.with_inputs_of(source._volumes))
    return (
        Image.from_sitk(source) if hasattr(source, "GetDirection") else Image.from_nibabel(source)
    )


def has_geometry(source: object) -> bool:
    return (
        isinstance(source, Volume) or hasattr(source, "GetDirection") or hasattr(source, "dataobj")
    )
