#pragma once

#include <QDialog>

#include "volume/pipeline/volume_catalogue.hpp"

class QLabel;
class QListWidget;
class QPushButton;

namespace vxs::ui {

class Preferences;

/// The volumes of an input, as thumbnails to choose from. The list may grow while it is shown.
class SeriesBrowser : public QDialog {
  Q_OBJECT

 public:
  /// While `preferences` hide patient details, the dialog shows no path and no description.
  SeriesBrowser(const Path& input, const Preferences& preferences, QWidget* parent);

  /// Updates the list, keeping the selection and the scroll position.
  void showListing(const VolumeListing& listing);
  bool isComplete() const { return listing_.complete; }
  /// The `VolumeListing::Entry::identity` of the selected volume.
  std::string chosen() const;
  /// Accepts the dialog, unless a damaged volume is selected.
  void accept() override;

 private:
  /// The selected entry, or null if there is none.
  const VolumeListing::Entry* selected() const;
  void showEntry(int row, const VolumeListing::Entry& entry);
  void showSelection();

  const Preferences& preferences_;
  VolumeListing listing_;
  QListWidget* list_;
  QLabel* defect_;
  QLabel* status_;
  QPushButton* open_;
};

}  // namespace vxs::ui
