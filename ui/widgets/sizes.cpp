#include "ui/widgets/sizes.hpp"

#include "ui/widgets/table.hpp"
#include "ui/widgets/text.hpp"

namespace vxs::ui {

SizeUnit fittingUnit(double size, Dimension dimension) {
  struct Choice {
    Dimension dimension;
    double from;  ///< The least size that takes this unit.
    const char* symbol;
    double size;
  };
  using enum Dimension;
  constexpr auto kChoices = std::to_array<Choice>({
      {Length, 0.1, "mm", 1},
      {Length, 1e-4, "\u00B5m", 1e-3},
      {Length, 0, "nm", 1e-6},
      {Area, 1e4, "cm\u00B2", 100},
      {Area, 1e-2, "mm\u00B2", 1},
      {Area, 1e-8, "\u00B5m\u00B2", 1e-6},
      {Area, 0, "nm\u00B2", 1e-12},
      {Volume, 1e7, "l", 1e6},
      {Volume, 1e3, "ml", 1e3},
      {Volume, 1e-3, "mm\u00B3", 1},
      {Volume, 1e-12, "\u00B5m\u00B3", 1e-9},
      {Volume, 0, "nm\u00B3", 1e-18},
  });
  const double magnitude = std::isnormal(size) ? std::abs(size) : 1;
  const Choice& fitting = *std::ranges::find_if(kChoices, [&](const Choice& choice) {
    return choice.dimension == dimension && magnitude >= choice.from;
  });
  return {QString::fromUtf8(fitting.symbol), fitting.size};
}

QString sizeText(double size, Dimension dimension) {
  const SizeUnit unit = fittingUnit(size, dimension);
  return shortNumber(size / unit.size, std::abs(size) < 0.1 * unit.size ? 3 : 4) + ' ' +
         unit.symbol;
}

QVariant sizeCell(std::optional<double> size, Dimension dimension, int role) {
  return size && role == Qt::DisplayRole ? sizeText(*size, dimension) : numberCell(size, role);
}

}  // namespace vxs::ui
