#pragma once

class QDockWidget;
class QWidget;

// The panels for labels and statistics. The expensive ones compute only while they are visible.
namespace vxs::ui {

struct Workbench;

/// Makes the panel that edits labels' names, colours, locks and opacity, and picks the active one.
QWidget* makeLabelsPanel(Workbench& bench);
/// Makes the panel that lists rulers, angles, regions and the results of `measure` steps.
QWidget* makeMeasurePanel(Workbench& bench);
QWidget* makeLabelTable(Workbench& bench);
QWidget* makePiecesPanel(Workbench& bench, const QDockWidget& dock);
/// Makes the panel that previews the labels' surface meshes in the 3D view, and exports them.
QWidget* makeMeshPanel(Workbench& bench, const QDockWidget& dock);

}  // namespace vxs::ui
