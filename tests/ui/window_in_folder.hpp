#pragma once

#include "tests/ui/window_driver.hpp"

#include <QTemporaryDir>

#include "ui/widgets/text.hpp"
#include "volume/core/text.hpp"
#include "volume/io/files/output_files.hpp"

namespace vxs::test {

/// A base for tests that need a window and a temporary folder of files.
class WindowInFolder : public QObject {
 protected:
  void startAfresh() {
    folder_ = std::make_unique<QTemporaryDir>();
    driver_ = std::make_unique<WindowDriver>();
  }

  Path path(const QString& name) const { return ui::toPath(folder_->filePath(name)); }

  void writePhantom(const QString& name, Int3 size) const { test::writePhantom(path(name), size); }

  void writeSeriesWithGap(const QString& name) const {
    writePhantom(name, {16, 16, 30});
    removeSlices(folder_->filePath(name), 11, 20);
  }

  void open(const OpenRequest& request) {
    driver_->window().open(request);
    driver_->waitUntilIdle();
  }

  QString sizeOfScan() { return ui::toQt(formatSize(driver_->document().scan->grid.size)); }
  QString message() { return driver_->message(); }

  void writeText(const QString& name, std::string_view text) const {
    OutputFiles files;
    files.create(path(name)).writeText(text);
    files.commit();
  }

  QStringList entriesOf(const QString& name) const {
    return QDir(folder_->filePath(name))
        .entryList(QDir::AllEntries | QDir::Hidden | QDir::NoDotAndDotDot);
  }

  std::unique_ptr<WindowDriver> driver_;
  std::unique_ptr<QTemporaryDir> folder_;
};

}  // namespace vxs::test
