#pragma once

#include <QHeaderView>

#include "ui/viewmodel/label_statistics_model.hpp"
#include "ui/widgets/icons.hpp"
#include "ui/widgets/sizes.hpp"
#include "ui/widgets/table.hpp"
#include "ui/widgets/text.hpp"
#include "volume/io/dicom/suv.hpp"

namespace vxs::ui {

inline QString explainDiameter() {
  return tr(
      "The diameter of a ball of the same volume. Anything but a ball is longer "
      "than this in some direction.");
}

/// The sortable rows of the table of labels or of components.
class StatisticsRows final : public TableModel {
 public:
  enum Column {
    Component,
    Label,
    Name,
    Voxels,
    Volume,
    Diameter,
    Mean,
    Deviation,
    Minimum,
    Maximum,
    Surface,
    Sphericity,
    Millilitres,
    PeakValue,
    Total
  };

  /// A `numbered` table has the column `Component`, which gives the row's number in the exported
  /// table.
  StatisticsRows(const Session& session, bool numbered)
      : TableModel(QStringList{tr("Component"), tr("Label"), tr("Name"), tr("Voxels"),
                               tr("Volume (mm\u00B3)"), tr("Equivalent diameter (mm)"), tr("Mean"),
                               tr("Deviation"), tr("Minimum"), tr("Maximum"),
                               tr("Surface (mm\u00B2)"), tr("Sphericity"), tr("Volume (ml)"),
                               tr("Peak"), tr("Total")}
                       .mid(numbered ? Component : Label)),
        session_(session),
        first_(numbered ? Component : Label) {}

  int columnCount(const QModelIndex& parent) const override {
    return parent.isValid() ? 0 : firstExtraSection() + static_cast<int>(extraColumns_.size());
  }
  void setExtras(Extras extras) {
    if (std::exchange(extras_, extras) == extras) return;
    beginResetModel();
    showsPeak_ = extras.peak;
    extras.peak = extras.total = false;
    extraColumns_.clear();
    for (const std::string& name : optionalColumns(extras))
      extraColumns_.push_back(&columnNamed(name));
    if (sortedBy_ >= columnCount({})) sortedBy_ = 0;
    endResetModel();
    Q_EMIT headerDataChanged(Qt::Horizontal, sectionOf(Mean), columnCount({}) - 1);
  }

  /// Brings the optional columns to the front, as the rest may need scrolling.
  void orderColumns(QHeaderView& header) const {
    int place = 0;
    const auto put = [&](int section) { header.moveSection(header.visualIndex(section), place++); };
    while (place <= sectionOf(extras_ == Extras() ? Sphericity : Name)) put(place);
    for (const Column column : {Maximum, Mean, PeakValue, Millilitres, Total}) {
      if (showsPeak_) put(sectionOf(column));
    }
    for (int section = firstExtraSection(); section < columnCount({}); ++section) put(section);
  }

  int sectionOf(Column column) const { return column - first_; }

  QVariant headerData(int section, Qt::Orientation orientation, int role) const override {
    if (const vxs::Column* extra = extraAt(section);
        extra != nullptr && orientation == Qt::Horizontal)
      return role == Qt::DisplayRole || role == TableView::kExactRole ? toQt(extra->title)
                                                                      : QVariant();
    if (role == Qt::ToolTipRole && orientation == Qt::Horizontal) return tipFor(first_ + section);
    if (role == TableView::kExactRole && dimensionOf(first_ + section))
      return TableModel::headerData(section, orientation, Qt::DisplayRole);
    QVariant title = TableModel::headerData(section, orientation, role);
    // Each cell of a size shows a unit of its own, and only a copy is in the header's.
    if (title.isValid() && dimensionOf(first_ + section))
      return title.toString().section(" (", 0, 0);
    if (!title.isValid() || unit_.isEmpty()) return title;
    const int column = first_ + section;
    const std::map<int, const char*> ofPet{
        {Mean, "SUVmean"}, {Maximum, "SUVmax"}, {PeakValue, "SUVpeak"}, {Total, "TLG"}};
    if (unit_ == toQt(dicom::kSuvUnit) && ofPet.contains(column)) return ofPet.at(column);
    const bool isValue = (column >= Mean && column <= Maximum) || column == PeakValue;
    return isValue ? QString("%1 (%2)").arg(title.toString(), unit_) : title;
  }

  const LabelStatistics& at(int row) const { return (*statistics_)[order_.at(row).second]; }

  /// The place in the list of statistics that a row shows, and the reverse.
  std::size_t indexAt(int row) const { return order_.at(row).second; }
  int rowOf(std::size_t index) const {
    return static_cast<int>(
        std::ranges::find(order_, index, &std::pair<double, std::size_t>::second) - order_.begin());
  }

  void setStatistics(const StatisticsList& statistics) {
    if (const QString unit = toQt(session_.chosenValues().info.unit);
        statistics != statistics_ && unit != unit_) {
      unit_ = unit;
      Q_EMIT headerDataChanged(Qt::Horizontal, sectionOf(Mean), columnCount({}) - 1);
    }
    if (std::exchange(statistics_, statistics) != statistics) return sort(sortedBy_, direction_);
    refreshed(order_.size());  // the label names may have changed
  }

  void sort(int column, Qt::SortOrder direction) override {
    std::tie(sortedBy_, direction_) = std::tie(column, direction);
    order_.clear();
    for (std::size_t i = 0; statistics_ && i < statistics_->size(); ++i) {
      // Columns that are empty because the spacing is unknown sort by voxel count.
      const double key = numberOf(i, first_ + std::max(column, 0))
                             .value_or(static_cast<double>((*statistics_)[i].values.voxels));
      order_.emplace_back(direction == Qt::AscendingOrder ? key : -key, i);
    }
    if (!std::ranges::is_sorted(order_)) std::ranges::sort(order_);
    refreshed(order_.size());
  }

 protected:
  QVariant cell(int row, int column, int role) const override {
    const LabelStatistics& statistics = at(row);
    const LabelStyles& styles = session_.snapshot().shown.labelStyles;
    if (const auto dimension = dimensionOf(first_ + column))
      return sizeCell(numberOf(order_.at(row).second, first_ + column), *dimension, role);
    if (column != sectionOf(Name))
      return numberCell(numberOf(order_.at(row).second, first_ + column), role);
    if (role == Qt::DecorationRole) return swatchOf(colourOf(statistics.label, styles));
    return role == Qt::DisplayRole ? toQt(nameOf(statistics.label, styles)) : QVariant();
  }

 private:
  int firstExtraSection() const { return sectionOf(showsPeak_ ? Total : Sphericity) + 1; }
  const vxs::Column* extraAt(int section) const {
    const int index = section - firstExtraSection();
    return index >= 0 && index < std::ssize(extraColumns_) ? extraColumns_[index] : nullptr;
  }

  static std::optional<Dimension> dimensionOf(int column) {
    if (column == Volume) return Dimension::Volume;
    if (column == Surface) return Dimension::Area;
    return column == Diameter ? std::optional(Dimension::Length) : std::nullopt;
  }

  static QVariant tipFor(int column) {
    if (column == Diameter) return plainTip(explainDiameter());
    if (column == PeakValue)
      return plainTip(tr("The greatest mean of a ball of 1 ml that is centred in the label."));
    if (column == Total)
      return plainTip(tr("The mean times the volume in ml: for SUV, the total lesion glycolysis."));
    if (column != Sphericity) return {};
    return plainTip(tr("The area of a ball of the same volume, divided by this row's area."));
  }

  std::optional<double> numberOf(std::size_t index, int column) const {
    if (column == Component) return static_cast<double>(index + 1);
    const LabelStatistics& statistics = (*statistics_)[index];
    if (const vxs::Column* extra = extraAt(column - first_)) {
      const double value = extra->valueOf(statistics);
      return std::isnan(value) ? std::nullopt : std::optional(value);
    }
    if (column <= Name)
      return vxs::numberOf(statistics.label, session_.snapshot().shown.labelStyles);
    const IntensityStatistics& values = statistics.values;
    const auto ifAny = [&](double value) {
      return values.hasValues ? std::optional(value) : std::nullopt;
    };
    return std::array<std::optional<double>, Total - Voxels + 1>{
        static_cast<double>(values.voxels),
        values.volumeMm3,
        statistics.equivalentDiameterMm,
        ifAny(values.mean),
        ifAny(values.standardDeviation),
        ifAny(values.range.low),
        ifAny(values.range.high),
        statistics.areaMm2,
        statistics.sphericity,
        values.volumeMm3 ? std::optional(*values.volumeMm3 / 1000) : std::nullopt,
        statistics.peak,
        statistics.total()}
        .at(column - Voxels);
  }

  const Session& session_;
  int first_;  ///< The `Column` that the table's first column shows.
  QString unit_;
  Extras extras_;
  bool showsPeak_ = false;
  std::vector<const vxs::Column*> extraColumns_;
  StatisticsList statistics_;
  std::vector<std::pair<double, std::size_t>> order_;  ///< Each row's sort key and list index.
  int sortedBy_ = 0;
  Qt::SortOrder direction_ = Qt::AscendingOrder;
};

}  // namespace vxs::ui
