#include "ui/panels/display/forms.hpp"

#include "ui/viewmodel/render_queue.hpp"

#include <QCheckBox>

#include "ui/panels/display/appearance_form.hpp"
#include "ui/panels/display/gradient_editor.hpp"
#include "ui/panels/display/preset_gallery.hpp"
#include "ui/panels/display/transfer_editor.hpp"
#include "ui/viewmodel/preset_library.hpp"
#include "ui/widgets/number_slider.hpp"
#include "ui/widgets/rows.hpp"
#include "ui/widgets/text.hpp"

namespace vxs::ui {
namespace {

using gl::Appearance;

class VolumeForm : public AppearanceForm {
 public:
  VolumeForm(Scene& shared, RenderQueue& renderQueue) : AppearanceForm(shared, tr("3D")) {
    // The entries follow the order of `RenderMode`.
    addChoice(tr("Mode"), "mode",
              {tr("Shaded"), tr("Maximum intensity"), tr("Minimum intensity"), tr("Average"),
               tr("Surface"), tr("Cinematic")},
              {member<int>(&Appearance::mode).get,
               [this](int mode) { setMode(static_cast<gl::RenderMode>(mode)); }});
    targets_ = addChoice(tr("Edit"), "transfer-target", {},
                         {[this] { return targets_->findData(target_); },
                          [this](int index) {
                            target_ = static_cast<Level>(targets_->itemData(index).toInt());
                            refresh();
                          }});
    targets_->setToolTip(
        tr("A label can show the scan inside it with a transfer function of its own."));
    watch([this] { listTargets(); });
    labelPresets_ = addChoice(
        tr("Draw as"), "label-preset", {},
        {[this] { return chosenLabelPreset(); }, [this](int index) { applyToLabel(index); }});
    presets_ = addChoice({}, "preset", {},
                         {[this] { return chosenPreset(); }, [this](int index) { apply(index); }});
    QPushButton* gallery = makeButton("gallery", tr("Gallery\u2026"),
                                      [this, &renderQueue] { showGallery(renderQueue); });
    QWidget* presetRow = addRow(tr("Preset"), {presets_, gallery});
    connect(&shared, &Scene::valuesChanged, this, [this] { listPresets(); });

    watch([this] { editor_->present(function(), values()); });
    connect(editor_, &TransferEditor::edited, this, &VolumeForm::setFunction);
    QWidget* editorRow = addRow({}, {editor_});
    addGradientEditor(renderQueue);
    const auto [width, level] = addWindow(
        "transfer-",
        {[this] { return function().range(); },
         [this](const ValueRange& range) { setFunction(function().stretchedTo(range)); }});
    NumberSlider* iso = addSlider(
        tr("Value"), "iso-value", [this] { return valueScale(); },
        member<double>(&Appearance::isoValue));
    const auto [projectionWidth, projectionLevel] =
        addWindow("projection-", member<ValueRange>(&Appearance::projectionWindow));

    showOnlyIf({targets_}, [this] {
      return gl::usesTransferFunction(appearance().mode) && targets_->count() > 1;
    });
    showOnlyIf({labelPresets_}, [this] { return target_ != 0; });
    showOnlyIf({presetRow},
               [this] { return !gl::isProjection(appearance().mode) && target_ == 0; });
    showOnlyIf({editorRow, width, level}, [this] { return isEditing(); });
    showOnlyIf({iso}, [this] { return appearance().mode == gl::RenderMode::Iso; });
    showOnlyIf({projectionWidth, projectionLevel},
               [this] { return gl::isProjection(appearance().mode); });
  }

 private:
  /// The entries of a label's list that come before the presets.
  enum LabelEntry { kSurface, kNothing, kFirstPreset };

  std::optional<gl::TransferFunction> labelFunction() const {
    const auto found = appearance().labelAppearances.find(target_);
    return found != appearance().labelAppearances.end() ? found->second.transfer : std::nullopt;
  }
  /// The function that the editors show: the chosen label's, or else the scan's.
  gl::TransferFunction function() const { return labelFunction().value_or(appearance().transfer); }
  bool isEditing() const {
    return gl::usesTransferFunction(appearance().mode) &&
           (target_ == 0 ||
            (labelFunction() && labelFunction() != gl::TransferFunction::transparent()));
  }

  void setFunction(const gl::TransferFunction& edited) {
    target_ == 0 ? member<gl::TransferFunction>(&Appearance::transfer).set(edited)
                 : setLabelFunction(edited);
  }

  void setLabelFunction(const std::optional<gl::TransferFunction>& own) {
    try {
      scene().changeAppearance([&](Appearance& changed) {
        changed.labelAppearances[target_].transfer = own;
        gl::checkLabelFunctions(changed.labelAppearances);
      });
    } catch (const Error& error) {
      Q_EMIT scene().failed(toQt(error.what()));
      refresh();
    }
  }

  /// Lists the scan and the first labels, if they have changed.
  void listTargets() {
    constexpr std::size_t kMostListed = 500;
    LabelList labels = scene().snapshot().labels;
    labels.resize(std::min(labels.size(), kMostListed));
    QStringList names{tr("The scan")};
    for (const Level label : labels) names << toQt(nameOf(label, scene().state().labelStyles));
    if (!gl::usesTransferFunction(appearance().mode) ||
        !std::ranges::binary_search(labels, target_))
      target_ = 0;
    if (std::exchange(targetNames_, names) != names) {
      targets_->clear();
      for (int i = 0; i < names.size(); ++i)
        targets_->addItem(names[i], i == 0 ? 0 : labels[i - 1]);
    }
    targets_->setCurrentIndex(targets_->findData(target_));
  }

  int chosenLabelPreset() const {
    const std::optional<gl::TransferFunction> own = labelFunction();
    if (!own) return kSurface;
    if (own == gl::TransferFunction::transparent()) return kNothing;
    return fitted_.contains(*own) ? kFirstPreset + static_cast<int>(fitted_.indexOf(*own)) : -1;
  }

  void applyToLabel(int index) {
    if (index == kSurface) return setLabelFunction(std::nullopt);
    setLabelFunction(index == kNothing ? gl::TransferFunction::transparent()
                                       : fitted_.at(index - kFirstPreset));
  }

  void addGradientEditor(RenderQueue& renderQueue) {
    const auto isOpen = [this] { return showsGradients_ || !function().regions.empty(); };
    QCheckBox* open = makeSwitch(tr("By gradient too (2D)"), "by-gradient",
                                 {isOpen, [this](bool on) {
                                    showsGradients_ = on;
                                    gl::TransferFunction plain = function();
                                    plain.regions.clear();
                                    if (!on) setFunction(plain);
                                    refresh();
                                  }});
    QWidget* switchRow = addRow({}, {open});
    watch([=, this, &renderQueue] {
      gradients_->present(function());
      if (isEditing() && isOpen()) countGradients(renderQueue);
    });
    connect(gradients_, &GradientEditor::edited, this, &VolumeForm::setFunction);
    connect(gradients_, &GradientEditor::selectionChanged, this, &VolumeForm::refresh);
    QWidget* editorRow = addRow({}, {gradients_});
    NumberSlider* opacity = addSlider(
        tr("Opacity"), "region-opacity",
        [] {
          return Scale{{0, 1}, 0.005, 0};
        },
        {[this] { return gradients_->selected().value_or(gl::TransferFunction::Region()).opacity; },
         [this](double value) { gradients_->setSelectedOpacity(value); }});
    opacity->setToolTip(tr("The selected region's opacity. At 0 it erases."));
    showOnlyIf({switchRow}, [this] { return isEditing(); });
    showOnlyIf({editorRow}, [=, this] { return isEditing() && isOpen(); });
    showOnlyIf({opacity}, [=, this] { return isEditing() && isOpen() && gradients_->selected(); });
  }

  /// Updates the 2D histogram in the background, if the voxels or the axis have changed.
  void countGradients(RenderQueue& renderQueue) {
    const std::pair wanted{scene().state().intensitiesVersion.number(), editor_->axis()};
    if (std::exchange(counted_, wanted) == wanted) return;
    std::exchange(counting_, std::make_shared<Progress>())->cancel();
    const auto histogram = std::make_shared<gl::GradientHistogram>();
    renderQueue.post(
        counting_,
        [=, state = scene().state()](gl::OffscreenRenderer& /*renderer*/) {
          *histogram = gl::gradientHistogramOf(state, wanted.second);
        },
        this,
        [=, this](const QString& failure) {
          failure.isEmpty() ? gradients_->setHistogram(*histogram) : Q_EMIT scene().failed(failure);
        });
  }

  /// Sets the mode, and switches to its default projection window unless the user has set one.
  void setMode(gl::RenderMode mode) {
    scene().changeAppearance([&](Appearance& changed) {
      if (changed.projectionWindow == gl::projectionWindowFor(changed.mode, values()))
        changed.projectionWindow = gl::projectionWindowFor(mode, values());
      changed.mode = mode;
    });
  }

  void showGallery(RenderQueue& renderQueue) {
    // Reuse an open gallery, as a second one would miss changes to the presets.
    if (auto* open = findChild<PresetGallery*>(); open != nullptr && open->isVisible())
      return bringToFront(open);
    auto* gallery = new PresetGallery(scene(), library_, renderQueue, this);
    connect(gallery, &PresetGallery::chosen, this, &VolumeForm::apply);
    connect(gallery, &PresetGallery::libraryChanged, this, &VolumeForm::listPresets);
    gallery->show();
  }

  void listPresets() {
    presets_->clear();
    labelPresets_->clear();
    labelPresets_->addItems({tr("A solid surface"), tr("Nothing")});
    fitted_.clear();
    for (const gl::Preset& preset : library_.presets()) {
      presets_->addItem(toQt(preset.title));
      labelPresets_->addItem(toQt(preset.title));
      fitted_.push_back(preset.functionFor(scene().state().grid, values()));
    }
    presets_->setCurrentIndex(chosenPreset());
    labelPresets_->setCurrentIndex(chosenLabelPreset());
  }

  int chosenPreset() const { return static_cast<int>(fitted_.indexOf(appearance().transfer)); }

  void apply(int index) {
    scene().changeAppearance([&](Appearance& changed) {
      library_.presets().at(index).applyTo(changed, scene().state().grid, values());
    });
  }

  PresetLibrary library_;
  QComboBox* targets_ = nullptr;
  QStringList targetNames_;
  Level target_ = 0;  ///< The label whose function is edited, or 0 for the scan's.
  QComboBox* presets_ = nullptr;
  QComboBox* labelPresets_ = nullptr;
  TransferEditor* editor_ = new TransferEditor;
  GradientEditor* gradients_ = new GradientEditor;
  bool showsGradients_ = false;
  std::pair<std::uint64_t, ValueRange> counted_;  ///< The voxels and the axis of the 2D histogram.
  std::shared_ptr<Progress> counting_ = std::make_shared<Progress>();
  QList<gl::TransferFunction> fitted_;  ///< Each preset's function, fitted to the scan.
};

}  // namespace

QWidget* makeVolumeForm(Scene& scene, RenderQueue& renderQueue) {
  return new VolumeForm(scene, renderQueue);
}

}  // namespace vxs::ui
