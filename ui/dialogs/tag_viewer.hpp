#pragma once

class QWidget;

namespace vxs::ui {

struct AppContext;

/// Opens a modeless, searchable list of the open scan's DICOM tags.
void showTags(QWidget* parent, AppContext& app);

}  // namespace vxs::ui
