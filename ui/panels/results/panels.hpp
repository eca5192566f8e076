#pragma once

class QDockWidget;
class QWidget;

// The panels for labels and statistics. The expensive ones compute only while they are visible.
namespace vxs::ui {

struct AppContext;

/// Makes the panel that edits labels' names, colours, locks and opacity, and picks the active one.
QWidget* makeLabelsPanel(AppContext& app);
/// Makes the panel that lists rulers, angles, regions and the results of `measure` steps.
QWidget* makeMeasurePanel(AppContext& app);
QWidget* makeLabelTable(AppContext& app);
QWidget* makeComponentsPanel(AppContext& app, const QDockWidget& dock);
/// Makes the panel that plots the active label's mean against time.
QWidget* makeCurvesPanel(AppContext& app, const QDockWidget& dock);
/// Makes the panel of the curved planar reformation and its cross-section.
QWidget* makeReformationPanel(AppContext& app, QDockWidget& dock);
/// Makes the panel that previews the labels' surface meshes in the 3D view, and exports them.
QWidget* makeMeshPanel(AppContext& app, QDockWidget& dock);

}  // namespace vxs::ui
