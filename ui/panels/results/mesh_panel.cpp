#include "ui/context/app_context.hpp"

#include <QDockWidget>
#include <QFormLayout>

#include "ui/dialogs/prompts.hpp"
#include "ui/panels/results/panels.hpp"
#include "ui/session/document_host.hpp"
#include "ui/widgets/number_slider.hpp"
#include "ui/widgets/rows.hpp"
#include "ui/widgets/text.hpp"

namespace vxs::ui {
namespace {

std::shared_ptr<const Mesh> joined(const LabelMeshes& meshes) {
  auto all = std::make_shared<Mesh>();
  for (const auto& [label, mesh] : meshes) {
    const auto first = static_cast<std::uint32_t>(all->vertices.size());
    all->vertices.insert(all->vertices.end(), mesh.vertices.begin(), mesh.vertices.end());
    for (const auto& [a, b, c] : mesh.triangles)
      all->triangles.push_back({first + a, first + b, first + c});
  }
  return all;
}

class MeshPanel final : public QWidget {
 public:
  MeshPanel(AppContext& app, QDockWidget& dock) : app_(app) {
    smoothing_->setRange({0, 50}, 1, 0);
    smoothing_->setToolTip(tr("Iterations of volume-preserving smoothing"));
    share_->setRange({1, 100}, 1, 0.01);
    share_->setSuffix("%");
    share_->setValue(100);
    share_->setToolTip(tr("Decimation: the percentage of triangles to keep"));
    auto* rows = new QFormLayout(this);
    QLabel* scope =
        wrappedLabel(tr("The mesh holds the labels that are ticked under Labels, Show."));
    scope->setForegroundRole(QPalette::PlaceholderText);
    rows->addRow(scope);
    rows->addRow(tr("Smooth"), smoothing_);
    rows->addRow(tr("Keep"), share_);
    rows->addRow(hbox({write_, makeButton("close-mesh", tr("Close"), [&dock] { dock.close(); })}));
    rows->addRow(status_);  // the status comes last, so that its height cannot move the buttons

    connect(&dock, &QDockWidget::visibilityChanged, this, [this](bool seen) {
      seen_ = seen;
      refresh();
    });
    connect(&app.scene, &Scene::pictureChanged, this, &MeshPanel::refresh);
    for (NumberSlider* slider : {smoothing_, share_})
      connect(slider, &NumberSlider::edited, this, &MeshPanel::refresh);
  }

 private:
  /// Identifies a mesh by the labels' content version, the scan and the options.
  using Key = std::optional<std::tuple<std::vector<std::uint64_t>, const Scan*, MeshOptions>>;

  MeshOptions options() const {
    LabelList hidden;
    for (const auto& [label, labelAppearance] : app_.scene.appearance().labelAppearances) {
      if (!labelAppearance.visible) hidden.push_back(label);
    }
    return {static_cast<int>(std::min<double>(smoothing_->value(), kMostSmoothingRounds)),
            std::min(share_->value() / 100, 1.0), hidden};
  }

  void refresh() {
    const Snapshot& document = app_.session.snapshot();
    Key wanted;
    if (seen_ && document.shown.hasLabels())
      wanted.emplace(document.shown.labelVersions(), document.scan.get(), options());
    const Key before = std::exchange(wanted_, wanted);
    if (before != wanted) app_.session.cancelQuery(this);
    if (!wanted) return present(nullptr);
    if (before == wanted) return;
    status_->setText(tr("Making the mesh\u2026"));
    app_.session.postQuery(
        this, [this, wanted, chosen = options()](DocumentHost& host, Progress& progress) {
          return [this, wanted,
                  mesh = joined(buildMeshes(host.engine(), host.state(), chosen, progress))] {
            if (wanted == wanted_) present(mesh->triangles.empty() ? nullptr : mesh);
          };
        });
  }

  void present(const std::shared_ptr<const Mesh>& mesh) {
    if (std::exchange(showing_, mesh != nullptr) || mesh) app_.scene.setMesh(mesh);
    write_->setEnabled(mesh != nullptr);
    status_->setText(
        mesh ? tr("%L1 triangles, as the 3D view shows them.").arg(mesh->triangles.size())
             : tr("No voxel has a visible label, so there is no surface."));
    if (mesh && !app_.scene.state().grid.spacingKnown)
      status_->setText(status_->text() + tr(" The spacing is unknown, so they have no true size."));
  }

  void askForFile() {
    askWhereToWrite(window(), app_, tr("Export the mesh"), "mesh",
                    {{"STL", ".stl"}, {"PLY", ".ply"}, {"OBJ", ".obj"}},
                    [this](const Path& path) { app_.exports.exportMesh(path, options()); });
  }

  AppContext& app_;
  NumberSlider* smoothing_ = new NumberSlider("mesh-smoothing");
  NumberSlider* share_ = new NumberSlider("mesh-share");
  QLabel* status_ = named("mesh-status", wrappedLabel());
  QPushButton* write_ = makeButton("write-mesh", tr("Export\u2026"), [this] { askForFile(); });
  bool seen_ = false;
  bool showing_ = false;
  Key wanted_;
};

}  // namespace

QWidget* makeMeshPanel(AppContext& app, QDockWidget& dock) { return new MeshPanel(app, dock); }

}  // namespace vxs::ui
