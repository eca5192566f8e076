#include "ui/dialogs/pictures/picture_dialog.hpp"

#include "ui/context/app_context.hpp"
#include "ui/dialogs/prompts.hpp"

#include <QDialogButtonBox>
#include <QFileDialog>
#include <QFormLayout>
#include <QProgressBar>
#include <QSpinBox>
#include <QTimer>

#include "gl/scene/picture_limits.hpp"
#include "ui/dialogs/pictures/figure_form.hpp"
#include "ui/dialogs/pictures/key_frame_list.hpp"
#include "ui/viewmodel/directions.hpp"
#include "ui/widgets/rows.hpp"

namespace vxs::ui {
namespace {

using Kind = gl::Animation::Kind;

constexpr QSize kPreviewSize(520, 390);

/// The animations, in the order of the dialog's list.
constexpr auto kAnimations =
    std::to_array<gl::Animation>({{Kind::Still},
                                  {Kind::Turntable, 0, gl::ViewKind::Volume},
                                  {Kind::Sweep, 0, gl::ViewKind::Axial},
                                  {Kind::Sweep, 0, gl::ViewKind::Coronal},
                                  {Kind::Sweep, 0, gl::ViewKind::Sagittal},
                                  {Kind::Sweep, 0, gl::ViewKind::Section},
                                  {Kind::KeyFrames},
                                  {Kind::TimeSeries, 0, {}, 10}});

QStringList animationTitles(const Grid& grid) {
  QStringList titles{tr("No, one picture"), tr("Turntable")};
  for (int plane = 0; plane < 3; ++plane)
    titles << tr("%1 sweep").arg(planeTitle(static_cast<gl::Plane>(plane), grid));
  return titles << tr("Along the curve") << tr("Key frames") << tr("Time series");
}

/// The path of the first numbered picture that already exists, or else that of the first.
Path frameToAskAbout(const Path& path, int frames) {
  for (int number = 1; number <= std::min(frames, gl::kMaxNumberedPictures); ++number) {
    if (std::error_code ignored;
        std::filesystem::is_regular_file(gl::framePath(path, number), ignored))
      return gl::framePath(path, number);
  }
  return gl::framePath(path, 1);
}

/// The figure at the size of the preview, with its text in proportion.
gl::Figure shrunk(gl::Figure figure, double pixelRatio) {
  const double factor = std::min(pixelRatio * std::min(1.0 * kPreviewSize.width() / figure.size.x,
                                                       1.0 * kPreviewSize.height() / figure.size.y),
                                 1.0);
  figure.dpi = std::max(qRound(factor * gl::Figure::kLogicalDpi * figure.annotationScale()), 1);
  figure.size = glm::max(glm::ivec2(glm::dvec2(figure.size) * factor), 1);
  return figure;
}

/// Saves a figure or a movie without blocking the window. Closing the dialog cancels the rendering
/// and deletes the dialog.
class PictureDialog final : public QDialog {
 public:
  PictureDialog(AppContext& app, QWidget* parent) : QDialog(parent), app_(app) {
    setObjectName("picture-dialog");
    setWindowTitle(tr("Save a picture or a movie"));
    setAttribute(Qt::WA_DeleteOnClose);
    preview_->setFixedSize(kPreviewSize);
    preview_->setAlignment(Qt::AlignCenter);
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Close);
    buttons->addButton(copy_, QDialogButtonBox::ActionRole);
    buttons->addButton(save_, QDialogButtonBox::AcceptRole);
    movieRows_->addRow(tr("Movie"), animation_);
    movieRows_->addRow(tr("Frames"), frames_);
    movieRows_->addRow(tr("Frames a second"), rate_);
    movieRows_->addRow(keys_);
    setLayout(vbox({hbox({vbox({form_, movieRows_, kStretch}), vbox({preview_, kStretch})}), bar_,
                    message_, buttons}));
    setSaving(false);
    chooseAnimation();

    connect(animation_, &QComboBox::currentIndexChanged, this, &PictureDialog::chooseAnimation);
    connect(buttons, &QDialogButtonBox::accepted, this,
            [this] { attempt([this] { askWhere(); }); });
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    auto* ticks = new QTimer(this);
    connect(ticks, &QTimer::timeout, this,
            [this] { bar_->setValue(static_cast<int>(100 * progress_->fraction())); });
    ticks->start(100);

    // The preview waits for a pause, as it competes with the views for the GPU.
    constexpr int kPauseMilliseconds = 300;
    auto* pause = new QTimer(this);
    pause->setSingleShot(true);
    pause->setInterval(kPauseMilliseconds);
    connect(pause, &QTimer::timeout, this, &PictureDialog::drawPreview);
    const auto wait = qOverload<>(&QTimer::start);
    for (const auto signal : {&Scene::pictureChanged, &Scene::volumePictureChanged,
                              &Scene::cursorMoved, &Scene::curveCameraChanged})
      connect(&app.scene, signal, pause, wait);
    connect(&app.measurements, &Measurements::changed, pause, wait);
    connect(form_, &FigureForm::edited, pause, wait);
    connect(&app.session, &Session::opened, this, [this] {
      if (save_->isEnabled()) close();
    });
    pause->start();
  }

  ~PictureDialog() override {
    progress_->cancel();
    previewing_->cancel();
  }

 private:
  gl::Animation animation() const {
    gl::Animation chosen = kAnimations.at(animation_->currentIndex());
    if (chosen.kind == Kind::Turntable) chosen.frames = frames_->value();
    chosen.framesPerSecond = rate_->value();
    return chosen;
  }

  void chooseAnimation() {
    const gl::Animation& chosen = kAnimations.at(animation_->currentIndex());
    rate_->setValue(static_cast<int>(chosen.framesPerSecond));
    movieRows_->setRowVisible(frames_, chosen.kind == Kind::Turntable);
    movieRows_->setRowVisible(rate_, chosen.kind != Kind::Still);
    movieRows_->setRowVisible(keys_, chosen.kind == Kind::KeyFrames);
    if (chosen.kind == Kind::Turntable || chosen.kind == Kind::Sweep) form_->include(chosen.swept);
  }

  void attempt(const std::function<void()>& act) {
    try {
      act();
    } catch (const Error& error) {
      message_->setText(toQt(error.what()));
    }
  }

  /// The form's figure, which the scene keeps for the workspace and the next time.
  gl::Figure takeFigure() {
    app_.scene.setFigure(form_->figure());
    return app_.scene.figure();
  }

  void drawPreview() {
    constexpr int kPreviewPasses = 4;
    std::exchange(previewing_, std::make_shared<Progress>())->cancel();
    const auto show = [this](const QImage& image, const QString& failure) {
      QPixmap pixmap = QPixmap::fromImage(image);
      pixmap.setDevicePixelRatio(devicePixelRatioF());
      failure.isEmpty() ? preview_->setPixmap(pixmap) : preview_->setText(failure);
    };
    try {
      app_.pictures.render(shrunk(form_->figure(), devicePixelRatioF()), {.passes = kPreviewPasses},
                           previewing_, this, show);
    } catch (const Error& error) {
      show({}, toQt(error.what()));
    }
  }

  void askWhere() {
    takeFigure();
    const bool isStill = animation().kind == Kind::Still;
    const int frames = app_.pictures.frameCount(animation());
    auto* chooser = makeFileDialog(this, windowTitle());
    chooser->setNameFilters(isStill ? QStringList{tr("PNG (*.png)"), tr("Linear light (*.pfm)")}
                                    : QStringList{tr("MP4 (*.mp4)"), tr("WebM (*.webm)"),
                                                  tr("Numbered pictures (*.png)")});
    chooser->setAcceptMode(QFileDialog::AcceptSave);
    chooser->setDefaultSuffix(isStill ? "png" : "mp4");
    chooser->selectFile(isStill ? "picture.png" : "movie.mp4");
    connect(chooser, &QFileDialog::filterSelected, chooser, [chooser](const QString& filter) {
      chooser->setDefaultSuffix(filter.section("*.", 1).chopped(1));
    });
    connect(chooser, &QFileDialog::fileSelected, this, [=, this](const QString& name) {
      const Path path = toPath(name);
      const auto write = [=, this] { attempt([&] { save(path, frames); }); };
      // The file dialog has confirmed overwriting only `path`, and not the numbered frames.
      isStill || gl::isMovieName(path)
          ? write()
          : confirmReplacing(this, frameToAskAbout(path, frames), write);
    });
    chooser->open();
  }

  void save(const Path& path, int frames) {
    const gl::Figure figure = takeFigure();
    const QString name = toQt(displayName(path));
    QString success = animation().kind == Kind::Still
                          ? tr("Saved %1").arg(name)
                          : tr("Saved %1 frames as %2").arg(frames).arg(name);
    for (const std::string& notice : gl::checkPictureFormat(path, figure, animation()))
      success += '\n' + toQt(notice);
    const RenderQueue::Done done = begin(success);
    app_.pictures.save(path, figure, animation(), progress_, this, done);
  }

  void copy() {
    const gl::Figure figure = takeFigure();
    const RenderQueue::Done done = begin(tr("Copied to the clipboard"));
    app_.pictures.copy(figure, progress_, this, done);
  }

  /// Shows that rendering has begun, and returns the function that reports its end.
  RenderQueue::Done begin(const QString& success) {
    progress_ = std::make_shared<Progress>();
    setSaving(true);
    return [=, this](const QString& failure) {
      setSaving(false);
      message_->setText(failure.isEmpty() ? success : failure);
    };
  }

  void setSaving(bool saving) {
    for (QPushButton* button : {save_, copy_}) button->setEnabled(!saving);
    bar_->setVisible(saving);
    message_->setText(saving ? tr("Closing this dialog cancels the rendering.") : QString());
  }

  AppContext& app_;
  FigureForm* form_ = new FigureForm(app_.scene);
  QFormLayout* movieRows_ = new QFormLayout;
  QComboBox* animation_ = makeComboBox("picture-movie", animationTitles(app_.scene.state().grid));
  QSpinBox* frames_ = countBox("picture-frames", 150, gl::kMaxMovieFrames);
  QSpinBox* rate_ = countBox("picture-rate", 25, 240);
  QWidget* keys_ = makeKeyFrameList(app_.scene);
  QLabel* preview_ = named("picture-preview", wrappedLabel());
  QProgressBar* bar_ = new QProgressBar;
  QLabel* message_ = named("picture-message", wrappedLabel());
  QPushButton* copy_ =
      makeButton("picture-copy", tr("Copy"), tr("Put the picture on the clipboard"),
                 [this] { attempt([this] { copy(); }); });
  QPushButton* save_ = named("picture-save", new QPushButton(tr("Save\u2026")));
  std::shared_ptr<Progress> progress_ = std::make_shared<Progress>();
  std::shared_ptr<Progress> previewing_ = std::make_shared<Progress>();
};

}  // namespace

void showPictureDialog(QWidget* parent, AppContext& app) {
  QWidget* window = parent->window();
  auto* open = window->findChild<QDialog*>("picture-dialog");
  bringToFront(open != nullptr && open->isVisible() ? open : new PictureDialog(app, window));
}

}  // namespace vxs::ui
