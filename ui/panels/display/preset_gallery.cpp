#include "ui/panels/display/preset_gallery.hpp"

#include "ui/viewmodel/picture_exporter.hpp"

#include <QLineEdit>
#include <QListWidget>

#include "ui/viewmodel/preset_library.hpp"
#include "ui/widgets/icons.hpp"
#include "ui/widgets/rows.hpp"
#include "ui/widgets/text.hpp"

namespace vxs::ui {
namespace {

constexpr int kThumbnailSide = 128;
constexpr int kThumbnailPasses = 4;

}  // namespace

PresetGallery::PresetGallery(Scene& scene, PresetLibrary& library, RenderQueue& renderQueue,
                             QWidget* parent)
    : QDialog(parent),
      scene_(scene),
      library_(library),
      renderQueue_(renderQueue),
      list_(named("thumbnails", new QListWidget)),
      message_(wrappedLabel()) {
  setObjectName("preset-gallery");
  setWindowTitle(tr("Presets"));
  setAttribute(Qt::WA_DeleteOnClose);
  resize(4 * (kThumbnailSide + 24), 3 * (kThumbnailSide + 50));
  list_->setViewMode(QListView::IconMode);
  list_->setMovement(QListView::Static);
  list_->setResizeMode(QListView::Adjust);
  list_->setIconSize({kThumbnailSide, kThumbnailSide});
  list_->setGridSize({kThumbnailSide + 12, kThumbnailSide + 2 * fontMetrics().height()});
  auto* title = named("preset-title", new QLineEdit);
  title->setPlaceholderText(tr("A name for the current appearance"));
  auto* save = named("save-preset", new QPushButton(tr("Save")));
  save->setEnabled(false);
  QPushButton* remove = makeButton("delete-preset", tr("Delete"), [this] {
    changeLibrary([this] { library_.remove(currentIndex()); });
  });
  remove->setEnabled(false);
  setLayout(vbox({{list_, 1}, message_, hbox({title, save, remove})}));

  connect(list_, &QListWidget::itemSelectionChanged, this, [=, this] {
    const int index = currentIndex();
    remove->setEnabled(index >= 0 && PresetLibrary::isUserPreset(index));
    if (index >= 0) Q_EMIT chosen(index);
  });
  connect(title, &QLineEdit::textChanged, save,
          [=](const QString& text) { save->setEnabled(!text.trimmed().isEmpty()); });
  connect(save, &QPushButton::clicked, this, [=, this] {
    changeLibrary([&] {
      library_.save(gl::presetFrom(scene_.appearance(), title->text().trimmed().toStdString()));
    });
  });
  connect(&scene, &Scene::valuesChanged, this, &PresetGallery::fill);
  fill();
}

PresetGallery::~PresetGallery() { drawing_->cancel(); }

void PresetGallery::fill() {
  if (drawing_) drawing_->cancel();
  drawing_ = std::make_shared<Progress>();
  list_->clear();
  for (int index = 0; index < std::ssize(library_.presets()); ++index) {
    if (PresetLibrary::isUserPreset(index) ||
        library_.presets()[index].suits(scene_.snapshot().values))
      addThumbnail(index);
  }
  QStringList errors;
  for (const std::string& error : library_.errors()) errors.push_back(toQt(error));
  message_->setText(errors.join('\n'));
}

void PresetGallery::addThumbnail(int index) {
  const gl::Preset& preset = library_.presets().at(index);
  QPixmap blank(list_->iconSize());
  blank.fill(Qt::black);
  auto* item = new QListWidgetItem(blank, toQt(preset.title), list_);
  item->setData(Qt::UserRole, index);

  SceneSnapshot snapshot(scene_);
  snapshot.appearance = gl::withImageAlone(snapshot.appearance, kScanName);
  snapshot.appearance.mode = gl::RenderMode::Composite;
  snapshot.appearance.showLabels = false;
  preset.applyTo(snapshot.appearance, snapshot.state.grid, scene_.snapshot().values);
  const glm::ivec2 size(static_cast<int>(kThumbnailSide * devicePixelRatioF()));
  const auto picture = std::make_shared<gl::Picture>();
  const auto progress = drawing_;
  renderQueue_.post(
      progress,
      [=](gl::OffscreenRenderer& renderer) {
        gl::Camera camera = snapshot.camera;
        camera.frame(renderer.visiblePoints(snapshot.state, snapshot.appearance), size);
        *picture = renderer.renderVolume({snapshot.state, snapshot.appearance, camera},
                                         {size, kThumbnailPasses}, *progress);
      },
      this,
      [=, this](const QString& failure) {
        if (progress != drawing_) return;  // the list was refilled, which deleted `item`
        if (!failure.isEmpty()) return message_->setText(failure);
        item->setIcon(untintedIcon(QPixmap::fromImage(toQt(*picture))));
      });
}

void PresetGallery::changeLibrary(const std::function<void()>& change) {
  try {
    change();
    fill();
    Q_EMIT libraryChanged();
  } catch (const Error& error) {
    message_->setText(toQt(error.what()));
  }
}

int PresetGallery::currentIndex() const {
  const auto selected = list_->selectedItems();
  return selected.isEmpty() ? -1 : selected.front()->data(Qt::UserRole).toInt();
}

}  // namespace vxs::ui
