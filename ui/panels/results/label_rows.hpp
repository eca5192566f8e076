#pragma once

#include <set>

#include "ui/context/app_context.hpp"
#include "ui/widgets/table.hpp"

namespace vxs::ui {

/// Sets a label's name, colour, type or lock. Consecutive changes to it share one `describe` step.
void describeLabel(AppContext& app, Level label, const std::map<std::string, Argument>& arguments,
                   const QString& name);

gl::LabelAppearance appearanceOf(Level label, const Scene& scene);
void setLabelAppearance(Level label, const gl::LabelAppearance& labelAppearance, Scene& scene);

/// The table model of all labels that have voxels, have a style, or have been selected.
class LabelRows final : public TableModel {
 public:
  enum Column { Number, Name, Volume, Shown, Locked, Shared };

  LabelRows(AppContext& app, const LabelStatisticsModel& overlaps);

  LabelList labels() const;
  Level labelAt(int row) const { return rows_.at(row).first; }
  int rowOf(Level label) const;
  /// The part of a row's label that other labels share, or null.
  const LabelStatistics* sharedPartAt(int row) const;
  /// The lowest label that is not listed, or 0 if all are in use.
  Level firstFree() const;
  /// Stops listing a label for having been selected.
  void forget(Level label) { chosenSoFar_.erase(label); }
  void refresh();

  QVariant headerData(int section, Qt::Orientation orientation, int role) const override;
  Qt::ItemFlags flags(const QModelIndex& index) const override;
  bool setData(const QModelIndex& index, const QVariant& value, int role) override;

 protected:
  QVariant cell(int row, int column, int role) const override;

 private:
  using Row = std::pair<Level, std::optional<double>>;  ///< A label and its volume.

  const LabelStyles& styles() const { return app_.session.snapshot().shown.labelStyles; }
  /// `volume` is in cubic millimetres, or in voxels if the spacing is unknown.
  QVariant volumeCell(std::optional<double> volume, int role) const;
  QVariant sharedCell(int row, int role) const;
  void rename(Level label, const QString& text);

  AppContext& app_;
  const LabelStatisticsModel& overlaps_;
  std::vector<Row> rows_;
  std::set<Level> chosenSoFar_;
};

}  // namespace vxs::ui
