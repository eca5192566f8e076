#pragma once

class QWidget;

namespace vxs::ui {

class Scene;

/// Makes the editor of the scene's key frames. Choosing one shows it in the views.
QWidget* makeKeyFrameList(Scene& scene);

}  // namespace vxs::ui
