#pragma once

#include "ui/model/exports.hpp"

class QMessageBox;
class QWidget;

// Questions to the user. Each returns at once, and passes the answer on.
namespace vxs::ui {

struct Workbench;

using PathUser = std::function<void(const Path&)>;

struct FileKind {
  QString title;
  std::string suffix;
};

/// A question in plain text, which deletes itself. It is for the caller to add buttons and open it.
QMessageBox* makeQuestion(QWidget* parent, const QString& title, const QString& text);
/// `name` is the button's object name.
void addAnswer(QMessageBox* question, const char* name, const QString& text,
               const std::function<void()>& act);

/// Calls `write` at once if nothing is at `path`.
void confirmReplacing(QWidget* parent, const Path& path, const std::function<void()>& write);

void askForFile(QWidget* parent, const QString& title, const PathUser& use);
void askForFolder(QWidget* parent, const QString& title, const PathUser& use);
/// It proposes the scan's name, followed by a word for the `contents` if there is one.
/// A name that ends in none of the kinds' suffixes gets that of the chosen one.
void askWhereToWrite(QWidget* parent, Workbench& bench, const QString& title,
                     const QString& contents, const std::vector<FileKind>& kinds,
                     const PathUser& write);

void askForLabels(QWidget* parent, Session& session);
void askForGeometry(QWidget* parent, Session& session);
void askForRawLayout(QWidget* parent, Session& session, const OpenRequest& request,
                     const std::vector<RawGuess>& guesses);
void askForVolume(QWidget* parent, Workbench& bench, const std::shared_ptr<Catalogue>& catalogue);
/// Calls `fill` if the user wants the missing slices interpolated.
void askAboutGap(QWidget* parent, const QString& gap, const std::function<void()>& fill);
void askWhereToExport(QWidget* parent, Workbench& bench, Role role);
void askWhereToExport(QWidget* parent, Workbench& bench, Table table);

}  // namespace vxs::ui
