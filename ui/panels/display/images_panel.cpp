#include "ui/panels/display/images_panel.hpp"

#include <QCheckBox>
#include <QDropEvent>
#include <QHeaderView>
#include <QMimeData>
#include <QPushButton>

#include "gl/scene/overlays.hpp"
#include "ui/context/app_context.hpp"
#include "ui/dialogs/prompts.hpp"
#include "ui/panels/display/appearance_form.hpp"
#include "ui/widgets/rows.hpp"
#include "ui/widgets/table.hpp"
#include "ui/widgets/text.hpp"

namespace vxs::ui {
namespace {

/// The settings of any image. The scan's own are the members of the appearance.
gl::ImageAppearance lookOf(const gl::Appearance& appearance, const std::string& image) {
  if (image == kScanName)
    return {appearance.showsScan, appearance.window, appearance.colourMap, appearance.scanOpacity};
  return appearance.images.contains(image) ? appearance.images.at(image) : gl::ImageAppearance{};
}

void changeLook(Scene& scene, const std::string& image,
                const std::function<void(gl::ImageAppearance&)>& change) {
  scene.changeAppearance([&](gl::Appearance& all) {
    gl::ImageAppearance look = lookOf(all, image);
    change(look);
    if (image != kScanName) {
      all.images[image] = look;
      return;
    }
    std::tie(all.showsScan, all.window, all.colourMap, all.scanOpacity) =
        std::tie(look.visible, look.window, look.colourMap, look.opacity);
  });
}

class ImageRows final : public TableModel {
 public:
  enum Column { Name, Size, Shown };

  explicit ImageRows(Scene& scene)
      : TableModel({tr("Name"), tr("Voxels"), tr("Show")}), scene_(scene) {}

  const std::vector<std::string>& names() const { return names_; }
  void refresh() {
    names_ = scene_.snapshot().imageNames();
    refreshed(names_.size());
  }

  Qt::ItemFlags flags(const QModelIndex& index) const override {
    return TableModel::flags(index).setFlag(Qt::ItemIsUserCheckable, index.column() == Shown);
  }
  bool setData(const QModelIndex& index, const QVariant& value, int /*role*/) override {
    changeLook(scene_, names_.at(index.row()),
               [&](gl::ImageAppearance& look) { look.visible = value.toInt() == Qt::Checked; });
    return true;
  }

 protected:
  QVariant cell(int row, int column, int role) const override {
    const std::string& name = names_.at(row);
    if (column == Shown && role == Qt::CheckStateRole)
      return lookOf(scene_.appearance(), name).visible ? Qt::Checked : Qt::Unchecked;
    if (column == Shown || role != Qt::DisplayRole) return {};
    const gl::ShownImage& image = scene_.state().imageNamed(name);
    if (column == Size) return toQt(formatSize(image.grid.size));
    return image.unit.empty() ? toQt(name) : QString("%1 (%2)").arg(toQt(name), toQt(image.unit));
  }

 private:
  Scene& scene_;
  std::vector<std::string> names_;
};

class ImageForm final : public AppearanceForm {
 public:
  ImageForm(Scene& shared, const Session& session) : AppearanceForm(shared, {}) {
    addWindow("image-", ofImage<ValueRange>(&gl::ImageAppearance::window));
    addChoice(tr("Colours"), "image-colour-map", colourMapTitles(),
              ofImage<int>(&gl::ImageAppearance::colourMap));
    const Binding<double> opacity = ofImage<double>(&gl::ImageAppearance::opacity);
    addSlider(tr("Opacity"), "image-opacity",
              [] {
                return Scale{{0, 1}, 0.01, 0};
              },
              {opacity.get, [opacity](double share) { opacity.set(std::min(share, 1.0)); }});
    showOnlyIf({addChoice(tr("In slices"), "image-mode",
                          {tr("Blend"), tr("Checkerboard"), tr("Difference"), tr("Flicker")},
                          ofImage<int>(&gl::ImageAppearance::mode))},
               [this] { return scene().chosenImage() != kScanName; });
    watch([this] { setTitle(toQt(scene().chosenImage())); });
    connect(&session, &Session::imageChosen, this, &ImageForm::refresh);
  }

 protected:
  const IntensitySummary& values() const override {
    return scene().snapshot().valuesOf(scene().chosenImage());
  }

 private:
  template <typename Value, typename Member>
  Binding<Value> ofImage(Member gl::ImageAppearance::*which) const {
    return {[=, this] {
              return static_cast<Value>(lookOf(appearance(), scene().chosenImage()).*which);
            },
            [=, this](Value value) {
              changeLook(scene(), scene().chosenImage(), [&](gl::ImageAppearance& look) {
                look.*which = static_cast<Member>(value);
              });
            }};
  }
};

class ImagesPanel final : public QWidget {
 public:
  explicit ImagesPanel(AppContext& app) : app_(app) {
    setObjectName("images-panel");
    setAcceptDrops(true);
    table_->setSelectionMode(QAbstractItemView::SingleSelection);
    QHeaderView* header = table_->horizontalHeader();
    const int digit = fontMetrics().horizontalAdvance('8');
    header->resizeSection(ImageRows::Size, 14 * digit);
    header->resizeSection(ImageRows::Shown, 6 * digit);
    header->setSectionResizeMode(ImageRows::Name, QHeaderView::Stretch);
    hint_->setForegroundRole(QPalette::PlaceholderText);
    const auto add = [this](const Path& path) { app_.sources.addImages(path); };
    QLayout* buttons =
        hbox({makeButton("add-image", tr("Add a file\u2026"),
                         [=, this] { askForFile(window(), tr("Add an image"), add); }),
              makeButton("add-image-folder", tr("Add a folder\u2026"),
                         [=, this] { askForFolder(window(), tr("Add an image"), add); }),
              remove_});
    const auto stepButton = [this](const char* operation, const QString& text) {
      QPushButton* button = makeButton(QString("start-%1").arg(operation), text, [=, this] {
        app_.tools.addStep(operationNamed(operation));
      });
      button->setToolTip(toQt(operationNamed(operation).help));
      return button;
    };
    QPushButton* labels = makeButton("add-image-labels", tr("Its labels\u2026"), [this] {
      askForScan(window(), tr("Import labels that move with the image"),
                 [this, image = app_.session.chosenImage()](const Path& path) {
                   app_.sources.importLabels(path, image);
                 });
    });
    aligning_->setLayout(
        hbox({stepButton("register", tr("Register")), stepButton("transform", tr("Move")),
              stepButton("landmarks", tr("Landmarks")), labels},
             kNoMargins));
    setLayout(vbox({buttons,
                    {table_, 1},
                    aligning_,
                    hint_,
                    new ImageForm(app.scene, app.session),
                    sideBySide_},
                   {6, 4, 6, 6}));
    setEnabled(false);

    connect(table_->selectionModel(), &QItemSelectionModel::currentRowChanged, this,
            [this](const QModelIndex& current) {
              if (current.isValid() && !rows_->isRefreshing())
                app_.session.chooseImage(rows_->names().at(current.row()));
            });
    connect(sideBySide_, &QCheckBox::clicked, this, [this](bool on) {
      app_.scene.changeAppearance([on](gl::Appearance& all) { all.sideBySide = on; });
    });
    connect(&app.scene, &Scene::pictureChanged, this, &ImagesPanel::refresh);
    connect(&app.session, &Session::imageChosen, this, &ImagesPanel::refresh);
  }

 protected:
  void dragEnterEvent(QDragEnterEvent* event) override {
    if (event->mimeData()->hasUrls()) event->acceptProposedAction();
  }

  void dropEvent(QDropEvent* event) override {
    for (const QUrl& url : event->mimeData()->urls()) {
      if (url.isLocalFile()) app_.sources.addImages(toPath(url.toLocalFile()));
    }
  }

 private:
  void refresh() {
    setEnabled(true);
    rows_->refresh();
    const std::vector<std::string>& names = rows_->names();
    const std::string& chosen = app_.session.chosenImage();
    if (const auto row = static_cast<int>(std::ranges::find(names, chosen) - names.begin());
        !table_->selectionModel()->isRowSelected(row))
      table_->setCurrentIndex(rows_->index(row, ImageRows::Name));
    remove_->setEnabled(app_.session.snapshot().scan->images.contains(chosen));
    aligning_->setVisible(chosen != kScanName);
    sideBySide_->setChecked(app_.scene.appearance().sideBySide);
    const auto shown = std::ranges::count_if(
        std::span(names).subspan(1),
        [&](const std::string& name) { return lookOf(app_.scene.appearance(), name).visible; });
    hint_->setText(std::cmp_greater(shown, gl::kMaxOverlays)
                       ? tr("Only the first %1 of the ticked images are drawn over the scan.")
                             .arg(gl::kMaxOverlays)
                       : tr("Drop a file here to add it. Tools, tables and new steps use the "
                            "selected image."));
  }

  AppContext& app_;
  ImageRows* rows_ = new ImageRows(app_.scene);
  TableView* table_ = named("images", new TableView(rows_));
  QWidget* aligning_ = new QWidget;
  QLabel* hint_ = wrappedLabel();
  QPushButton* remove_ = makeButton("remove-image", tr("Remove"), [this] {
    app_.sources.removeImage(app_.session.chosenImage());
  });
  QCheckBox* sideBySide_ =
      named("side-by-side", new QCheckBox(tr("Show the images side by side in the slices")));
};

}  // namespace

QWidget* makeImagesPanel(AppContext& app) { return new ImagesPanel(app); }

}  // namespace vxs::ui
