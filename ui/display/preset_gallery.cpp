#include "ui/display/preset_gallery.hpp"

#include "ui/display/darkroom.hpp"

#include <QBoxLayout>
#include <QLineEdit>
#include <QListWidget>
#include <QPushButton>

#include "ui/display/preset_shelf.hpp"
#include "ui/text.hpp"

namespace vxs::ui {
namespace {

constexpr int kThumbnailSide = 128;
constexpr int kThumbnailPasses = 4;

}  // namespace

PresetGallery::PresetGallery(Scene& scene, PresetShelf& shelf, Darkroom& darkroom, QWidget* parent)
    : QDialog(parent),
      scene_(scene),
      shelf_(shelf),
      darkroom_(darkroom),
      list_(new QListWidget),
      message_(plainLabel()) {
  setObjectName("preset-gallery");
  setWindowTitle(tr("Presets"));
  setAttribute(Qt::WA_DeleteOnClose);
  resize(4 * (kThumbnailSide + 24), 3 * (kThumbnailSide + 50));
  list_->setObjectName("thumbnails");
  list_->setViewMode(QListView::IconMode);
  list_->setMovement(QListView::Static);
  list_->setResizeMode(QListView::Adjust);
  list_->setIconSize({kThumbnailSide, kThumbnailSide});
  list_->setGridSize({kThumbnailSide + 12, kThumbnailSide + 2 * fontMetrics().height()});
  message_->setWordWrap(true);
  auto* title = new QLineEdit;
  title->setObjectName("preset-title");
  title->setPlaceholderText(tr("A name for the current appearance"));
  auto* save = new QPushButton(tr("Save"));
  save->setObjectName("save-preset");
  save->setEnabled(false);
  auto* remove = new QPushButton(tr("Delete"));
  remove->setObjectName("delete-preset");
  remove->setEnabled(false);
  remove->setAutoDefault(false);

  auto* buttons = new QHBoxLayout;
  for (QWidget* widget : std::initializer_list<QWidget*>{title, save, remove})
    buttons->addWidget(widget);
  auto* column = new QVBoxLayout(this);
  column->addWidget(list_, 1);
  column->addWidget(message_);
  column->addLayout(buttons);

  connect(list_, &QListWidget::itemSelectionChanged, this, [=, this] {
    const int index = currentIndex();
    remove->setEnabled(index >= 0 && PresetShelf::isOwn(index));
    if (index >= 0) Q_EMIT chosen(index);
  });
  connect(title, &QLineEdit::textChanged, save,
          [=](const QString& text) { save->setEnabled(!text.trimmed().isEmpty()); });
  connect(save, &QPushButton::clicked, this, [=, this] {
    changeShelf([&] {
      shelf_.save(gl::presetFrom(scene_.appearance(), title->text().trimmed().toStdString()));
    });
  });
  connect(remove, &QPushButton::clicked, this,
          [this] { changeShelf([this] { shelf_.remove(currentIndex()); }); });
  connect(&scene, &Scene::valuesChanged, this, &PresetGallery::fill);
  fill();
}

PresetGallery::~PresetGallery() { drawing_->cancel(); }

void PresetGallery::fill() {
  if (drawing_) drawing_->cancel();
  drawing_ = std::make_shared<Progress>();
  list_->clear();
  for (int index = 0; index < std::ssize(shelf_.presets()); ++index) {
    if (PresetShelf::isOwn(index) || shelf_.presets()[index].suits(scene_.snapshot().values))
      addThumbnail(index);
  }
  QStringList faults;
  for (const std::string& fault : shelf_.faults()) faults.push_back(toQt(fault));
  message_->setText(faults.join('\n'));
}

void PresetGallery::addThumbnail(int index) {
  const gl::Preset& preset = shelf_.presets().at(index);
  QPixmap blank(list_->iconSize());
  blank.fill(Qt::black);
  auto* item = new QListWidgetItem(blank, toQt(preset.title), list_);
  item->setData(Qt::UserRole, index);

  Exposure exposure(scene_);
  exposure.scan = scene_.state();
  exposure.quantity.reset();
  exposure.appearance.mode = gl::RenderMode::Composite;
  exposure.appearance.showLabels = false;
  preset.applyTo(exposure.appearance, exposure.scan.grid, scene_.snapshot().values);
  const glm::ivec2 size(static_cast<int>(kThumbnailSide * devicePixelRatioF()));
  const auto picture = std::make_shared<gl::Picture>();
  const auto progress = drawing_;
  darkroom_.post(
      progress,
      [=](gl::Photographer& photographer) {
        *picture =
            photographer.ofVolume(exposure.shot(), {size, kThumbnailPasses, false}, *progress);
      },
      this,
      [=, this](const QString& failure) {
        if (progress != drawing_) return;  // the list was refilled, which deleted `item`
        if (!failure.isEmpty()) return message_->setText(failure);
        const QImage image(reinterpret_cast<const uchar*>(picture->pixels.data()), size.x, size.y,
                           QImage::Format_RGBA8888);
        QIcon icon;
        // An explicit pixmap for the selected state stops Qt from tinting the thumbnail.
        for (const auto mode : {QIcon::Normal, QIcon::Selected})
          icon.addPixmap(QPixmap::fromImage(image.copy()), mode);
        item->setIcon(icon);
      });
}

void PresetGallery::changeShelf(const std::function<void()>& change) {
  try {
    change();
    fill();
    Q_EMIT shelfChanged();
  } catch (const Error& error) {
    message_->setText(toQt(error.what()));
  }
}

int PresetGallery::currentIndex() const {
  const auto selected = list_->selectedItems();
  return selected.isEmpty() ? -1 : selected.front()->data(Qt::UserRole).toInt();
}

}  // namespace vxs::ui
