"""Exchanges arrays with NumPy, CuPy and PyTorch, and chooses the engine that works on them."""

from __future__ import annotations

import importlib
import sys
from collections.abc import Iterable
from numbers import Real
from typing import Any, Literal, SupportsFloat

import numpy as np

from . import _core
from ._errors import ArgumentTypeError, Error, UsageError

EngineName = Literal["auto", "cpu", "cuda"]

DLPACK_CPU, DLPACK_CUDA, _DLPACK_PINNED, _DLPACK_MANAGED = 1, 2, 3, 13


def library_of(array: object) -> Literal["numpy", "cupy", "torch"]:
    """The library in which to give a result for this array. It imports none."""
    if isinstance(array, getattr(sys.modules.get("torch"), "Tensor", ())):
        return "torch"
    return "cupy" if isinstance(array, getattr(sys.modules.get("cupy"), "ndarray", ())) else "numpy"


def gpu_of(array: Any) -> int | None:
    """The index of the GPU that holds an array."""
    if not hasattr(array, "__dlpack_device__") or isinstance(array, np.ndarray):
        return None
    kind, index = array.__dlpack_device__()
    if kind not in (DLPACK_CPU, DLPACK_CUDA, _DLPACK_PINNED, _DLPACK_MANAGED):
        raise UsageError("the array must be in host memory or on an NVIDIA GPU")
    return int(index) if kind in (DLPACK_CUDA, _DLPACK_MANAGED) else None


def engine_at(gpu: int | None) -> _core.Engine:
    return _core.cpu_engine() if gpu is None else _core.gpu_engine(gpu)


def engine_named(name: EngineName, beside: _core.Engine | None = None) -> _core.Engine:
    """`auto` takes the GPU that already holds the data, or else any usable one, or else the CPU."""
    if name not in ("auto", "cpu", "cuda"):
        raise UsageError(f"engine must be 'auto', 'cpu' or 'cuda', not {name!r:.60}")
    if name != "cpu":
        try:
            return _core.gpu_engine(beside.gpu if beside else None)
        except Error:
            if name == "cuda":
                raise
    return _core.cpu_engine()


def lend(array: Any, engine: _core.Engine) -> object:
    """Returns what `_core` takes for an array, once the engine's stream waits for its producer."""
    if library_of(array) == "torch":
        array = array.detach()
        if array.is_complex():
            raise ArgumentTypeError(f"the array must hold real numbers, not {array.dtype}")
        array = array.resolve_neg()
        if engine.gpu is None:
            return array
    if engine.gpu is not None:
        try:
            return array.__dlpack__(stream=engine.stream)
        except (BufferError, RuntimeError, TypeError) as error:
            raise UsageError(f"the array cannot be shared through DLPack: {error}") from error
    try:
        plain = np.asanyarray(array)
    except (TypeError, ValueError) as error:
        raise ArgumentTypeError(f"expected an array: {error}") from error
    if plain.dtype.kind not in "biuf":
        found = plain.dtype if isinstance(array, np.ndarray) else type(array).__name__
        raise ArgumentTypeError(f"expected an array of real numbers, not {found}")
    if np.ma.is_masked(plain):
        plain = np.ma.filled(plain.astype(np.float32), np.nan)
    native = plain.dtype.newbyteorder("=") if plain.itemsize <= 8 else np.dtype(float)
    plain = np.require(plain, native, ["ALIGNED", "ENSUREARRAY"])
    return plain.copy() if any(stride % plain.itemsize for stride in plain.strides) else plain


def numbers_of(name: str, values: Iterable[Any] | SupportsFloat, count: int) -> list[float]:
    try:
        numbers: list[float] = np.asarray(values, float).ravel().tolist()
    except (TypeError, ValueError) as error:
        raise ArgumentTypeError(f"{name} must be {count} numbers, not {values!r:.60}") from error
    if len(numbers) != count:
        raise UsageError(f"{name} must be {count} numbers, and has {len(numbers)}")
    return numbers


def spacing_of(spacing: Iterable[float] | float | None) -> list[float] | None:
    if spacing is None:
        return None
    return numbers_of("spacing", [spacing] * 3 if isinstance(spacing, Real) else spacing, 3)


def require(module: str) -> Any:
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise Error(
            f"this needs the Python package {module}, which cannot be imported: {error}"
        ) from error


def empty(library: str, shape: tuple[int, ...], dtype: str, gpu: int | None) -> Any:
    """An array from the library's own allocator, so that it obeys that library's streams."""
    if library == "torch":
        torch = require("torch")
        return torch.empty(
            shape, dtype=getattr(torch, dtype), device="cpu" if gpu is None else f"cuda:{gpu}"
        )
    if library == "cupy":
        cupy = require("cupy")
        with cupy.cuda.Device(gpu):
            return cupy.empty(shape, dtype)
    return np.empty(shape, dtype)
