"""The fastest CPU library for each single task, as `scripts/benchmark cpu` calls it."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cc3d
import diplib
import edt
import fast_simplification
import fastmorph
import fill_voids
import localthickness
import numpy as np
import vtk
from vtk.util import numpy_support

SKULL = "threshold min=200;islands keep=1"
SMOOTHED = f"mesh:{SKULL}"
DECIMATED = "--mesh-smooth 20 --mesh-keep 10%"


@dataclass
class Specialist:
    row: str
    name: str
    call: Callable[[], object]


def smoothed_by_vtk(mask: Any, spacing: Sequence[float]) -> Any:
    image = vtk.vtkImageData()
    image.SetDimensions(mask.shape[::-1])
    image.SetSpacing(spacing)
    image.GetPointData().SetScalars(numpy_support.numpy_to_vtk(mask.view(np.uint8).ravel()))
    surface = vtk.vtkDiscreteFlyingEdges3D(
        input_data=image, compute_normals=False, compute_scalars=False
    )
    surface.SetValue(0, 1)
    smoother = vtk.vtkWindowedSincPolyDataFilter(
        input_connection=surface.GetOutputPort(), number_of_iterations=20
    )
    smoother.Update()
    return smoother.GetOutput()


def specialists(
    values: Any, spacing: Sequence[float], least: float, folder: Path
) -> list[Specialist]:
    """`values` has k as its first index, and `spacing` has i first."""
    cores = len(os.sched_getaffinity(0))
    diplib.SetNumberOfThreads(cores)
    vtk.vtkSMPTools.SetBackend("STDThread")
    vtk.vtkSMPTools.Initialize(cores)
    mask = values >= least
    skull = cc3d.largest_k(values >= 200, k=1, connectivity=6) > 0

    def distances() -> Any:
        return edt.edt(mask, anisotropy=spacing[::-1], parallel=cores)

    def watershed() -> object:
        return diplib.Watershed(
            distances(), mask, connectivity=3, maxDepth=min(spacing), flags={"high first"}
        )

    def decimated() -> None:
        writer = vtk.vtkSTLWriter(file_name=str(folder / "skull.stl"))
        mesh = smoothed_by_vtk(cc3d.largest_k(values >= 200, k=1, connectivity=6) > 0, spacing)
        points = numpy_support.vtk_to_numpy(mesh.GetPoints().GetData())
        faces = numpy_support.vtk_to_numpy(mesh.GetPolys().GetConnectivityArray()).reshape(-1, 3)
        points, faces = fast_simplification.simplify(points, faces, target_reduction=0.9)
        mesh.GetPoints().SetData(numpy_support.numpy_to_vtk(points))
        mesh.GetPolys().SetData(3, numpy_support.numpy_to_vtk(faces.ravel()))
        writer.SetInputData(mesh)
        writer.SetFileTypeToBinary()
        writer.Write()

    return [
        Specialist("split", "cc3d", lambda: cc3d.connected_components(mask, connectivity=6)),
        Specialist("distance", "edt", distances),
        Specialist(
            "dilate radius=3vox",
            "fastmorph",
            lambda: fastmorph.spherical_dilate(mask, radius=3, parallel=cores),
        ),
        Specialist("fill-holes", "fill_voids", lambda: fill_voids.fill(mask)),
        Specialist("gaussian sigma=8vox", "DIPlib", lambda: diplib.Gauss(values, [8.0] * 3)),
        Specialist("separate", "edt and DIPlib", watershed),
        Specialist("thickness", "localthickness", lambda: localthickness.local_thickness(mask)),
        Specialist(SMOOTHED, "VTK", lambda: smoothed_by_vtk(skull, spacing)),
        Specialist(DECIMATED, "VTK and fast-simplification", decimated),
    ]
