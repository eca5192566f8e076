#include "ui/panels/display/forms.hpp"

#include <QCheckBox>
#include <glm/geometric.hpp>
#include <glm/trigonometric.hpp>

#include "gl/scene/presets.hpp"
#include "ui/panels/display/appearance_form.hpp"
#include "ui/viewmodel/directions.hpp"
#include "ui/viewmodel/lengths.hpp"
#include "ui/widgets/number_slider.hpp"
#include "ui/widgets/rows.hpp"

namespace vxs::ui {
namespace {

using gl::Appearance;

struct CtWindow {
  const char* name;
  double width;
  double level;
};

constexpr std::array<CtWindow, 5> kCtWindows{{{"Brain", 80, 40},
                                              {"Soft tissue", 400, 40},
                                              {"Liver", 150, 90},
                                              {"Lung", 1500, -600},
                                              {"Bone", 2500, 480}}};

/// The size of the length unit that the forms display, in the views' coordinates.
double unitOf(const Scene& scene) { return sizeOfUnit(scene.snapshot().scan->wholeGrid()); }

// In the forms below, the entries of a combo box follow the order of the bound enumeration.

class SliceForm : public AppearanceForm {
 public:
  explicit SliceForm(Scene& shared) : AppearanceForm(shared, tr("Slices")) {
    const auto window = member<ValueRange>(&Appearance::window);
    windows_ = addChoice(tr("Window"), "window", {},
                         {[this] { return chosenWindow(); },
                          [=, this](int index) { window.set(choices_.at(index)); }});
    connect(&shared, &Scene::valuesChanged, this, [this] { offerWindows(); });
    addWindow("", window);
    addRow(tr("Colours"),
           {addChoice({}, "colour-map", colourMapTitles(), member<int>(&Appearance::colourMap)),
            makeSwitch(tr("Invert"), "invert", member<bool>(&Appearance::inverted))});
    addSlider(
        tr("Slab"), "slab",
        [this] {
          const Grid& grid = scene().state().grid;
          const double unit = unitOf(scene());
          const ValueRange usual{0, glm::length(grid.extent()) / unit / 4};
          return Scale{usual, roundStep(usual, grid.finestSpacing() / unit / 2), 0,
                       grid.lengthUnit()};
        },
        {[this] { return appearance().slabMm / unitOf(scene()); },
         [this](double slab) { member<double>(&Appearance::slabMm).set(slab * unitOf(scene())); }});
    showOnlyIf({addChoice(tr("Shows"), "slab-mode", {tr("Maximum"), tr("Minimum"), tr("Average")},
                          member<int>(&Appearance::slabMode))},
               [this] { return appearance().slabMm > 0; });
    QWidget* align =
        addRow(tr("Align to"),
               {makeButton("align-patient", tr("Patient"), [this] { scene().alignSlices(false); }),
                makeButton("align-volume", tr("Volume"), [this] { scene().alignSlices(true); })});
    connect(&scene(), &Scene::viewsReset, this, [this] {
      findChild<QPushButton*>("align-patient")
          ->setText(scene().state().grid.oriented ? tr("Patient") : tr("World"));
    });
    align->setToolTip(tr("For oblique slices, drag in one of them with Ctrl held."));
    addRow({},
           {makeSwitch(tr("Voxels as blocks"), "nearest", member<bool>(&Appearance::nearest)),
            makeSwitch(tr("Show labels"), "show-labels", member<bool>(&Appearance::showLabels))});
  }

 private:
  int chosenWindow() const { return static_cast<int>(choices_.indexOf(appearance().window)); }

  void offerWindows() {
    windows_->clear();
    choices_.clear();
    const auto offer = [&](const QString& name, const ValueRange& window) {
      windows_->addItem(name);
      choices_.push_back(window);
    };
    const ScanInfo& info = values().info;
    if (info.window) offer(tr("As in the file"), *info.window);
    offer(tr("Automatic"), gl::automaticWindow(values()));
    if (gl::isInHounsfieldUnits(values())) {
      for (const auto& [name, width, level] : kCtWindows)
        offer(tr(name), ValueRange::about(level, width));
    }
    windows_->setCurrentIndex(chosenWindow());
  }

  QComboBox* windows_;
  QList<ValueRange> choices_;
};

class ClippingForm : public AppearanceForm {
 public:
  explicit ClippingForm(Scene& shared) : AppearanceForm(shared, tr("Clipping in 3D")) {
    addRow({}, {makeSwitch(tr("Crop with handles"), "cut-handles",
                           {[this] { return scene().showsClipHandles(); },
                            [this](bool on) { scene().showClipHandles(on); }}),
                makeButton("reset-cuts", tr("Reset clipping"), [this] {
                  change([](gl::Clipping& all) { all = {}; });
                  scene().frameVisible();
                })});
    addRow(tr("Clip"),
           {addChoice({}, "clip",
                      {tr("Nothing"), tr("Facing me"), tr("At the axial slice"),
                       tr("At the coronal slice"), tr("At the sagittal slice")},
                      {[this] {
                         return clipping().plane
                                    ? (clipping().plane->normal == chosenNormal_ ? choice_ : -1)
                                    : 0;
                       },
                       [this](int choice) { clip(choice); }}),
            makeButton("flip-clip", tr("Flip"), [this] {
              chosenNormal_ = -chosenNormal_;
              change([](gl::Clipping& all) {
                if (all.plane) all.plane->normal = -all.plane->normal;
              });
            })});
    connect(&scene(), &Scene::viewsReset, this, [this] {
      for (int plane = 0; plane < 3; ++plane) {
        const QString title = planeTitle(static_cast<gl::Plane>(plane), grid());
        findChild<QComboBox*>("clip")->setItemText(
            plane + 2, tr("At the %1 slice").arg(grid().oriented ? title.toLower() : title));
      }
    });
    NumberSlider* depth =
        addSlider(tr("Position"), "clip-position",
                  [this] {
                    const double unit = unitOf(scene());
                    const double reach = std::ceil(glm::length(grid().extent()) / unit / 2);
                    return Scale{{-reach, reach},
                                 roundStep({-reach, reach}, grid().finestSpacing() / unit / 2),
                                 -HUGE_VAL,
                                 grid().lengthUnit()};
                  },
                  {[this] { return position() / unitOf(scene()); },
                   [this](double shown) {
                     const double mm = shown * unitOf(scene());
                     change([&](gl::Clipping& all) {
                       if (all.plane) all.plane->point += all.plane->normal * (mm - position());
                     });
                   }});
    showOnlyIf({depth}, [this] { return clipping().plane.has_value(); });
    QWidget* solid = addRow(
        {},
        {makeSwitch(tr("Show the whole cut face"), "solid-cut",
                    {[this] { return clipping().solid; },
                     [this](bool on) { change([=](gl::Clipping& all) { all.solid = on; }); }})});
    showOnlyIf({solid}, [this] { return clipping().isActive(); });
  }

 private:
  const gl::Clipping& clipping() const { return appearance().clipping; }
  const Grid& grid() const { return scene().state().grid; }

  /// The signed distance of the clip plane from the volume's centre.
  double position() const {
    const auto& plane = clipping().plane;
    return plane ? glm::dot(plane->point - grid().centre(), plane->normal) : 0;
  }

  void change(const std::function<void(gl::Clipping&)>& how) {
    scene().changeAppearance([&](Appearance& changed) { how(changed.clipping); });
  }

  /// Places the clip plane at the cursor, oriented to remove the side that the camera is on.
  void clip(int choice) {
    constexpr int kFirstSlice = 2;
    if (choice == 0) return change([](gl::Clipping& all) { all.plane.reset(); });
    const glm::dvec3 toViewer = scene().camera().axes.towardsViewer();
    const glm::dvec3 normal = choice < kFirstSlice
                                  ? toViewer
                                  : scene()
                                        .sliceCamera(static_cast<gl::Plane>(choice - kFirstSlice))
                                        .axes()
                                        .towardsViewer();
    choice_ = choice;
    chosenNormal_ = glm::dot(normal, toViewer) < 0 ? -normal : normal;
    change([this](gl::Clipping& all) { all.plane = {scene().cursor(), chosenNormal_}; });
  }

  int choice_ = 0;
  glm::dvec3 chosenNormal_{0};
};

class LightingForm : public AppearanceForm {
 public:
  explicit LightingForm(Scene& shared) : AppearanceForm(shared, tr("Light and camera")) {
    addChoice(tr("Labels"), "label-placement",
              {tr("Through the scan"), tr("Inside the scan"), tr("Alone")},
              member<int>(&Appearance::labelPlacement));
    addSlider(
        tr("Gloss"), "gloss",
        [] {
          return Scale{{0, 1}, 0.05, 0};
        },
        {[this] { return appearance().gloss; },
         [this](double gloss) { member<double>(&Appearance::gloss).set(std::min(gloss, 1.0)); }});
    addChoice(tr("Background"), "background", {tr("Studio"), tr("Black"), tr("White")},
              member<int>(&Appearance::background));
    addChoice(tr("Camera"), "projection", {tr("Perspective"), tr("Parallel")},
              {[this] { return static_cast<int>(scene().camera().projection); },
               [this](int choice) {
                 gl::Camera camera = scene().camera();
                 camera.projection = static_cast<gl::Projection>(choice);
                 scene().setCamera(camera);
               }});
    constexpr ValueRange kDegrees{5, 140};
    NumberSlider* angle = addSlider(
        tr("Angle"), "view-angle",
        [=] {
          return Scale{kDegrees, 1, kDegrees.low, tr("\u00B0")};
        },
        {[this] { return std::round(2 * glm::degrees(std::atan(scene().camera().tanHalfFov))); },
         [=, this](double degrees) {
           gl::Camera camera = scene().camera();
           camera.tanHalfFov = std::tan(glm::radians(std::min(degrees, kDegrees.high)) / 2);
           scene().setCamera(camera);
         }});
    angle->setToolTip(
        tr("A wide angle suits the inside of the volume. Shift and the wheel fly into it."));
    showOnlyIf({angle},
               [this] { return scene().camera().projection == gl::Projection::Perspective; });
    addRow({}, {makeSwitch(tr("Shadows"), "shadows", member<bool>(&Appearance::shadows)),
                makeSwitch(tr("Refine at rest"), "refine",
                           {[this] { return scene().refines(); },
                            [this](bool on) { scene().setRefining(on); }})});
    addRow({}, {makeSwitch(tr("Annotations"), "annotations",
                           {[this] { return scene().isAnnotated(); },
                            [this](bool on) { scene().setAnnotated(on); }})});
  }
};

}  // namespace

QWidget* makeSliceForm(Scene& scene) { return new SliceForm(scene); }
QWidget* makeClippingForm(Scene& scene) { return new ClippingForm(scene); }
QWidget* makeLightingForm(Scene& scene) { return new LightingForm(scene); }

}  // namespace vxs::ui
