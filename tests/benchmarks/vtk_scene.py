"""A scan in VTK's GPU ray caster, set up as Voxelsmith draws it."""

from __future__ import annotations

import math
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import vtk
from vtk.util import numpy_support


@dataclass
class Scan:
    voxels: Any
    """Real values, indexed by k, j, i."""
    info: dict[str, Any]
    """As `info --json` describes it."""


class VtkScene:
    def __init__(self, scan: Scan, preset: dict[str, Any], size: tuple[int, int]) -> None:
        """Builds the scene from `preset`, the contents of a preset file in real values."""
        image = vtk.vtkImageData()
        image.SetDimensions(scan.info["size"])
        image.SetSpacing(scan.info["spacing"])
        image.SetOrigin(scan.info["origin"])
        image.SetDirectionMatrix(np.array(scan.info["direction"]).T.ravel().tolist())
        image.GetPointData().SetScalars(numpy_support.numpy_to_vtk(scan.voxels.ravel(), deep=True))

        mapper = vtk.vtkGPUVolumeRayCastMapper()
        mapper.SetInputData(image)
        mapper.AutoAdjustSampleDistancesOff()
        mapper.SetSampleDistance(min(scan.info["spacing"]) / 2)
        self.volume = vtk.vtkVolume()
        self.volume.SetMapper(mapper)
        self.volume.SetProperty(look_of(preset))

        self.renderer = vtk.vtkRenderer()
        self.renderer.AddVolume(self.volume)
        os.environ["VTK_DEFAULT_OPENGL_WINDOW"] = "vtkEGLRenderWindow"
        self.window = vtk.vtkRenderWindow()
        self.window.SetOffScreenRendering(True)
        self.window.SetMultiSamples(0)
        self.window.SetSize(size)
        self.window.AddRenderer(self.renderer)

    def aim(self, distance_mm: float, view_degrees: float, turn: tuple[float, float]) -> None:
        """Places the camera in front, and then orbits it by `turn` degrees to the right and up."""
        right, up = map(math.radians, turn)
        away = np.array(
            [math.sin(right) * math.cos(up), -math.cos(right) * math.cos(up), math.sin(up)]
        )
        centre = np.array(self.volume.GetCenter())
        camera = self.renderer.GetActiveCamera()
        camera.SetFocalPoint(*centre)
        camera.SetPosition(*(centre + distance_mm * away))
        camera.SetViewUp(0, 0, 1)
        camera.SetViewAngle(view_degrees)
        self.renderer.ResetCameraClippingRange()

    def draw(self) -> None:
        self.window.Render()
        self.window.WaitForCompletion()

    def renderer_name(self) -> str:
        lines: list[str] = self.window.ReportCapabilities().splitlines()
        return next(line for line in lines if "renderer string" in line).split(":", 1)[1].strip()

    def save(self, path: Path) -> None:
        grab = vtk.vtkWindowToImageFilter()
        grab.SetInput(self.window)
        grab.ShouldRerenderOff()
        grab.ReadFrontBufferOff()
        writer = vtk.vtkPNGWriter()
        writer.SetInputConnection(grab.GetOutputPort())
        writer.SetFileName(str(path))
        writer.Write()


def look_of(preset: dict[str, Any]) -> Any:
    colours, opacities = vtk.vtkColorTransferFunction(), vtk.vtkPiecewiseFunction()
    for point in preset["points"]:
        colours.AddRGBPoint(point["value"], *point["color"])
        opacities.AddPoint(point["value"], point["opacity"])
    look = vtk.vtkVolumeProperty()
    look.SetColor(colours)
    look.SetScalarOpacity(opacities)
    look.SetScalarOpacityUnitDistance(preset.get("layer_mm", 1))
    look.SetInterpolationTypeToLinear()
    look.ShadeOn()
    look.SetAmbient(0.2)
    look.SetDiffuse(0.8)
    look.SetSpecular(0.2)
    return look
