#include "ui/dialogs/prompts.hpp"

#include "ui/context/app_context.hpp"

#include <QDialog>
#include <QHeaderView>
#include <QLineEdit>

#include "ui/session/document_host.hpp"
#include "ui/widgets/rows.hpp"
#include "ui/widgets/table.hpp"
#include "ui/widgets/text.hpp"
#include "volume/io/dicom/tag_list.hpp"

namespace vxs::ui {
namespace {

class TagRows final : public TableModel {
 public:
  TagRows() : TableModel({tr("Tag"), tr("Name"), tr("Value")}) {}

  std::vector<dicom::ListedTag> tags;

  /// Rebuilds the rows. Personal values are hidden before the search, so that it cannot find them.
  void refresh(const QString& search, bool hidePersonal) {
    rows_.clear();
    for (const auto& [depth, tag, name, value, personal] : tags) {
      const QStringList row{
          toQt(tag), QString(2 * depth, ' ') + toQt(name),
          personal && hidePersonal && !value.empty() ? tr("(hidden)") : toQt(value)};
      if (row.join(' ').contains(search.trimmed(), Qt::CaseInsensitive) ||
          row[1].contains(QString(search).remove(' '), Qt::CaseInsensitive))
        rows_.push_back(row);
    }
    refreshed(rows_.size());
  }

 protected:
  QVariant cell(int row, int column, int role) const override {
    if (role == Qt::ToolTipRole) return plainTip(rows_[row][column]);
    return role == Qt::DisplayRole ? rows_[row][column] : QVariant();
  }

 private:
  std::vector<QStringList> rows_;
};

}  // namespace

void showTags(QWidget* parent, AppContext& app) {
  auto* dialog = new QDialog(parent);
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  dialog->setWindowTitle(tr("DICOM tags of the first slice"));
  auto* search = named("tag-search", new QLineEdit);
  search->setPlaceholderText(tr("Search tags, names and values"));
  search->setClearButtonEnabled(true);
  auto* rows = new TagRows;
  auto* table = named("tags", new TableView(rows));
  const int line = dialog->fontMetrics().height();
  table->setColumnWidth(1, 18 * line);
  table->horizontalHeader()->setStretchLastSection(true);
  dialog->setLayout(vbox({search, {table, 1}}));
  dialog->resize(48 * line, 36 * line);

  const auto refresh = [rows, search, &app] {
    rows->refresh(search->text(), app.preferences.hidesPatient());
  };
  const auto read = [=, &app] {
    app.session.postQuery(dialog, [=, &app](DocumentHost& host, Progress& /*progress*/) {
      const std::scoped_lock lock(app.session.tagLock());
      const auto& origin = host.document().scan()->dicom;
      return [=, tags = origin ? dicom::listTags(*origin) : std::vector<dicom::ListedTag>()] {
        rows->tags = tags;
        refresh();
      };
    });
  };
  QObject::connect(search, &QLineEdit::textChanged, dialog, refresh);
  QObject::connect(&app.preferences, &Preferences::privacyChanged, dialog, refresh);
  for (const auto signal : {&Session::opened, &Session::sourceChanged})
    QObject::connect(&app.session, signal, dialog, read);
  read();
  dialog->show();
}

}  // namespace vxs::ui
