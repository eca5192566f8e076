#pragma once

#include "volume/io/levels.hpp"
#include "volume/primitives/work.hpp"
#include "volume/stream/memory.hpp"
#include "volume/stream/slab_loop.hpp"
#include "volume/stream/spill.hpp"

namespace vxs {

/// One trip through a volume, as it was planned.
struct PlannedPass {
  std::string purpose;
  int slabs = 1;
  int slices = 0;  ///< Of each, without its halo.
  Memory need;
};

/// What all streamers of one run share.
struct StreamRun {
  Engine& engine;
  Budget budget;
  ScratchFolder& scratch;
  Progress& progress;
  /// A rehearsal plans every pass and throws what a lack of memory would, but touches no voxel.
  bool isRehearsal = false;
  int mostSlices = kMaxSide;  ///< For thinner slabs than memory asks for.
  std::size_t expectedPasses = 1;

  std::vector<PlannedPass> passes = {};
  /// In a rehearsal: a step has left a grid that only the voxels decide, and that may be smaller.
  bool gridIsABound = false;
};

/// Runs steps on a volume that need not fit in memory, with the result that they give on the whole.
///
/// A step that reads only a halo is held back. When something needs its result, all that are held
/// back run together on one slab after another, and what they change goes to scratch files. Other
/// steps make their own passes, through `Operation::stream`.
class Streamer {
 public:
  /// A trip through the state after the steps so far.
  struct Pass {
    std::string purpose;
    int halo = 0;     ///< The slices that `visit` needs to each side of a slab's own,
    int overlap = 0;  ///< and at least so many after them.
    bool readsValues = true;
    bool writesLabels = false;
    /// Where `visit` gives volumes on another grid: the next slices of it, or none.
    std::optional<Grid> onto = {};
    std::optional<Slices> range = {};  ///< If `visit` needs no others.
    std::optional<int> slices = {};    ///< Of a slab, to repeat the cuts of another pass.
    ResultNeed need = {};              ///< Of `visit`, for slabs of this size.
    /// Gives the slab's next state. That of the last slab describes the volume from then on.
    std::function<State(const State& slab, const Work& work)> visit = {};
    ByRole<SliceSink> outputs = {};     ///< They get the own slices of that, on another thread.
    ByRole<bool> keeps = {true, true};  ///< Whether anything reads these volumes afterwards.
  };

  Streamer(StreamRun& run, const StreamedScan& source);

  /// Throws `OutOfMemory`, with what the step needs, if it cannot run within the budget.
  void apply(const Step& step);
  /// Runs the steps that are held back.
  void settle(ByRole<bool> keeps = {true, true});
  void run(const Pass& pass);
  /// The own slices that each slab of this pass would have.
  int slicesFor(const Pass& pass) const;
  /// Enters a pass that does not go by slabs in the plan, and throws if it does not fit.
  void note(PlannedPass pass);
  /// Records that a `share` of the present pass is done.
  void advance(double share) const;

  /// It has no volumes, and all but its grid lags behind the steps that are held back.
  const State& state() const { return state_; }
  bool hasLabels() const { return sources_[1] || writes(chain_, Role::Labels); }
  StreamRun& shared() const { return *run_; }
  /// Whether the budget holds this beside the source.
  bool holds(const Memory& need) const;

  /// One that stands where this one began, but has no labels.
  Streamer fromTheSource() const {
    return {*run_, {source_.scan, source_.values, {}, source_.heldBytes}};
  }
  /// These two need a settled streamer.
  void takeValuesOf(const Streamer& other);
  void setValues(SliceSource values) { sources_[0] = std::move(values); }
  void addNotice(std::string notice) { state_.notices.push_back(std::move(notice)); }

 private:
  struct HeldStep {
    Step step;
    Totals totals;
  };
  /// What planning needs to know of steps that are held back. A step that cannot raise their need
  /// of memory is left out, so that a long run of strokes is planned in linear time.
  struct Chain {
    Steps steps;
    int halo = 0;
  };

  static bool writes(const Chain& chain, Role role);
  /// Whether the chain needs as much memory without this step as with it, in slabs of any depth.
  bool covers(const Chain& chain, const Step& step) const;

  /// Of a pass that runs `chain` first.
  ByRole<bool> readsOf(const Chain& chain, const Pass& pass) const;
  static ByRole<bool> changesOf(const Chain& chain, const Pass& pass);
  Memory needOf(const Chain& chain, const Pass& pass, int held) const;
  static int haloOf(const Chain& chain, const Pass& pass);
  /// The thickest slabs that fit; or none, with no own slices.
  Cuts cutsFor(const Chain& chain, const Pass& pass, int mostSlices) const;
  bool isWorthwhile(const Chain& chain, const Pass& pass) const;
  [[noreturn]] void refuse(const Chain& chain, const Pass& pass) const;

  void holdBack(const Step& step, int halo, Totals totals);
  void survey(const Step& step, int halo);
  void runAfterHeldBack(const Pass& pass);
  State runOnSlabs(const Pass& pass, const Cuts& cuts, const ByRole<SliceSink>& sinks);

  StreamRun* run_;
  StreamedScan source_;
  State state_;
  ByRole<SliceSource> sources_;
  std::vector<HeldStep> heldBack_;
  Chain chain_;          ///< Of those.
  Totals totals_;        ///< Of the step that is being applied.
  ChosenValues chosen_;  ///< By that step.
};

}  // namespace vxs
