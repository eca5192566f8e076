#include "ui/panels/display/forms.hpp"

#include "ui/panels/display/appearance_form.hpp"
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
               tr("Surface")},
              {member<int>(&Appearance::mode).get,
               [this](int mode) { setMode(static_cast<gl::RenderMode>(mode)); }});
    presets_ = addChoice({}, "preset", {},
                         {[this] { return chosenPreset(); }, [this](int index) { apply(index); }});
    QPushButton* gallery = makeButton("gallery", tr("Gallery\u2026"),
                                      [this, &renderQueue] { showGallery(renderQueue); });
    QWidget* presetRow = addRow(tr("Preset"), {presets_, gallery});
    connect(&shared, &Scene::valuesChanged, this, [this] { listPresets(); });

    auto* editor = new TransferEditor;
    watch([=, this] { editor->present(appearance().transfer, values()); });
    connect(editor, &TransferEditor::edited, this,
            member<gl::TransferFunction>(&Appearance::transfer).set);
    QWidget* editorRow = addRow({}, {editor});
    const auto [width, level] =
        addWindow("transfer-", {[this] { return appearance().transfer.range(); },
                                [this](const ValueRange& range) {
                                  scene().changeAppearance([&](Appearance& changed) {
                                    changed.transfer = changed.transfer.stretchedTo(range);
                                  });
                                }});
    NumberSlider* iso = addSlider(
        tr("Value"), "iso-value", [this] { return valueScale(); },
        member<double>(&Appearance::isoValue));
    const auto [projectionWidth, projectionLevel] =
        addWindow("projection-", member<ValueRange>(&Appearance::projectionWindow));

    showOnlyIf({presetRow}, [this] { return !gl::isProjection(appearance().mode); });
    showOnlyIf({editorRow, width, level},
               [this] { return appearance().mode == gl::RenderMode::Composite; });
    showOnlyIf({iso}, [this] { return appearance().mode == gl::RenderMode::Iso; });
    showOnlyIf({projectionWidth, projectionLevel},
               [this] { return gl::isProjection(appearance().mode); });
  }

 private:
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
    fitted_.clear();
    for (const gl::Preset& preset : library_.presets()) {
      presets_->addItem(toQt(preset.title));
      Appearance trial;
      preset.applyTo(trial, scene().state().grid, values());
      fitted_.push_back(trial.transfer);
    }
    presets_->setCurrentIndex(chosenPreset());
  }

  int chosenPreset() const { return static_cast<int>(fitted_.indexOf(appearance().transfer)); }

  void apply(int index) {
    scene().changeAppearance([&](Appearance& changed) {
      library_.presets().at(index).applyTo(changed, scene().state().grid, values());
    });
  }

  PresetLibrary library_;
  QComboBox* presets_;
  QList<gl::TransferFunction> fitted_;  ///< Each preset's function, fitted to the scan.
};

}  // namespace

QWidget* makeVolumeForm(Scene& scene, RenderQueue& renderQueue) {
  return new VolumeForm(scene, renderQueue);
}

}  // namespace vxs::ui
