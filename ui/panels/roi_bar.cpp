#include "ui/panels/roi_bar.hpp"

#include "ui/context/app_context.hpp"

#include <glm/common.hpp>

#include "ui/dialogs/batch/whole_scan_dialog.hpp"
#include "ui/widgets/rows.hpp"
#include "ui/widgets/text.hpp"
#include "volume/core/text.hpp"

namespace vxs::ui {

RoiBar::RoiBar(AppContext& app)
    : app_(app),
      text_(named("excerpt", wrappedLabel())),
      choose_(makeButton("choose-region", tr("Choose a region"), [this] { chooseRegion(); })),
      open_(makeButton("open-region", tr("Open this region"), [this] { app_.draft.keep(); })),
      back_(makeButton("leave-region", tr("Leave the region"),
                       [this] { app_.sources.showRegion(std::nullopt); })),
      apply_(makeButton("apply-to-whole", {}, [this] { showDialog(); })) {
  setObjectName("excerpt-bar");
  QPalette colours = palette();
  colours.setColor(QPalette::Window, QColor(0x5C, 0x48, 0x12));
  setPalette(colours);
  setAutoFillBackground(true);
  setLayout(vbox({text_, hbox({choose_, open_, back_, apply_, kStretch})}, {8, 4, 8, 4}, 3));
  hide();

  connect(&app.session, &Session::changed, this, &RoiBar::display);
  connect(&app.draft, &StepDraft::regionChosen, this, [this](const Step& crop) {
    if (const std::optional<Box> box = boxOf(crop)) app_.sources.showRegion(box);
  });
  connect(&app.draft, &StepDraft::changed, this, &RoiBar::display);
}

void RoiBar::chooseRegion() {
  const Scan& scan = *app_.session.snapshot().scan;
  const Grid whole = scan.wholeGrid();
  const Box box = app_.session.memoryPolicy().proposeRegion(
      toInt3(whole.voxelAt(app_.scene.cursor())), scan.voxelType,
      scan.roi ? scan.roi->box : wholeBox(whole.size));

  Step crop(operationWith(Editor::CropBox));
  crop.set("from", toVector(box.origin));
  crop.set("to", toVector(box.end()) - 1.0);
  app_.tools.choose(ToolKind::Navigate);
  app_.draft.chooseRegion(crop);
}

void RoiBar::showDialog() {
  if (app_.draft.isRegion()) app_.draft.discard();
  if (dialog_ == nullptr) {
    dialog_ = new WholeScanDialog(app_, window());
    connect(dialog_, &WholeScanDialog::progressed, this, &RoiBar::display);
  }
  bringToFront(dialog_);
}

std::optional<Box> RoiBar::boxOf(const Step& crop) const {
  const glm::dvec3 last = toVector(app_.session.snapshot().scan->wholeGrid().size) - 1.0;
  const glm::dvec3 from =
      glm::max(glm::round(crop.find<glm::dvec3>("from").value_or(glm::dvec3(0))), 0.0);
  const glm::dvec3 to = glm::min(glm::round(crop.find<glm::dvec3>("to").value_or(last)), last);
  if (glm::any(glm::greaterThan(from, to))) return std::nullopt;
  return Box{toInt3(from), toInt3(to - from + 1.0)};
}

QString RoiBar::describe() const {
  const Scan& scan = *app_.session.snapshot().scan;
  if (app_.draft.isRegion()) {
    const std::optional<Box> box = boxOf(app_.draft.step());
    if (!box) return tr("Give the corners of a box within the scan.");
    const RegionOfInterest region =
        app_.session.memoryPolicy().regionOf(scan.wholeGrid(), scan.voxelType, *box);
    return (region.isCoarse() ? tr("Drag the box. Its %1 voxels are too many for full resolution.")
                              : tr("Drag the box. Its %1 voxels will open at full resolution."))
        .arg(toQt(formatSize(box->size)));
  }
  if (!scan.roi) return tr("The steps are being applied to the whole scan.");
  const RegionOfInterest& part = *scan.roi;
  const QString whole = toQt(formatSize(part.wholeSize));
  if (!part.isCoarse()) {
    return tr("REGION at full resolution: %1 of the scan's %2 voxels. Statistics and exports cover "
              "it alone.")
        .arg(toQt(formatSize(part.box.size)), whole);
  }
  return tr("%1: each voxel stands for %2 of the scan's %3. Steps and statistics are only "
            "approximate here.")
      .arg(part.isOverview() ? tr("OVERVIEW") : tr("COARSE REGION"), toQt(formatSize(part.bin)),
           whole);
}

void RoiBar::display() {
  const Scan* scan = app_.session.snapshot().scan.get();
  const bool choosing = app_.draft.isRegion();
  const std::optional<int> percent = dialog_ != nullptr ? dialog_->percentDone() : std::nullopt;
  setVisible(scan != nullptr && (scan->roi || choosing || percent));
  if (isHidden()) return;
  text_->setText(describe());
  choose_->setVisible(!choosing && scan->roi && scan->roi->isCoarse());
  open_->setVisible(choosing);
  open_->setEnabled(choosing && boxOf(app_.draft.step()));
  back_->setVisible(!choosing && scan->roi && !scan->roi->isOverview());
  apply_->setVisible(!choosing);
  apply_->setText(percent ? tr("Whole scan: %1%\u2026").arg(*percent)
                          : tr("Apply to the whole scan\u2026"));
}

}  // namespace vxs::ui
