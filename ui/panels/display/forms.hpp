#pragma once

#include "ui/viewmodel/scene.hpp"

class QWidget;

// The groups of the display panel.
namespace vxs::ui {

class RenderQueue;

/// The 3D view's form: the render mode, the preset and the transfer function.
QWidget* makeVolumeForm(Scene& scene, RenderQueue& renderQueue);
QWidget* makeCinematicForm(Scene& scene);
QWidget* makeSliceForm(Scene& scene);
QWidget* makeClippingForm(Scene& scene);
/// The form for lighting, label placement, the camera and annotations.
QWidget* makeLightingForm(Scene& scene);

}  // namespace vxs::ui
