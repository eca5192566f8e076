#include "ui/dialogs/pictures/key_frame_list.hpp"

#include "ui/viewmodel/scene.hpp"

#include <QListWidget>

#include "ui/widgets/number_box.hpp"
#include "ui/widgets/rows.hpp"
#include "ui/widgets/text.hpp"

namespace vxs::ui {
namespace {

class KeyFrameList final : public QWidget {
 public:
  explicit KeyFrameList(Scene& scene) : scene_(scene) {
    list_->setMaximumHeight(7 * fontMetrics().height());
    seconds_->setRange(0, gl::KeyFrame::kMostSeconds);
    seconds_->setDecimals(1);
    seconds_->setSuffix(tr(" s"));
    seconds_->setToolTip(tr("The time from the key frame before to this one"));
    QPushButton* add = makeButton(
        "add-key-frame", tr("Add"), tr("Keep what the views show now as the next key frame"),
        [this] {
          const int row = list_->currentRow() < 0 ? list_->count() : list_->currentRow() + 1;
          change(row, [&](Keys& keys) { keys.insert(keys.begin() + row, {scene_.views()}); });
        });
    setLayout(vbox({list_, hbox({add, replace_, remove_, seconds_}, kNoMargins)}, kNoMargins));
    connect(list_, &QListWidget::itemClicked, this,
            [this] { scene_.setShot(scene_.views().keyFrames.at(list_->currentRow()).shot); });
    connect(list_, &QListWidget::currentRowChanged, this, &KeyFrameList::showChosen);
    connect(seconds_, &QDoubleSpinBox::valueChanged, this, [this](double seconds) {
      changeChosen([&](Keys& keys, int row) { keys.at(row).seconds = seconds; });
    });
    connect(&scene, &Scene::valuesChanged, this, [this] { fill(-1); });
    fill(-1);
  }

 private:
  using Keys = std::vector<gl::KeyFrame>;

  void change(int row, const std::function<void(Keys&)>& how) {
    Keys keys = scene_.views().keyFrames;
    how(keys);
    scene_.setKeyFrames(std::move(keys));
    fill(row);
  }

  void changeChosen(const std::function<void(Keys&, int row)>& how) {
    const int row = list_->currentRow();
    if (row >= 0) change(row, [&](Keys& keys) { how(keys, row); });
  }

  void fill(int row) {
    const QSignalBlocker quiet(list_);
    list_->clear();
    for (double seconds = 0; const gl::KeyFrame& key : scene_.views().keyFrames) {
      if (list_->count() > 0) seconds += key.seconds;
      list_->addItem(tr("Key frame %1, at %2 s").arg(list_->count() + 1).arg(seconds));
    }
    list_->setCurrentRow(std::min(row, list_->count() - 1));
    showChosen();
  }

  void showChosen() {
    const int row = list_->currentRow();
    for (QPushButton* button : {replace_, remove_}) button->setEnabled(row >= 0);
    seconds_->setEnabled(row > 0);
    const QSignalBlocker quiet(seconds_);
    const double seconds = row > 0 ? scene_.views().keyFrames.at(row).seconds : 0;
    if (seconds != seconds_->value()) seconds_->setValue(seconds);
  }

  Scene& scene_;
  QListWidget* list_ = named("key-frames", new QListWidget);
  NumberBox* seconds_ = named("key-frame-seconds", new NumberBox);
  QPushButton* replace_ = makeButton(
      "replace-key-frame", tr("Replace"), tr("Put what the views show now in its place"), [this] {
        changeChosen([this](Keys& keys, int row) { keys.at(row).shot = scene_.views(); });
      });
  QPushButton* remove_ = makeButton("remove-key-frame", tr("Remove"), [this] {
    changeChosen([](Keys& keys, int row) { keys.erase(keys.begin() + row); });
  });
};

}  // namespace

QWidget* makeKeyFrameList(Scene& scene) { return new KeyFrameList(scene); }

}  // namespace vxs::ui
