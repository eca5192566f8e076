#pragma once

#include "ui/session/export_controller.hpp"
#include "ui/session/source_controller.hpp"

#include <QDialog>

class QFileDialog;
class QMessageBox;

// Non-blocking dialogs. Each function returns at once, and acts when the user answers.
namespace vxs::ui {

struct AppContext;

using PathUser = std::function<void(const Path&)>;

struct FileKind {
  QString title;
  std::string suffix;
};

/// Opens a modal `dialog`, which deletes itself when it is closed.
void ask(QDialog* dialog, const std::function<void()>& onAccepted);
/// A file dialog that starts in the folder that was last used, and deletes itself.
QFileDialog* makeFileDialog(QWidget* parent, const QString& title);
/// Makes a plain-text message box that deletes itself. The caller adds buttons and opens it.
QMessageBox* makeQuestion(QWidget* parent, const QString& title, const QString& text);
/// Adds a button that calls `act`. `name` is the button's object name.
void addAnswer(QMessageBox* question, const char* name, const QString& text,
               const std::function<void()>& act);

/// Calls `write` once the user agrees to overwrite `path`, or at once if `path` does not exist.
void confirmReplacing(QWidget* parent, const Path& path, const std::function<void()>& write);

void askForFile(QWidget* parent, const QString& title, const PathUser& use);
/// Like `askForFile`, with a filter for each file format.
void askForScan(QWidget* parent, const QString& title, const PathUser& use);
void askForFolder(QWidget* parent, const QString& title, const PathUser& use);
/// Opens a save dialog that proposes the scan's name plus `contents`. A name with none of the
/// suffixes in `kinds` gets the suffix of the selected file type.
void askWhereToWrite(QWidget* parent, AppContext& app, const QString& title,
                     const QString& contents, const std::vector<FileKind>& kinds,
                     const PathUser& write);

void askForGeometry(QWidget* parent, AppContext& app);
void askForRawLayout(QWidget* parent, AppContext& app, const OpenRequest& request,
                     const std::vector<RawGuess>& guesses);
void askForVolume(QWidget* parent, AppContext& app,
                  const std::shared_ptr<VolumeCatalogue>& catalogue);
/// Calls `fill` if the user wants the missing slices interpolated.
void askAboutGap(QWidget* parent, const QString& gap, const std::function<void()>& fill);
void askWhereToExport(QWidget* parent, AppContext& app, Role role);
void askWhereToExport(QWidget* parent, AppContext& app, Table table,
                      const std::vector<std::string>& columns);
/// Calls `flatten` if the user wants the labels exported without their overlap.
void askAboutOverlap(QWidget* parent, const QString& cause, const std::function<void()>& flatten);

/// Asks for a label's DICOM category and type, and passes them on as `describe` takes them.
void askForSegmentType(
    QWidget* parent, const QString& label, const SegmentCoding& coding,
    const std::function<void(const std::string& category, const std::string& type)>& use);

/// Shows the manual, which the program carries, in a modeless window.
void showManual(QWidget* parent);
/// Opens a modeless, searchable list of the open scan's DICOM tags.
void showTags(QWidget* parent, AppContext& app);
/// Shows the single batch dialog, which keeps its inputs and its running batch while hidden.
void showBatchDialog(QWidget* parent, AppContext& app);

}  // namespace vxs::ui
