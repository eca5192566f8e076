#include "ui/panels/steps/memory_label.hpp"

#include "ui/session/document_host.hpp"

#include "ui/widgets/rows.hpp"
#include "ui/widgets/text.hpp"

namespace vxs::ui {

QWidget* makeMemoryLabel(Session& session) {
  QLabel* label = named("memory-plan", wrappedLabel());
  const auto show = [label,
                     &budget = session.memoryPolicy().budget()](const MemoryRequirement& need) {
    const bool fits = budget.holds(need);
    label->setForegroundRole(fits ? QPalette::PlaceholderText : QPalette::WindowText);
    label->setText(fits ? tr("Needs at most %1").arg(toQt(budget.describe(need)))
                        : tr("This list may not fit: at worst it %1. A smaller region needs less.")
                              .arg(toQt(budget.shortfall(need))));
  };
  label->setToolTip(
      plainTip(tr("What the scan and these steps need, whatever the voxels are. Spare "
                  "memory also keeps earlier "
                  "results, so that edits are quick.")));
  QObject::connect(&session, &Session::changed, label, [=, &session] {
    session.postQuery(label, [show](DocumentHost& host, Progress& /*progress*/) {
      const Document& document = host.document();
      return std::bind_front(
          show, host.memoryPolicy().memoryRequirement(document.shownSteps(), *document.scan()));
    });
  });
  return label;
}

}  // namespace vxs::ui
