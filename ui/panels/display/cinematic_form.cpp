#include "ui/panels/display/forms.hpp"

#include "ui/dialogs/prompts.hpp"
#include "ui/panels/display/appearance_form.hpp"

#include "gl/scene/environment.hpp"
#include "ui/widgets/number_slider.hpp"
#include "ui/widgets/rows.hpp"
#include "ui/widgets/text.hpp"

namespace vxs::ui {
namespace {

using gl::Cinematic;

/// The settings of the path tracer. It is shown only in the cinematic mode.
class CinematicForm : public AppearanceForm {
 public:
  explicit CinematicForm(Scene& shared) : AppearanceForm(shared, tr("Cinematic")) {
    // The entries follow the order of `gl::kStudioNames`.
    QComboBox* light = addChoice(
        {}, "environment", {tr("Studio"), tr("Daylight"), tr("Rim"), tr("Overcast"), tr("Uniform")},
        {[this] {
           const auto* found = std::ranges::find(gl::kStudioNames, settings().environment.string());
           return found != gl::kStudioNames.end()
                      ? static_cast<int>(found - gl::kStudioNames.begin())
                      : -1;
         },
         [this](int index) { setEnvironment(gl::kStudioNames.at(index)); }});
    addRow(tr("Light"),
           {light, makeButton("open-panorama", tr("File\u2026"),
                              tr("Light the scan with an .hdr or .exr panorama"), [this] {
                                askForFile(this, tr("Open a panorama"),
                                           [this](const Path& path) { setEnvironment(path); });
                              })});
    addNumber(tr("Turn"), "environment-turn", &Cinematic::environmentDegrees,
              {{-180, 180}, 1, -360, tr("\u00B0")}, 360);
    addNumber(tr("Exposure"), "exposure", &Cinematic::exposure,
              {{-3, 3}, 0.1, -Cinematic::kMostStops}, Cinematic::kMostStops);
    addNumber(tr("Surfaces"), "surfaces", &Cinematic::surfaces, {{0, 1}, 0.05, 0}, 1)
        ->setToolTip(
            tr("At 0, light scatters inside the tissue as in wax. At 1, boundaries are solid."));
    addNumber(tr("Aperture"), "aperture", &Cinematic::aperture, {{0, 0.5}, 0.01, 0}, 1)
        ->setToolTip(tr("Depth of field: a wider lens blurs what is out of focus."));
    QWidget* focus =
        addRow({}, {makeButton("focus", tr("Focus on the crosshair"),
                               tr("A click in the 3D view moves the crosshair there"), [this] {
                                 change([this](Cinematic& own) { own.focus = scene().cursor(); });
                               })});
    showOnlyIf({focus}, [this] { return settings().aperture > 0; });
    hide();
    watch([=, this] {
      setVisible(appearance().mode == gl::RenderMode::Cinematic);
      light->setPlaceholderText(toQt(displayName(settings().environment.filename())));
    });
  }

 private:
  const Cinematic& settings() const { return appearance().cinematic; }

  void change(const std::function<void(Cinematic&)>& how) {
    scene().changeAppearance([&](gl::Appearance& changed) { how(changed.cinematic); });
  }

  NumberSlider* addNumber(const QString& label, const QString& name, double Cinematic::*number,
                          const Scale& scale, double most) {
    return addSlider(label, name, [scale] { return scale; },
                     {[=, this] { return settings().*number; },
                      [=, this](double value) {
                        change([=](Cinematic& own) { own.*number = std::min(value, most); });
                      }});
  }

  /// Keeps the present light if the new one cannot be read.
  void setEnvironment(const Path& environment) {
    try {
      gl::findEnvironment(environment);
      change([&](Cinematic& own) { own.environment = environment; });
    } catch (const Error& error) {
      Q_EMIT scene().failed(toQt(error.what()));
    }
  }
};

}  // namespace

QWidget* makeCinematicForm(Scene& scene) { return new CinematicForm(scene); }

}  // namespace vxs::ui
