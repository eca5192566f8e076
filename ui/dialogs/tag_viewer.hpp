#pragma once

class QWidget;

namespace vxs::ui {

struct Workbench;

/// Opens a modeless, searchable list of the open scan's DICOM tags.
void showTags(QWidget* parent, Workbench& bench);

}  // namespace vxs::ui
