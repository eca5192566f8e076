#include "ui/dialogs/prompts.hpp"

#include "ui/viewmodel/render_queue.hpp"

#include <QCheckBox>
#include <QDialogButtonBox>
#include <QFileDialog>
#include <QFormLayout>
#include <QProgressBar>
#include <QSpinBox>
#include <QTimer>

#include "gl/pictures/limits.hpp"
#include "ui/viewmodel/directions.hpp"
#include "ui/widgets/rows.hpp"
#include "ui/widgets/text.hpp"
#include "volume/io/files/input_file.hpp"

namespace vxs::ui {
namespace {

QSpinBox* countBox(const char* name, int value, int most) {
  auto* box = named(name, new QSpinBox);
  box->setRange(1, most);
  box->setValue(value);
  return box;
}

/// The path of the first turntable frame that already exists, or else that of frame 1.
Path frameToAskAbout(const Path& path, int frames) {
  for (int number = 1; number <= frames; ++number) {
    if (std::error_code ignored;
        std::filesystem::is_regular_file(gl::framePath(path, number), ignored))
      return gl::framePath(path, number);
  }
  return gl::framePath(path, 1);
}

/// Saves a view as a PNG of any size, or the 3D view as a turntable, without blocking the window.
/// Closing the dialog cancels the rendering and deletes the dialog.
class PictureDialog final : public QDialog {
 public:
  PictureDialog(Scene& scene, RenderQueue& renderQueue, QWidget* parent)
      : QDialog(parent), scene_(scene), renderQueue_(renderQueue) {
    setObjectName("picture-dialog");
    setWindowTitle(tr("Save a picture"));
    setAttribute(Qt::WA_DeleteOnClose);
    frames_->setSpecialValueText(tr("No, one picture"));
    frames_->setSuffix(tr(" frames"));
    annotated_->setChecked(scene.isAnnotated());
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Close);
    buttons->addButton(save_, QDialogButtonBox::AcceptRole);

    auto* rows = new QFormLayout(this);
    rows->addRow(tr("View"), view_);
    rows->addRow(tr("Width in pixels"), width_);
    rows->addRow(tr("Height in pixels"), height_);
    rows->addRow(tr("Turntable"), frames_);
    for (QWidget* widget :
         std::initializer_list<QWidget*>{transparent_, annotated_, bar_, message_, buttons})
      rows->addRow(widget);
    setSaving(false);

    connect(view_, &QComboBox::currentIndexChanged, this,
            [this](int index) { frames_->setEnabled(index == 0); });
    connect(buttons, &QDialogButtonBox::accepted, this, &PictureDialog::askWhere);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    auto* ticks = new QTimer(this);
    connect(ticks, &QTimer::timeout, this, [this] {
      if (progress_) bar_->setValue(static_cast<int>(100 * progress_->fraction()));
    });
    ticks->start(100);
  }

  ~PictureDialog() override {
    if (progress_) progress_->cancel();
  }

 private:
  std::optional<int> turntableFrames() const {
    if (view_->currentIndex() > 0 || frames_->value() == 1) return std::nullopt;
    return frames_->value();
  }

  void askWhere() {
    if (std::int64_t{width_->value()} * height_->value() > gl::kMaxPicturePixels)
      return message_->setText(tr("A picture can have at most %1 million pixels.")
                                   .arg(gl::kMaxPicturePixels / 1'000'000));
    auto* chooser = makeFileDialog(this, windowTitle());
    chooser->setNameFilter(tr("PNG (*.png)"));
    chooser->setAcceptMode(QFileDialog::AcceptSave);
    chooser->setDefaultSuffix("png");
    chooser->selectFile("picture.png");
    connect(chooser, &QFileDialog::fileSelected, this, [this](const QString& name) {
      const Path path = toPath(name);
      // The file dialog has confirmed overwriting only `path`, and not the numbered frames.
      const std::optional<int> frames = turntableFrames();
      if (!frames) return save(path);
      confirmReplacing(this, frameToAskAbout(path, *frames), [this, path] { save(path); });
    });
    chooser->open();
  }

  void save(const Path& path) {
    SceneSnapshot snapshot(scene_);
    if (transparent_->isChecked()) snapshot.appearance.background = gl::Background::Transparent;
    const gl::PictureOptions options{.size = {width_->value(), height_->value()},
                                     .annotated = annotated_->isChecked(),
                                     .unit = scene_.snapshot().values.info.unit};
    std::optional<gl::SliceCamera> slice;
    if (view_->currentIndex() > 0)
      slice = scene_.sliceCamera(static_cast<gl::Plane>(view_->currentIndex() - 1));
    const auto frames = turntableFrames();
    progress_ = std::make_shared<Progress>();
    setSaving(true);
    renderQueue_.post(
        progress_,
        [=, progress = progress_, cursor = scene_.cursor()](gl::OffscreenRenderer& renderer) {
          OutputFiles files;
          const std::vector<ByteSink*> sinks = gl::createPictureFiles(files, path, frames);
          if (slice) {
            gl::writePng(renderer.renderSlice(snapshot.state, snapshot.appearance, *slice, cursor,
                                              options, *progress),
                         *sinks.front());
          } else {
            renderer.writeTurntable(snapshot.input(), options, sinks, *progress);
          }
          files.commit();
        },
        this,
        [=, this](const QString& failure) {
          setSaving(false);
          const QString name = toQt(displayName(path));
          const QString success = frames
                                      ? tr("Saved %1 numbered frames as %2").arg(*frames).arg(name)
                                      : tr("Saved %1").arg(name);
          message_->setText(failure.isEmpty() ? success : failure);
        });
  }

  void setSaving(bool saving) {
    save_->setEnabled(!saving);
    bar_->setVisible(saving);
    message_->setText(saving ? tr("Closing this dialog cancels the rendering.") : QString());
  }

  Scene& scene_;
  RenderQueue& renderQueue_;
  /// Lists 3D, and then the planes in the order of `gl::Plane`.
  QComboBox* view_ =
      makeComboBox("picture-view", {tr("3D"), planeTitle(gl::Plane::Axial, scene_.state().grid),
                                    planeTitle(gl::Plane::Coronal, scene_.state().grid),
                                    planeTitle(gl::Plane::Sagittal, scene_.state().grid)});
  QSpinBox* width_ = countBox("picture-width", 1920, gl::kMaxPictureSide);
  QSpinBox* height_ = countBox("picture-height", 1080, gl::kMaxPictureSide);
  QSpinBox* frames_ = countBox("picture-frames", 1, gl::kMaxTurntableFrames);
  QCheckBox* transparent_ =
      named("picture-transparent", new QCheckBox(tr("Transparent background")));
  QCheckBox* annotated_ = named("picture-annotated",
                                new QCheckBox(tr("Orientation markers, scale bar and colour bar")));
  QProgressBar* bar_ = new QProgressBar;
  QLabel* message_ = named("picture-message", wrappedLabel());
  QPushButton* save_ = named("picture-save", new QPushButton(tr("Save\u2026")));
  std::shared_ptr<Progress> progress_;
};

}  // namespace

void showPictureDialog(QWidget* parent, Scene& scene, RenderQueue& renderQueue) {
  (new PictureDialog(scene, renderQueue, parent))->show();
}

}  // namespace vxs::ui
