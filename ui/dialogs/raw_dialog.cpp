#include "ui/dialogs/prompts.hpp"

#include "ui/context/app_context.hpp"

#include <QDialogButtonBox>
#include <QFormLayout>
#include <QListWidget>
#include <QSlider>
#include <QSpinBox>
#include <limits>

#include "ui/dialogs/spacing_boxes.hpp"
#include "ui/widgets/icons.hpp"
#include "ui/widgets/rows.hpp"
#include "ui/widgets/text.hpp"
#include "volume/core/text.hpp"

namespace vxs::ui {
namespace {

constexpr int kPreviewSide = 320;

QString describe(const RawLayout& layout) {
  QString text = toQt(formatSize(layout.size)) + " " + toQt(nameOf(layout.type));
  if (layout.order == std::endian::big) text += tr(", big-endian");
  if (layout.offset > 0) text += tr(", after %1 header bytes").arg(layout.offset);
  return text;
}

/// Asks for the layout of a raw file, and previews a slice read with that layout. It accepts only a
/// layout that fits the file's length.
class RawDialog final : public QDialog {
 public:
  RawDialog(const Path& file, InputOptions given, std::vector<RawGuess> guesses, QWidget* parent)
      : QDialog(parent),
        file_(file),
        given_(std::move(given)),
        guesses_(std::move(guesses)),
        spacing_(
            new SpacingBoxes(given_.spacing.value_or(glm::dvec3(1)), given_.spacing.has_value())) {
    setWindowTitle(tr("Open as raw voxels"));
    std::error_code gone;  // if the file is gone, no layout fits, or opening reports the error
    fileBytes_ = std::filesystem::file_size(file, gone);
    QLabel* introduction =
        wrappedLabel(tr("%1 is in no format that describes itself. If it holds raw "
                        "voxels, pick or give their layout.")
                         .arg(toQt(displayName(file.filename()))));
    QLayout* middle = hbox({{makeForm(), 1}, makePreview()});
    setLayout(vbox({introduction, {middle, 1}, verdict_, buttons_}));
    connect(buttons_, &QDialogButtonBox::accepted, this, &QDialog::accept);
    connect(buttons_, &QDialogButtonBox::rejected, this, &QDialog::reject);

    // Prefer the layout in the file's name even if it does not fit: a guess could hide truncation.
    showLayout(rawLayoutInName(file).value_or(guesses_.empty() ? RawLayout{{512, 512, 1}}
                                                               : guesses_.front().layout));
  }

  InputOptions options() const {
    InputOptions chosen = given_;
    chosen.raw = chosenLayout();
    chosen.spacing = spacing_->spacing();
    return chosen;
  }

 private:
  QLayout* makeForm() {
    for (const RawGuess& guess : guesses_) proposals_->addItem(describe(guess.layout));
    connect(proposals_, &QListWidget::itemSelectionChanged, this, [this] {
      // Use the selection, as Qt also sets the current row when the list merely gets the focus.
      for (QListWidgetItem* item : proposals_->selectedItems())
        showLayout(guesses_[proposals_->row(item)].layout);
    });
    auto* sizes = new QHBoxLayout;
    for (int axis = 0; axis < 3; ++axis) {
      QSpinBox* side = size_.at(axis) = named(QString("size-") + QChar('x' + axis), new QSpinBox);
      side->setRange(1, kMaxSide);
      sizes->addWidget(side);
      connect(side, &QSpinBox::valueChanged, this, &RawDialog::review);
    }
    for (const SampleType type : kSampleTypes) type_->addItem(toQt(nameOf(type)));
    order_->addItems({tr("Little-endian"), tr("Big-endian")});
    offset_->setRange(0, std::numeric_limits<int>::max());
    for (QComboBox* box : {type_, order_})
      connect(box, &QComboBox::currentIndexChanged, this, &RawDialog::review);
    connect(offset_, &QSpinBox::valueChanged, this, &RawDialog::review);

    auto* rows = new QFormLayout;
    rows->addRow(plainLabel(tr("Layouts that fit the file, best first")));
    rows->addRow(proposals_);
    rows->addRow(tr("Size x, y, z"), sizes);
    rows->addRow(tr("Type"), type_);
    rows->addRow(tr("Byte order"), order_);
    rows->addRow(tr("Header bytes"), offset_);
    rows->addRow(tr("Spacing in mm"), spacing_);
    return rows;
  }

  QLayout* makePreview() {
    preview_->setFixedSize(kPreviewSide, kPreviewSide);
    preview_->setAlignment(Qt::AlignCenter);
    preview_->setStyleSheet("background: black");
    slice_->setAccessibleName(tr("Slice to preview"));
    slice_->setRange(0, 1000);  // in thousandths of the depth, so it stays put as the depth changes
    slice_->setValue(500);
    connect(slice_, &QSlider::valueChanged, this, &RawDialog::drawPreview);
    return vbox({preview_, slice_, kStretch});
  }

  RawLayout chosenLayout() const {
    return {{size_[0]->value(), size_[1]->value(), size_[2]->value()},
            kSampleTypes.at(type_->currentIndex()),
            order_->currentIndex() == 0 ? std::endian::little : std::endian::big,
            static_cast<std::uint64_t>(offset_->value())};
  }

  void showLayout(const RawLayout& layout) {
    filling_ = true;
    for (int axis = 0; axis < 3; ++axis) size_.at(axis)->setValue(layout.size[axis]);
    type_->setCurrentIndex(static_cast<int>(layout.type));
    order_->setCurrentIndex(layout.order == std::endian::little ? 0 : 1);
    offset_->setValue(static_cast<int>(layout.offset));
    filling_ = false;
    review();
  }

  void review() {
    if (filling_) return;
    const RawLayout chosen = chosenLayout();
    const bool fits = chosen.fileBytes() == fileBytes_;
    QString verdict = fits ? tr("This fits the file's %L1 bytes.").arg(fileBytes_)
                           : tr("The file has %L1 bytes, but this takes %L2.")
                                 .arg(fileBytes_)
                                 .arg(chosen.fileBytes());
    const std::uint64_t sliceBytes = (chosen.fileBytes() - chosen.offset) / chosen.size.z;
    if (!fits && fileBytes_ > chosen.offset && (fileBytes_ - chosen.offset) % sliceBytes == 0) {
      verdict += tr(" %1 slices would fit.").arg((fileBytes_ - chosen.offset) / sliceBytes);
    }
    verdict_->setText(verdict);
    buttons_->button(QDialogButtonBox::Open)->setEnabled(fits);

    const auto proposed = std::ranges::find(guesses_, chosen, &RawGuess::layout);
    const QSignalBlocker quiet(proposals_);
    if (proposed == guesses_.end()) proposals_->clearSelection();
    proposals_->setCurrentRow(
        proposed != guesses_.end() ? static_cast<int>(proposed - guesses_.begin()) : -1);
    drawPreview();
  }

  void drawPreview() {
    const RawLayout chosen = chosenLayout();
    const int slice = (chosen.size.z - 1) * slice_->value() / slice_->maximum();
    try {
      preview_->setPixmap(
          QPixmap::fromImage(toImage(previewRaw(file_, chosen, slice, kPreviewSide))));
    } catch (const Error& error) {
      preview_->setText(toQt(error.what()));
    }
  }

  Path file_;
  InputOptions given_;
  std::vector<RawGuess> guesses_;
  std::uint64_t fileBytes_ = 0;
  bool filling_ = false;  ///< True while `showLayout` is partway through setting the boxes.
  QListWidget* proposals_ = named("proposals", new QListWidget);
  std::array<QSpinBox*, 3> size_{};
  QComboBox* type_ = named("type", new QComboBox);
  QComboBox* order_ = new QComboBox;
  QSpinBox* offset_ = new QSpinBox;
  SpacingBoxes* spacing_;
  QLabel* preview_ = named("preview", wrappedLabel());
  QSlider* slice_ = named("preview-slice", new QSlider(Qt::Horizontal));
  QLabel* verdict_ = named("verdict", plainLabel());
  QDialogButtonBox* buttons_ =
      new QDialogButtonBox(QDialogButtonBox::Open | QDialogButtonBox::Cancel);
};

}  // namespace

void askForRawLayout(QWidget* parent, AppContext& app, const OpenRequest& request,
                     const std::vector<RawGuess>& guesses) {
  auto* dialog = new RawDialog(request.path, request.options, guesses, parent);
  ask(dialog, [dialog, request, &app] {
    app.sources.open(
        {request.path, dialog->options(), request.steps, request.images, request.addsImages});
  });
}

}  // namespace vxs::ui
