#pragma once

class QWidget;

namespace vxs::ui {

struct Workbench;

/// Opens a window with the DICOM tags of the open scan, which can be searched. It blocks nothing.
void showTags(QWidget* parent, Workbench& bench);

}  // namespace vxs::ui
