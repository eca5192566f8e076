#include "ui/context/app_context.hpp"

#include <QDockWidget>
#include <QFormLayout>

#include <QComboBox>
#include "ui/dialogs/prompts.hpp"
#include "ui/panels/results/panels.hpp"
#include "ui/session/document_host.hpp"
#include "ui/widgets/number_slider.hpp"
#include "ui/widgets/rows.hpp"
#include "ui/widgets/sizes.hpp"
#include "ui/widgets/text.hpp"
#include "volume/analysis/mesh/mesh_files.hpp"

namespace vxs::ui {
namespace {

/// Describes a mesh in a line for each thing that matters for printing it.
QString describeMesh(const gl::ShownMesh& mesh) {
  const MeshReport& report = mesh.report;
  const auto tr = [](const char* text) { return QWidget::tr(text); };
  const auto figure = [](double number) {
    return QLocale().toString(number, 'f',
                              std::clamp(3 - static_cast<int>(std::log10(number)), 0, 12));
  };
  const glm::dvec3 size = report.high - report.low;
  QStringList lines{tr("Triangles: %L1").arg(report.triangles),
                    tr("Shells: %L1").arg(report.shells)};
  if (mesh.grid.spacingKnown) {
    const SizeUnit unit = fittingUnit(largestOf(size), Dimension::Length);
    const glm::dvec3 sides = size / unit.size;
    lines << tr("Size: %1 \u00d7 %2 \u00d7 %3 %4")
                 .arg(figure(sides.x), figure(sides.y), figure(sides.z), unit.symbol)
          << tr("Volume: %1").arg(sizeText(report.volume, Dimension::Volume));
  } else {
    lines << tr("The spacing is unknown, so the mesh has no true size.");
  }
  lines << (report.isWatertight ? tr("Watertight: yes") : tr("Watertight: no"));
  return lines.join('\n');
}

class MeshPanel final : public QWidget {
 public:
  MeshPanel(AppContext& app, QDockWidget& dock) : app_(app) {
    surface_->addItems({tr("Voxels"), tr("Smooth")});
    surface_->setCurrentIndex(static_cast<int>(MeshSurface::Smooth));
    surface_->setToolTip(
        tr("Smooth places the surface between the voxels by the scan's values, with no terraces"));
    smoothing_->setRange({0, 50}, 1, 0);
    smoothing_->setToolTip(tr("Iterations of volume-preserving smoothing"));
    share_->setRange({1, 100}, 1, 0.01);
    share_->setSuffix("%");
    share_->setValue(100);
    share_->setToolTip(tr("Decimation: the percentage of triangles that remain"));
    auto* rows = new QFormLayout(this);
    QLabel* scope =
        wrappedLabel(tr("The mesh holds the labels that are ticked under Labels, Show."));
    scope->setForegroundRole(QPalette::PlaceholderText);
    rows->addRow(scope);
    rows->addRow(tr("Surface"), surface_);
    rows->addRow(tr("Smoothing"), smoothing_);
    rows->addRow(tr("Triangles"), share_);
    rows->addRow(hbox({write_, makeButton("close-mesh", tr("Close"), [&dock] { dock.close(); })}));
    rows->addRow(status_);  // the status comes last, so that its height cannot move the buttons

    connect(&dock, &QDockWidget::visibilityChanged, this, [this](bool seen) {
      seen_ = seen;
      refresh();
    });
    connect(&app.scene, &Scene::pictureChanged, this, &MeshPanel::refresh);
    connect(surface_, &QComboBox::currentIndexChanged, this, &MeshPanel::refresh);
    for (NumberSlider* slider : {smoothing_, share_})
      connect(slider, &NumberSlider::edited, this, &MeshPanel::refresh);
  }

 private:
  /// Identifies a mesh by the content versions of the labels and the values, the scan and the
  /// options.
  using Key = std::optional<
      std::tuple<std::vector<std::uint64_t>, std::uint64_t, const Scan*, MeshOptions>>;

  MeshOptions options() const {
    LabelList hidden;
    for (const auto& [label, labelAppearance] : app_.scene.appearance().labelAppearances) {
      if (!labelAppearance.visible) hidden.push_back(label);
    }
    return {{static_cast<MeshSurface>(surface_->currentIndex()),
             static_cast<int>(std::min<double>(smoothing_->value(), kMostSmoothingRounds)),
             std::min(share_->value() / 100, 1.0)},
            hidden};
  }

  void refresh() {
    const Snapshot& document = app_.session.snapshot();
    Key wanted;
    if (seen_ && document.shown.hasLabels())
      wanted.emplace(document.shown.labelVersions(), document.shown.intensitiesVersion.number(),
                     document.scan.get(), options());
    const Key before = std::exchange(wanted_, wanted);
    if (before != wanted) app_.session.cancelQuery(this);
    if (!wanted) return present(nullptr);
    if (before == wanted) return;
    status_->setText(tr("Making the mesh\u2026"));
    app_.session.postQuery(
        this, [this, wanted, chosen = options()](DocumentHost& host, Progress& progress) {
          const MeshPreview preview = previewMeshes(host.engine(), host.state(), chosen, progress);
          return [this, wanted, mesh = host.backend().presenter->present(preview)] {
            if (wanted == wanted_) present(mesh->parts.empty() ? nullptr : mesh);
          };
        });
  }

  void present(const std::shared_ptr<const gl::ShownMesh>& mesh) {
    if (std::exchange(showing_, mesh != nullptr) || mesh) app_.scene.setMesh(mesh);
    write_->setEnabled(mesh != nullptr);
    status_->setText(mesh ? describeMesh(*mesh)
                          : tr("No voxel has a visible label, so there is no surface."));
  }

  void askForFile() {
    std::vector<FileKind> kinds;
    kinds.reserve(kMeshFormats.size());
    for (const MeshFormat& format : kMeshFormats) kinds.push_back({format.name, format.suffix});
    askWhereToWrite(window(), app_, tr("Export the mesh"), "mesh", kinds,
                    [this](const Path& path) { app_.exports.exportMesh(path, options()); });
  }

  AppContext& app_;
  QComboBox* surface_ = named("mesh-surface", new QComboBox);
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
