#include "tests/support/random_edits.hpp"

#include <fmt/core.h>

#include <map>
#include <random>

#include "tests/support/volumes.hpp"
#include "volume/compute/cpu/cpu_engine.hpp"
#include "volume/document/document.hpp"
#include "volume/io/linked_images.hpp"
#include "volume/ops/recipe.hpp"

namespace vxs::test {
namespace {

constexpr Int3 kSize{37, 22, 15};
constexpr std::size_t kVolumeBytes = voxelCount(kSize) * sizeof(Level);

/// The voxels of a state, on the host.
struct Contents {
  std::map<std::string, Volume> images;
  std::vector<HostLayer> labels;
};

Contents contentsOf(Engine& engine, const State& state) {
  Contents contents{{}, downloaded(engine, state.labels)};
  for (const std::string& name : state.imageNames())
    contents.images[name] = download(engine, *state.imageNamed(name).intensities);
  return contents;
}

Volume read(const std::shared_ptr<gl::VolumeTexture>& texture) {
  const Layout layout = texture->layout();
  const auto volume = std::make_shared<HostVolume>(layout.size, layout.type);
  const gl::TextureAccess access({texture.get()});
  glPixelStorei(GL_PACK_ALIGNMENT, sizeof(Level));
  glGetTextureImage(access.id(*texture), 0, layout.role == Role::Labels ? GL_RED_INTEGER : GL_RED,
                    layout.type == VoxelType::Float32 ? GL_FLOAT : GL_UNSIGNED_SHORT,
                    static_cast<GLsizei>(volume->bytes().size()), volume->bytes().data());
  return volume;
}

Contents contentsOf(const gl::ShownState& shown) {
  Contents contents{{{kScanName, read(shown.intensities)}}, {}};
  for (const auto& [name, image] : shown.otherImages)
    contents.images[name] = read(image.intensities);
  for (const gl::ShownLayer& layer : shown.layers)
    contents.labels.push_back({read(layer.labels), {}});
  return contents;
}

void expectEqual(const Contents& found, const Contents& expected) {
  ASSERT_EQ(found.images.size(), expected.images.size());
  for (const auto& [name, voxels] : expected.images)
    EXPECT_TRUE(sameVoxels(found.images.at(name), voxels)) << name;
  EXPECT_TRUE(sameLabels(found.labels, expected.labels));
}

/// A scan with two more images: `pet`, of floats on a coarser grid, and `after`, on the same grid.
std::shared_ptr<const Scan> threeImages() {
  const Grid grid{.size = {}, .oriented = true};
  const Grid coarse{.size = {}, .spacing = {2, 2, 2}, .origin = {3, 1, 0}, .oriented = true};
  const auto scan = std::make_shared<Scan>(*scanOf(noise(kSize, 1, {0, 1000}), grid));
  linkImage(*scan, "pet", withFloats(*scanOf(noise({16, 12, 8}, 2, {0, 1000}), coarse)), nullptr);
  linkImage(*scan, "after", scanOf(noise(kSize, 3, {0, 1000}), grid), nullptr);
  return scan;
}

/// Runs `steps` on a new CPU engine. It keeps every state, so that no volume is ever recycled.
Contents freshRun(const Scan& scan, const Steps& steps) {
  const auto engine = cpu::makeEngine();
  Progress progress;
  std::vector<State> states{sourceState(*engine, scan)};
  for (const Step& step : steps) states.push_back(step.run(states.back(), *engine, progress));
  return contentsOf(*engine, states.back());
}

class RandomUser {
 public:
  RandomUser(Engine& engine, gl::Presenter* presenter, std::size_t budget, bool isFused)
      : engine_(engine),
        presenter_(presenter),
        random_(static_cast<unsigned>(budget)),
        isFused_(isFused),
        history_{{isFused ? threeImages() : scanOf(noise(kSize, 1, {0, 1000})), {}}},
        document_(engine, history_.front().first, budget) {}

  void actAndCheck() {
    Steps shown = act();
    const auto& [scan, kept] = history_[position_];
    ASSERT_EQ(document_.steps(), kept);
    ASSERT_EQ(document_.shownSteps(), shown);
    ASSERT_EQ(document_.canRedo(), position_ + 1 < history_.size());
    SCOPED_TRACE(formatRecipe(shown));
    hold(document_.state(), freshRun(*scan, shown));
    if (below(8) == 0) {
      shown.erase(anywhereIn(shown), shown.end());
      hold(document_.stateBefore(shown.size(), progress_), freshRun(*scan, shown));
    }
    for (const Held& held : held_) check(held);
    while (held_.size() > below(4)) held_.erase(held_.begin() + below(held_.size()));
  }

 private:
  /// A state that is kept alive, as a view would keep it, with the voxels that it must still hold.
  struct Held {
    State state;
    gl::ShownState shown;
    Contents expected;
  };

  unsigned below(std::size_t limit) { return static_cast<unsigned>(random_() % limit); }
  Steps::iterator anywhereIn(Steps& steps) {
    // Favour the end of the list, where most real edits happen.
    const std::size_t reach = std::min<std::size_t>(steps.size(), below(2) == 0 ? 3 : 99);
    return steps.end() - (reach > 0 ? 1 + below(reach) : 0);
  }

  Step stroke() {
    constexpr std::array kKinds{"", "", "erase=yes", "normal=0,0,1", "min=400", "overwrite=no"};
    const Int3 at = toInt3({below(kSize.x + 9), below(kSize.y), below(kSize.z)});
    return parseStep(fmt::format(
        "paint points={},{},{};{},{},{} radius={}vox label={} {}", at.x, at.y, at.z,
        at.x + below(4), at.y + below(4), at.z, below(20) == 0 ? 30 : 1 + below(3), 1 + below(3),
        isFused_ && below(2) == 0 ? "overwrite=share" : kKinds.at(below(kKinds.size()))));
  }

  Step fusedStep() {
    const char* image = std::array{"scan", "pet", "after"}.at(below(3));
    const unsigned label = 1 + below(4);
    const std::array lines{
        fmt::format("median in={}", image),
        fmt::format("maximum in={} out=after", below(2) == 0 ? "scan" : "after"),
        fmt::format("clamp in={} max={}", image, 700 + below(300)),
        fmt::format("mask in={} label={} outside=5", image, label),
        fmt::format("threshold in={} min={} label={} overwrite=share", image, 500 + below(400),
                    label),
        fmt::format("calculate expr=\"max(after, scan) - {}\" out=after", below(50)),
        fmt::format("combine op=union from=1,2 label={} overwrite=share", label),
        std::string("dilate label=all radius=1vox overwrite=share"),
        std::string("erode label=1-3 radius=1vox"),
        std::string("flatten")};
    return parseStep(lines.at(below(lines.size())));
  }

  /// Returns a random step, from those that give identical results on every engine.
  Step anyStep() {
    if (isFused_ && below(3) == 0) return fusedStep();
    if (below(4) > 0) return stroke();
    const std::array lines{
        std::string("median"),
        std::string("mask label=1,2"),
        std::string("measure"),
        std::string("crop from=2,1,0 to=33,20,13"),
        fmt::format("dilate label={}", 1 + below(3)),
        fmt::format("describe label={} lock={}", 1 + below(3), below(2) == 0 ? "yes" : "no"),
        fmt::format("threshold min={} label={}", 600 + below(300), 1 + below(3))};
    return parseStep(lines.at(below(lines.size())));
  }

  Steps edited(Steps steps) {
    if (steps.empty()) return {anyStep()};
    const auto chosen = anywhereIn(steps);
    Step old = *chosen;
    const unsigned edit = below(5);
    if (edit == 0) *chosen = anyStep();
    if (edit == 1) chosen->setOn(!old.isOn());
    if (edit == 2) steps.insert(chosen, anyStep());
    if (edit >= 3) steps.erase(chosen);
    if (edit == 4) steps.insert(steps.begin() + below(steps.size() + 1), std::move(old));
    return steps;
  }

  void keep(const std::shared_ptr<const Scan>& scan, const Steps& steps) {
    if (history_[position_] == std::pair(scan, steps)) return;
    history_.resize(++position_);
    history_.emplace_back(scan, steps);
  }

  void moveInHistory(bool back) {
    back ? document_.undo(progress_) : document_.redo(progress_);
    if (back ? position_ > 0 : position_ + 1 < history_.size()) position_ += back ? -1 : 1;
  }

  /// Makes one random change to the document, and returns the steps that it should now show.
  Steps act() {
    auto [scan, steps] = history_[position_];
    const unsigned action = below(40);
    if (action < 13) {
      steps.push_back(anyStep());
      document_.append({steps.back()}, progress_);
      keep(scan, steps);
    } else if (action < 20) {
      steps = edited(steps);
      document_.replace(steps, "Edit", progress_);
      keep(scan, steps);
    } else if (action < 24) {
      steps.push_back(anyStep());
      document_.setPreview(steps.back(), progress_);
      return steps;
    } else if (action < 26) {
      steps = edited(steps);
      document_.previewList(steps, progress_);
      return steps;
    } else if (action < 27) {
      const auto labelled = std::make_shared<Scan>(*scan);
      labelled->labels.layers = {layerOf(noise(kSize, below(99), {0, 2}))};
      document_.replaceScan(labelled, progress_);
      keep(labelled, steps);
    } else if (action < 28) {
      return actAndCancel();
    } else {
      for (unsigned times = below(4) == 0 ? 4 : 1; times > 0; --times) moveInHistory(action < 35);
    }
    return history_[position_].second;
  }

  Steps actAndCancel() {
    Steps shown = document_.shownSteps();
    Steps steps = edited(document_.steps());
    steps.push_back(parseStep("invert"));
    Progress cancelled;
    cancelled.cancel();
    EXPECT_THROW(document_.replace(steps, "Edit", cancelled), Cancelled);
    return shown;
  }

  void hold(const State& state, const Contents& expected) {
    const gl::ShownState shown =
        presenter_ != nullptr ? presenter_->present(state) : gl::ShownState{};
    held_.push_back({state, shown, expected});
    if (presenter_ == nullptr) return;
    // A content version must always stand for the same voxels.
    const auto expectMeaning = [&](const ContentVersion& version, const Volume& voxels) {
      EXPECT_TRUE(
          sameVoxels(revisions_.try_emplace(version.number(), voxels).first->second, voxels));
    };
    for (const auto& [name, voxels] : expected.images)
      expectMeaning(shown.imageNamed(name).intensitiesVersion, voxels);
    for (const gl::ShownLayer& layer : shown.layers)
      expectMeaning(layer.version, read(layer.labels));
  }

  void check(const Held& held) {
    expectEqual(contentsOf(engine_, held.state), held.expected);
    if (presenter_ != nullptr) expectEqual(contentsOf(held.shown), held.expected);
  }

  Engine& engine_;
  gl::Presenter* presenter_;
  std::mt19937 random_;
  bool isFused_;  ///< Whether there are three images, and labels that overlap.
  Progress progress_;
  std::vector<std::pair<std::shared_ptr<const Scan>, Steps>> history_;
  std::size_t position_ = 0;
  Document document_;
  std::vector<Held> held_;
  std::map<std::uint64_t, Volume> revisions_;
};

}  // namespace

void expectRandomEditsToEqualAFreshRun(Engine& engine, gl::Presenter* presenter) {
  for (const std::size_t budget :
       {std::size_t{0}, 5 * kVolumeBytes / 2, 5 * kVolumeBytes, 500 * kVolumeBytes}) {
    for (const bool isFused : {false, true}) {
      RandomUser user(engine, presenter, (isFused ? 3 : 1) * budget, isFused);
      for (int round = 0; round < (isFused ? 150 : 300) && !testing::Test::HasFailure(); ++round) {
        SCOPED_TRACE(fmt::format("budget {}, round {}", budget, round));
        user.actAndCheck();
      }
    }
  }
}

}  // namespace vxs::test
