#pragma once

#include <QString>
#include <QVariant>
#include <optional>

// Shows lengths, areas and volumes in the unit that gives them a short number.
namespace vxs::ui {

enum class Dimension { Length, Area, Volume };

struct SizeUnit {
  QString symbol;
  double size = 1;  ///< In millimetres, or in their square or cube.
};

SizeUnit fittingUnit(double size, Dimension dimension);
/// Formats a size that is given in millimetres, or in their square or cube, such as `1206 ml`.
QString sizeText(double size, Dimension dimension);
/// Like `numberCell`, but shown with a unit. A copy of the cell stays in millimetres.
QVariant sizeCell(std::optional<double> size, Dimension dimension, int role);

}  // namespace vxs::ui
