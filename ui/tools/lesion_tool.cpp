// The lesion tool: a click in a slice is one `lesion` step.
#include "ui/session/document_host.hpp"
#include "ui/tools/tool.hpp"
#include "ui/widgets/text.hpp"
#include "volume/analysis/statistics.hpp"

namespace vxs::ui {
namespace {

/// Moves the step to the next unused label if its own has voxels, so that no lesion replaces
/// another.
Step onEmptyLabel(Step lesion, Level label, DocumentHost& host, Progress& progress) {
  const State& state = host.state();
  const Histogram counts = labelCounts({host.engine(), progress}, state);
  if (counts[label] == 0) return lesion;
  for (int next = 1; next <= kMaxLevel; ++next) {
    if (counts[next] > 0 || state.labelStyles.contains(static_cast<Level>(next))) continue;
    lesion.set("label", static_cast<Level>(next));
    return lesion;
  }
  throw Error("All labels are in use, and this needs a free one.");
}

/// Over a CT or an MR, a click means the hot spot of the PET that is drawn on it.
void chooseThePet(Session& session) {
  const auto isPet = [&](const std::string& name) {
    return name == "pet" || session.snapshot().valuesOf(name).info.modality == "PT";
  };
  const std::vector<std::string> names = session.snapshot().imageNames();
  if (const auto pet = std::ranges::find_if(names, isPet);
      session.chosenImage() == kScanName && pet != names.end())
    session.chooseImage(*pet);
}

class LesionTool final : public Tool {
 public:
  using Tool::Tool;

  bool press(const Pointer& pointer) override {
    const ToolOptions& options = context().options;
    if (options.tool != ToolKind::Lesion || !pointer.view.isSlice) return false;
    chooseThePet(context().session);
    Step lesion = context().labellingStep(Editor::LesionClick);
    lesion.set("seed", pointAt(pointer));
    lesion.set("min", Intensity{options.lesionPercent, true});
    context().session.keep(
        [lesion, label = options.label](DocumentHost& host, Progress& progress) {
          return Steps{onEmptyLabel(lesion, label, host, progress)};
        },
        tr("Lesion"));
    return true;
  }
};

}  // namespace

std::unique_ptr<Tool> makeLesionTool(const ToolContext& context) {
  return std::make_unique<LesionTool>(context);
}

}  // namespace vxs::ui
