#pragma once

#include "ui/model/scene.hpp"

class QWidget;

// The groups of the display panel.
namespace vxs::ui {

class Darkroom;

/// The 3D view's form: the render mode, the preset and the transfer function.
QWidget* makeVolumeForm(Scene& scene, Darkroom& darkroom);
QWidget* makeSliceForm(Scene& scene);
QWidget* makeCutForm(Scene& scene);
/// The form for lighting, label placement, the camera and annotations.
QWidget* makeStudioForm(Scene& scene);

}  // namespace vxs::ui
