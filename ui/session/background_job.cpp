#include "ui/session/background_job.hpp"

#include <fmt/core.h>

#include <QDir>

#include "ui/widgets/text.hpp"
#include "volume/core/orientation.hpp"
#include "volume/core/text.hpp"
#include "volume/document/source.hpp"
#include "volume/ops/recipe.hpp"

namespace vxs::ui {
namespace {

QString absoluteName(const Path& path) {
  return QFile::decodeName(std::filesystem::absolute(path).c_str());
}

}  // namespace

QStringList engineArguments(const Session& session) {
  QStringList words;
  if (session.engineSummary().startsWith("CPU")) words << "--engine=cpu";
  if (const auto limit = session.memoryPolicy().limit())
    words << QString("--memory=%1").arg(*limit);
  return words;
}

QStringList inputArguments(const Snapshot& document, bool withLabels) {
  if (!document.volumeInFiles) throw Error(kNoFiles);
  QStringList words{absoluteName(document.path),
                    QString("--volume=%1").arg(*document.volumeInFiles + 1)};
  if (const auto& raw = document.link->options.raw) {
    words << toQt(fmt::format("--raw={}", formatSize(raw->size)))
          << toQt(fmt::format("--type={}", nameOf(raw->type)))
          << (raw->order == std::endian::big ? "--endian=big" : "--endian=little")
          << QString("--offset=%1").arg(raw->offset);
  }
  if (document.link->options.fillGaps) words << "--fill-gaps";
  const Scan& scan = *document.scan;
  const Grid inFile = scan.gridInFile.value_or(scan.grid);
  if (scan.grid.spacing != inFile.spacing || scan.grid.spacingKnown != inFile.spacingKnown) {
    const glm::dvec3 mm = scan.wholeGrid().spacing;
    words << toQt(fmt::format("--spacing={:.15g},{:.15g},{:.15g}", mm.x, mm.y, mm.z));
  }
  if (scan.grid.direction != inFile.direction || scan.grid.oriented != inFile.oriented)
    words << "--orientation" << toQt(lettersOf(scan.grid.direction));
  if (scan.labels.voxels && withLabels) {
    if (scan.labels.file.empty()) throw Error(kNoLabelFile);
    words << "--with-labels" << absoluteName(scan.labels.file);
  }
  return words;
}

QString writeShownSteps(const Snapshot& document, const QTemporaryDir& folder) {
  const QByteArray text = QByteArray::fromStdString(formatRecipe(document.shownSteps));
  QFile file(folder.filePath("present-steps"));
  if (!folder.isValid() || !file.open(QFile::WriteOnly) || file.write(text) != text.size() ||
      !file.flush())
    throw Error(fmt::format("The steps cannot be written to {}.", QDir::tempPath().toStdString()));
  return file.fileName();
}

}  // namespace vxs::ui
