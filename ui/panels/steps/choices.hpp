#pragma once

#include "ui/session/snapshot.hpp"

#include <QRegularExpression>

#include "ui/widgets/text.hpp"
#include "volume/algorithms/registration/registration.hpp"
#include "volume/ops/wording.hpp"

namespace vxs::ui {

/// Formats the values that the step at `position` chose automatically, such as `threshold 312`. The
/// text is empty if it chose none, or if the views do not show that step.
inline QString describeChoices(const Snapshot& document, std::size_t position, const Step& step) {
  const auto chosen = document.choices.find(position);
  if (chosen == document.choices.end() || document.shownSteps.at(position) != step) return {};
  QStringList parts;
  for (const auto& [name, value] : chosen->second) {
    if (name == kByMutualInformation) {
      parts << (value != 0 ? QObject::tr("mutual information")
                           : QObject::tr("values compared directly"));
      continue;
    }
    const QString title =
        step.has(name) ? toQt(termFor(step.operation(), step.parameter(name)).title).toLower()
                       : toQt(name).remove(QRegularExpression("_[0-9]$")).replace('_', ' ');
    const bool continuesAList = !parts.isEmpty() && parts.front().startsWith(title);
    parts << (continuesAList ? QString() : title + ' ') +
                 (std::isnan(value) ? QObject::tr("none")
                                    : shortNumber(value, step.operation().move != nullptr ? 3 : 6));
  }
  return parts.join(", ");
}

}  // namespace vxs::ui
