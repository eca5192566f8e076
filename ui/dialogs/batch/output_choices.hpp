#pragma once

#include <QWidget>
#include <vector>
#include "volume/pipeline/job_spec.hpp"

class QCheckBox;
class QComboBox;

namespace vxs::ui {

/// Check boxes and format lists that select the files that a command writes for each input.
class OutputChoices : public QWidget {
 public:
  /// The widgets' object names start with `prefix`.
  explicit OutputChoices(const QString& prefix);

  /// Ticks an output `option`, such as `labels`, and selects the format with this file extension.
  void tick(const QString& option, const QString& ending);
  QStringList names() const;

  /// The ticked outputs, each in `folder`.
  OutputOptions outputs(const Path& folder = {}) const;

 private:
  struct Choice {
    QString option;
    Path OutputOptions::*path;
    QCheckBox* wanted;
    QComboBox* name;
  };

  std::vector<Choice> choices_;
};

}  // namespace vxs::ui
