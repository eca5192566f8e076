#pragma once

#include "ui/views/view.hpp"

#include "gl/draw/slice_renderer.hpp"

namespace vxs::ui {

class Measurements;

/// The straightened curved planar reformation along the scene's curve, or its cross-section. The
/// left button and the wheel move the cross-section along the curve, and the cursor with it.
class CurveView : public View {
  Q_OBJECT

 public:
  enum class Kind { Straightened, CrossSection };

  CurveView(Scene& scene, const Measurements& measurements, Kind kind);
  ~CurveView() override;

  std::optional<glm::dvec2> pixelOf(const glm::dvec3& /*point*/) const override { return {}; }
  /// The curve that is followed; nothing if there is none.
  std::optional<Curve> curve() const;
  /// Moves the cross-section and the cursor to `place`, from 0 to 1.
  void moveTo(double place);

 protected:
  void draw(const gl::ShownState& state, const gl::Appearance& appearance, Half half,
            const gl::Target& target) override;
  void annotate(const gl::ShownState& state, const gl::Appearance& appearance,
                gl::Annotations& annotations) const override;
  void drag(glm::dvec2 position, glm::dvec2 movement, bool withControl) override;
  void pan(glm::dvec2 /*movement*/) override {}
  void zoom(double factor) override;
  bool scroll(int notches, bool withShift) override;

 private:
  const gl::CurveCamera& camera() const { return scene().curveCamera(); }

  const Measurements& measurements_;
  Kind kind_;
  std::optional<gl::SliceRenderer> renderer_;
  gl::Canvas canvas_;
};

}  // namespace vxs::ui
