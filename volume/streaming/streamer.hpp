#pragma once

#include "volume/compute/execution_context.hpp"
#include "volume/io/common/voxel_encoder.hpp"
#include "volume/streaming/memory_budget.hpp"
#include "volume/streaming/slab_loop.hpp"
#include "volume/streaming/spill.hpp"

namespace vxs {

/// The plan for one pass over a volume.
struct PlannedPass {
  std::string purpose;
  int slabs = 1;
  int slices = 0;  ///< The slices per slab, without the halo.
  MemoryRequirement requirement;
};

/// The resources and settings that all streamers of one out-of-core run share.
struct StreamRun {
  Engine& engine;
  MemoryBudget budget;
  ScratchFolder& scratch;
  Progress& progress;
  /// A dry run plans every pass and throws if memory is too small, but touches no voxel.
  bool isDryRun = false;
  int maxSlices = kMaxSide;  ///< Caps the slab thickness below what memory would allow.
  std::size_t expectedPasses = 1;

  std::vector<PlannedPass> passes = {};
  /// Set in a dry run once the grid depends on voxel values, and is known only as an upper bound.
  bool gridIsUpperBound = false;
};

class Streamer;

/// One step of a run, as far as running it out of core is concerned.
struct Stage {
  std::string name;
  StageMemory memory;
  int halo = 0;  ///< The slices that `run` reads on each side; `kMaxSide` if it needs all.
  std::function<State(State outline)> predict;  ///< See `Step::predict`.
  std::function<State(const State& slab, const ExecutionContext&)> run;
  /// The reduction phases. Each sees every slab before the next one, `run` or `stream` starts.
  using Reduction = std::function<void(const State& slab, const ExecutionContext&)>;
  std::vector<Reduction> reductions = {};
  std::function<void(Streamer&)> stream = {};  ///< If set, makes its own passes in place of `run`.
  /// After `stream`, stores in `result` the values that the step chose and whether it wrote labels.
  std::function<void(State& result, ChosenValues)> record = {};
};

/// Out-of-core execution: runs steps slab by slab, with the same result as on the whole volume.
///
/// A step that reads only a halo is deferred. When its result is needed, all deferred steps run
/// together on one slab after another, and what they change goes to scratch files. Other steps make
/// their own passes, through `Stage::stream`.
class Streamer {
 public:
  /// Each sink that is set receives the slabs without their halos, on another thread.
  struct Outputs {
    std::map<std::string, SliceSink> images = {};
    SliceSink labels = {};  ///< It takes the only layer. For several, see `layers`.
  };
  /// Whether later passes read the images, and the labels.
  struct Keeps {
    bool images = true;
    bool labels = true;
  };

  /// One pass over the slabs of the state that the steps so far produce.
  struct Pass {
    std::string purpose;
    int halo = 0;     ///< The halo slices that `visit` needs on each side of a slab.
    int overlap = 0;  ///< Extra slices that `visit` needs after the end of a slab.
    bool readsValues = true;
    bool writesLabels = false;
    /// The output grid, if `visit` resamples. Each call then returns its next slices, or none.
    std::optional<Grid> onto = {};
    std::optional<Slices> range = {};    ///< Limits the pass to these input slices.
    std::optional<int> slices = {};      ///< Slices per slab, to match another pass's partition.
    ResultRequirement requirement = {};  ///< The memory that `visit` needs for a given slab size.
    /// Returns the slab's next state. The last slab's metadata then describes the whole volume.
    std::function<State(const State& slab, const ExecutionContext& context)> visit = {};
    Outputs outputs = {};
    Keeps keeps = {true, true};
  };

  Streamer(StreamRun& run, const StreamedScan& source);

  /// Throws `OutOfMemory`, with what the step needs, if it cannot run within the budget.
  void apply(const Stage& stage);
  void runDeferred(Keeps keeps = {true, true});
  void run(const Pass& pass);
  /// Returns how many slices each slab of this pass would have, without its halo.
  int slicesFor(const Pass& pass) const;
  /// Adds a pass to the plan, also one without slabs. Throws `OutOfMemory` if it does not fit.
  void addToPlan(PlannedPass pass);
  /// Records that a `share` of the present pass is done.
  void advance(double share) const;

  /// Returns metadata with no voxels. Only its grid is up to date while steps are deferred.
  const State& state() const { return state_; }
  /// The predicted result of the steps so far. Plans follow it, so a dry run plans as a real one.
  const State& outline() const { return outline_; }
  /// The most layers of labels that the steps so far may leave.
  unsigned plannedLayers() const { return plannedLayers_; }
  /// The layers of labels, after a real pass that kept them. No steps may be deferred.
  std::vector<SlicedLayer> layers() const;
  /// The stage whose `stream` is running.
  const Stage& stage() const { return *stage_; }
  StreamRun& shared() const { return *run_; }
  /// Whether `requirement` fits in the budget, beside the memory that the source holds.
  bool holds(const MemoryRequirement& requirement) const;

  /// Returns a new streamer on the original intensities, with no steps applied and no labels.
  Streamer restartedFromSource() const;
  /// `takeValuesOf` and `setImage` add or replace the image `name`. No steps may be deferred.
  void takeValuesOf(const Streamer& other, const std::string& name);
  void setImage(const std::string& name, Image description, SliceSource values);
  void setLabelStyles(LabelStyles styles) { state_.labelStyles = std::move(styles); }
  void addNotice(std::string notice) { state_.notices.push_back(std::move(notice)); }

 private:
  struct DeferredStage {
    Stage stage;
    Reductions reductions;
  };
  /// The deferred steps that matter for planning. A step that cannot raise the memory requirement
  /// is left out, so that a long run of strokes is planned in linear time.
  struct Chain {
    std::vector<StageMemory> stages;
    std::string lastName = {};
    int halo = 0;
  };

  /// Whether `chain` needs as much memory without `stage` as with it, in slabs of any depth.
  bool covers(const Chain& chain, const StageMemory& stage) const;

  // These say what a pass reads and changes if it runs `chain` first.
  static bool readsImages(const Chain& chain, const Pass& pass);
  static std::map<std::string, VoxelType> changedImages(const Chain& chain);
  static bool changesLabels(const Chain& chain, const Pass& pass);
  unsigned layersAfter(const Chain& chain, const Pass& pass) const;
  MemoryRequirement requirementOf(const Chain& chain, const Pass& pass, int held) const;
  static int haloOf(const Chain& chain, const Pass& pass);
  /// Returns the partition with the thickest slabs that fit. Its `own` is 0 if none fit.
  SlabPartition partitionFor(const Chain& chain, const Pass& pass, int maxSlices) const;
  bool isWorthwhile(const Chain& chain, const Pass& pass) const;
  [[noreturn]] void throwOutOfMemory(const Chain& chain, const Pass& pass) const;

  void defer(const Stage& stage, Reductions reductions);
  void runReductionPass(const Stage& stage, const Stage::Reduction& reduce);
  void runAfterDeferred(const Pass& pass);
  /// Returns the last slab's result. `layerSink(index)` gives the sink of a layer, or none.
  State runOnSlabs(const Pass& pass, const SlabPartition& partition,
                   const std::map<std::string, SliceSink>& imageSinks,
                   const std::function<SliceSink(std::size_t)>& layerSink);
  std::vector<SlabInput> inputsOf(const Pass& pass) const;
  /// The state of the slices `held`, given the slabs of `inputsOf`.
  State stateOf(const Pass& pass, const std::vector<VoxelsPtr>& slabs, Slices held) const;

  StreamRun* run_;
  const Stage* stage_ = nullptr;
  bool isApplying_ = false;  ///< The passes of one stage share their reductions.
  StreamedScan source_;
  State state_;
  State outline_;
  std::map<std::string, SliceSource> imageSources_;
  std::vector<SliceSource> layerSources_;
  // What the sources may hold, by the plan. A dry run has nothing else to go by.
  std::map<std::string, VoxelType> storedImages_;
  unsigned storedLayers_ = 0;
  unsigned plannedLayers_ = 0;
  std::vector<DeferredStage> deferred_;
  Chain chain_;            ///< The planning summary of `deferred_`.
  Reductions reductions_;  ///< The reductions of the step being applied.
  ChosenValues chosen_;    ///< The values that the step being applied chose.
};

}  // namespace vxs
