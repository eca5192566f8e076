#pragma once

#include <QLineEdit>

#include "volume/ops/operation.hpp"

class QListWidget;

namespace vxs::ui {

/// A box in which to search the table of operations. The arrow keys and Enter choose a match.
class StepSearch : public QLineEdit {
  Q_OBJECT

 public:
  StepSearch();

  /// The list of matches, for the panel to place. It shows while the box is in use.
  QListWidget* matches() const { return matches_; }
  void start();
  /// Ends the search, and returns whether one was active.
  bool stop();

 Q_SIGNALS:
  void searching(bool on);
  void chosen(const vxs::Operation& operation);

 protected:
  void keyPressEvent(QKeyEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void focusOutEvent(QFocusEvent* event) override;

 private:
  void listMatches();
  void choose(int row);

  QListWidget* matches_;
  std::vector<const Operation*> found_;
  bool active_ = false;
};

}  // namespace vxs::ui
