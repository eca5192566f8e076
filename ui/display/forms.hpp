#pragma once

#include "ui/model/scene.hpp"

class QWidget;

// The groups of the display panel.
namespace vxs::ui {

class Darkroom;

/// The mode, the preset and the transfer function.
QWidget* makeVolumeForm(Scene& scene, Darkroom& darkroom);
QWidget* makeSliceForm(Scene& scene);
QWidget* makeCutForm(Scene& scene);
/// Light, labels, the camera and marks.
QWidget* makeStudioForm(Scene& scene);

}  // namespace vxs::ui
