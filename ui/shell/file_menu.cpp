#include "ui/dialogs/workspace_prompts.hpp"

#include <QMainWindow>
#include <QMenuBar>

#include "ui/dialogs/pictures/picture_dialog.hpp"
#include "ui/dialogs/prompts.hpp"
#include "ui/panels/roi_bar.hpp"
#include "ui/shell/menus.hpp"
#include "ui/widgets/text.hpp"
#include "volume/ops/recipe.hpp"

namespace vxs::ui {
namespace {

using Condition = std::function<bool(const Snapshot&)>;

bool hasScan(const Snapshot& document) { return document.scan != nullptr; }
bool hasFiles(const Snapshot& document) { return document.volumeInFiles.has_value(); }
bool hasOtherVolumes(const Snapshot& document) { return document.catalogue != nullptr; }
bool hasTags(const Snapshot& document) { return document.scan && document.scan->dicom; }
bool hasSteps(const Snapshot& document) {
  return !document.shownSteps.empty() || !document.steps.empty();
}
bool hasMeasures(const Snapshot& document) { return !document.measures.empty(); }
bool hasClassifier(const Snapshot& document) { return document.hasClassifier; }
bool hasLabels(const Snapshot& document) { return document.shown.hasLabels(); }
bool hasMovedImage(const Snapshot& document) {
  return std::ranges::any_of(document.shown.otherImages,
                             [](const auto& image) { return image.second.isMoved; });
}

class FileMenu final : public QMenu {
 public:
  FileMenu(QMainWindow& window, AppContext& app)
      : QMenu(tr("&File"), &window), window_(window), app_(app), session_(app.session) {
    setObjectName("file-menu");
    addOpening();
    addSeparator();
    addSaving();
    addSeparator();
    addSource();
    addSeparator();
    addLargeScans();
    addSeparator();
    addExports();
    addSeparator();
    addCommand(this, "quit", tr("&Quit"), "Ctrl+Q", [this] { window_.close(); });
  }

 private:
  /// Adds a command that is enabled while the document meets `condition`.
  void addCommandIf(const Condition& condition, const char* name, const QString& text,
                    const char* keys, const std::function<void()>& act) {
    enableWhen(condition, addCommand(this, name, text, keys, act));
  }

  QAction* enableWhen(const Condition& condition, QAction* action) {
    const auto enable = [this, condition, action] {
      action->setEnabled(condition(session_.snapshot()));
    };
    enable();
    connect(&session_, &Session::changed, action, enable);
    return action;
  }

  void addOpening() {
    const auto open = [this](const Path& path) { openSafely(&window_, app_, path); };
    addCommand(this, "open-file", tr("&Open a file\u2026"), "Ctrl+O",
               [=, this] { askForScan(&window_, tr("Open a scan or a workspace"), open); });
    addCommand(this, "open-folder", tr("Open a &folder\u2026"), "Ctrl+Shift+O", [=, this] {
      askForFolder(&window_, tr("Open a folder of scans or slices, or an OME-Zarr store"), open);
    });
    QMenu* recent = addMenu(tr("Open a &recent file"));
    recent->setObjectName("recent");
    connect(recent, &QMenu::aboutToShow, this, [this, recent] { listRecent(recent); });
    addCommand(this, "open-sample", tr("Open the sample"), "", [open] { open({}); });
    addCommandIf(
        hasOtherVolumes, "other-volumes", tr("Other &volumes of this input\u2026"), "Ctrl+B",
        [this] { confirmUnsavedChanges(&window_, app_, [this] { app_.sources.listVolumes(); }); });
    addCommand(this, "recover-work", tr("Recover unsaved work\u2026"), "", [this] {
      if (!offerJournalRecovery(&window_, app_))
        Q_EMIT session_.noticed({tr("No window has left unsaved work behind.")});
    });
  }

  void listRecent(QMenu* menu) {
    menu->clear();
    const QStringList names = app_.preferences.recentFiles();
    for (int i = 0; i < names.size(); ++i) {
      const QString text = app_.preferences.hidesPatient() ? tr("Recent file %1").arg(i + 1)
                                                           : QString(names[i]).replace("&", "&&");
      menu->addAction(text, this,
                      [this, name = names[i]] { openSafely(&window_, app_, toPath(name)); });
    }
    menu->addSeparator();
    menu->addAction(tr("Clear the list"), this, [this] { app_.preferences.clearRecentFiles(); })
        ->setEnabled(!names.isEmpty());
  }

  void addSaving() {
    addCommandIf(hasScan, "save", tr("&Save the workspace"), "Ctrl+S",
                 [this] { promptSaveWorkspace(&window_, app_, false); });
    addCommandIf(hasScan, "save-as", tr("Save the workspace &as\u2026"), "Ctrl+Shift+S",
                 [this] { promptSaveWorkspace(&window_, app_, true); });
    QAction* embed = enableWhen(
        hasScan, addToggle(this, "embed", tr("Embed the scan in the workspace"), "", false,
                           [this](bool on) { app_.workspaces.setEmbedsSource(on); }));
    connect(&app_.workspaces, &WorkspaceManager::changed, embed,
            [this, embed] { embed->setChecked(app_.workspaces.embedsSource()); });
    addSeparator();
    addCommandIf(hasScan, "run-recipe", tr("Run a recipe\u2026"), "Ctrl+R", [this] {
      askForFile(&window_, tr("Run a recipe"), [this](const Path& path) {
        app_.sources.runRecipe([path] { return readRecipe(path); }, tr("Run a recipe"));
      });
    });
    addCommandIf(
        hasSteps, "save-recipe", tr("Save the steps as a recipe\u2026"), "Ctrl+Shift+R", [this] {
          askWhereToWrite(&window_, app_, tr("Save the steps"), "steps", {{tr("Recipe"), ".txt"}},
                          [this](const Path& path) { app_.exports.saveRecipe(path); });
        });
    addCommand(this, "batch", tr("Run a &batch\u2026"), "Ctrl+Shift+B",
               [this] { showBatchDialog(&window_, app_); });
  }

  void addSource() {
    const auto importLabels = [this](const Path& path) { app_.sources.importLabels(path); };
    addCommandIf(hasScan, "add-images", tr("Add an i&mage\u2026"), "Ctrl+Shift+I", [this] {
      askForScan(&window_, tr("Add an image"),
                 [this](const Path& path) { app_.sources.addImages(path); });
    });
    addCommandIf(hasScan, "import-labels", tr("&Import labels\u2026"), "Ctrl+I",
                 [=, this] { askForScan(&window_, tr("Import labels"), importLabels); });
    addCommandIf(
        hasScan, "import-label-folder", tr("Import labels from a folder\u2026"), "", [=, this] {
          askForFolder(&window_,
                       tr("Import labels from a folder of masks or slices, or an OME-Zarr store"),
                       importLabels);
        });
    addCommandIf(hasScan, "geometry", tr("S&pacing and orientation\u2026"), "Ctrl+G",
                 [this] { askForGeometry(&window_, app_); });
    addCommandIf(hasTags, "dicom-tags", tr("&DICOM tags\u2026"), "Ctrl+D",
                 [this] { showTags(&window_, app_); });
  }

  void addLargeScans() {
    auto* bar = window_.findChild<RoiBar*>();
    addCommandIf(hasFiles, "scan-region", tr("Open a re&gion of the scan"), "",
                 [bar] { bar->chooseRegion(); });
    addCommandIf(hasFiles, "whole-scan", tr("Apply the steps to the &whole scan\u2026"), "",
                 [bar] { bar->showDialog(); });
  }

  void chooseMovedImage() {
    const gl::ShownState& shown = session_.snapshot().shown;
    for (const auto& [name, image] : shown.otherImages) {
      if (image.isMoved && !shown.imageNamed(session_.chosenImage()).isMoved)
        session_.chooseImage(name);
    }
  }

  void addExports() {
    addCommandIf(hasScan, "export-volume", tr("&Export the volume\u2026"), "Ctrl+E",
                 [this] { askWhereToExport(&window_, app_, Role::Intensities); });
    addCommandIf(hasLabels, "export-labels", tr("Export the &labels\u2026"), "Ctrl+Shift+E",
                 [this] { askWhereToExport(&window_, app_, Role::Labels); });
    addCommandIf(hasLabels, "export-mesh", tr("Export a &mesh\u2026"), "Ctrl+M",
                 [this] { showDock(window_, "mesh-dock"); });
    addCommandIf(hasClassifier, "export-classifier", tr("Export the classifier\u2026"), "", [this] {
      askWhereToWrite(&window_, app_, tr("Export the classifier"), "classifier",
                      {{tr("Classifier"), ".json"}},
                      [this](const Path& path) { app_.exports.exportClassifier(path); });
    });
    addCommandIf(hasMovedImage, "export-transform", tr("Export the transform\u2026"), "", [this] {
      chooseMovedImage();
      askWhereToWrite(
          &window_, app_, tr("Export the transform of %1").arg(toQt(session_.chosenImage())),
          "transform", {{tr("ITK transform"), ".tfm"}, {tr("Displacement field"), ".nii.gz"}},
          [this](const Path& path) { app_.exports.exportTransform(path); });
    });
    QMenu* tables = addMenu(tr("Export a &table"));
    const auto addTable = [&](const char* name, const QString& text, Table table,
                              const Condition& condition) {
      enableWhen(condition, addCommand(tables, name, text, "", [this, table] {
                   askWhereToExport(&window_, app_, table, app_.labels.columns());
                 }));
    };
    addTable("export-table", tr("Of the &labels\u2026"), Table::Labels, hasLabels);
    addTable("export-pieces", tr("Of the &connected components\u2026"), Table::Components,
             hasLabels);
    addTable("export-measures", tr("Of the &measure steps\u2026"), Table::Measures, hasMeasures);
    addTable("export-branches", tr("Of the skeleton's &branches\u2026"), Table::Branches,
             hasLabels);
    addTable("export-histogram", tr("Of each label's &histogram\u2026"), Table::Histogram,
             hasLabels);
    addTable("export-profile", tr("Of each label's &profile along k\u2026"), Table::Profile,
             hasLabels);
    addCommandIf(
        hasLabels, "export-instances", tr("Export the components as an image\u2026"), "", [this] {
          askWhereToWrite(&window_, app_, tr("Export the components as an image"), "instances",
                          {{tr("NIfTI"), ".nii.gz"}, {tr("NRRD"), ".nrrd"}, {tr("TIFF"), ".tif"}},
                          [this](const Path& path) { app_.exports.exportInstances(path); });
        });
    addCommandIf(hasScan, "export-report", tr("Export a report\u2026"), "Ctrl+Shift+P", [this] {
      // The user names the report, and so decides whether its title tells who the patient is.
      askWhereToWrite(&window_, app_, tr("Export a report"), "report", {{tr("Web page"), ".html"}},
                      [this](const Path& path) {
                        app_.exports.exportReport(path, displayName(path.stem()),
                                                  app_.labels.columns());
                      });
    });
    addCommandIf(hasScan, "export-picture", tr("Export a pi&cture or a movie\u2026"), "Ctrl+P",
                 [this] { showPictureDialog(&window_, app_); });
    addToggle(this, "anonymize", tr("A&nonymize exports"), "", false,
              [this](bool on) { app_.exports.setAnonymizing(on); });
  }

  QMainWindow& window_;
  AppContext& app_;
  Session& session_;
};

}  // namespace

void addFileMenu(QMainWindow& window, AppContext& app) {
  window.menuBar()->addMenu(new FileMenu(window, app));
}

}  // namespace vxs::ui
