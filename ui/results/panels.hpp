#pragma once

class QDockWidget;
class QWidget;

// The panels on labels and figures. Those that cost time work only while their dock can be seen.
namespace vxs::ui {

struct Workbench;

/// The labels' names, colours, locks and looks, and the choice of the one that tools work on.
QWidget* makeLabelsPanel(Workbench& bench);
/// Rulers, angles and regions, and what `measure` steps have recorded.
QWidget* makeMeasurePanel(Workbench& bench);
QWidget* makeLabelTable(Workbench& bench);
QWidget* makePiecesPanel(Workbench& bench, const QDockWidget& dock);
/// Shows the labels' surfaces in the 3D view as they will be exported.
QWidget* makeMeshPanel(Workbench& bench, const QDockWidget& dock);

}  // namespace vxs::ui
