#pragma once

#include "tests/ui/window_driver.hpp"

#include <QClipboard>
#include <QTableView>

namespace vxs::test {

/// Returns the cells of the table that is on the clipboard.
inline QList<QStringList> copiedRows() {
  QList<QStringList> rows;
  for (const QString& line : QApplication::clipboard()->text().split('\n', Qt::SkipEmptyParts))
    rows << line.split('\t');
  return rows;
}

inline QString headerText(WindowDriver& driver, const char* table, int section,
                          int role = Qt::DisplayRole) {
  return driver.find<QTableView>(table)
      .model()
      ->headerData(section, Qt::Horizontal, role)
      .toString();
}

}  // namespace vxs::test
