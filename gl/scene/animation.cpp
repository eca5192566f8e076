#include "gl/scene/animation.hpp"

#include <algorithm>
#include <glm/gtc/quaternion.hpp>
#include <numeric>
#include <set>

#include "volume/core/error.hpp"

namespace vxs::gl {
namespace {

/// Interpolation by one `share`, for each type that a shot holds.
struct Blend {
  double share;
  const Grid& grid;

  double operator()(double a, double b) const { return std::lerp(a, b, share); }
  glm::dvec3 operator()(const glm::dvec3& a, const glm::dvec3& b) const {
    return glm::mix(a, b, share);
  }
  ValueRange operator()(const ValueRange& a, const ValueRange& b) const {
    return {(*this)(a.low, b.low), (*this)(a.high, b.high)};
  }
  /// Scales are blended geometrically, so that a zoom looks steady.
  double geometric(double a, double b) const { return a * std::pow(b / a, share); }
  const auto& nearer(const auto& a, const auto& b) const { return share < 0.5 ? a : b; }

  ViewAxes operator()(const ViewAxes& a, const ViewAxes& b) const {
    const auto turnOf = [](const ViewAxes& axes) {
      return glm::quat_cast(glm::dmat3(axes.right, axes.up, axes.towardsViewer()));
    };
    const glm::dmat3 axes = glm::mat3_cast(glm::normalize(glm::slerp(turnOf(a), turnOf(b), share)));
    return {axes[0], axes[1]};
  }

  Camera operator()(const Camera& a, const Camera& b) const {
    return {(*this)(a.axes, b.axes), (*this)(a.target, b.target), geometric(a.radius, b.radius),
            nearer(a, b).projection, geometric(a.tanHalfFov, b.tanHalfFov)};
  }

  SliceCamera operator()(const SliceCamera& a, const SliceCamera& b) const {
    return {a.plane, glm::mix(a.shift, b.shift, share), geometric(a.zoom, b.zoom),
            (*this)(a.axes(), b.axes())};
  }

  /// Functions with as many points slide into each other, and others cross-fade.
  TransferFunction operator()(const TransferFunction& a, const TransferFunction& b) const {
    if (a == b) return a;
    TransferFunction result{{}, geometric(a.layerMm, b.layerMm), nearer(a, b).regions};
    const auto add = [&](const TransferFunction::Point& p, const TransferFunction::Point& q) {
      result.points.push_back(
          {(*this)(p.value, q.value), (*this)(p.colour, q.colour), (*this)(p.opacity, q.opacity)});
    };
    if (a.points.size() == b.points.size()) {
      for (std::size_t i = 0; i < a.points.size(); ++i) add(a.points[i], b.points[i]);
    } else {
      std::set<double> values;
      for (const auto& point : a.points) values.insert(point.value);
      for (const auto& point : b.points) values.insert(point.value);
      for (const double value : values) add(a.at(value), b.at(value));
    }
    for (std::size_t i = 0; a.regions.size() == b.regions.size() && i < a.regions.size(); ++i) {
      const auto& [p, q] = std::tie(a.regions[i], b.regions[i]);
      result.regions[i] = {(*this)(p.values, q.values), (*this)(p.gradients, q.gradients),
                           (*this)(p.colour, q.colour), (*this)(p.opacity, q.opacity)};
    }
    return result;
  }

  /// A clip plane that only one side has moves in from outside the volume.
  Clipping operator()(const Clipping& a, const Clipping& b) const {
    Clipping result{(*this)(a.cropLow, b.cropLow), (*this)(a.cropHigh, b.cropHigh),
                    a.plane ? a.plane : b.plane, nearer(a, b).solid};
    if (!result.plane) return result;
    const glm::dvec3 way = result.plane->normal;
    const ClipPlane outside{grid.centre() + way * (0.501 * grid.extentAlong(way)), way};
    const ClipPlane from = a.plane.value_or(outside);
    const ClipPlane to = b.plane.value_or(outside);
    const glm::dquat turn = glm::slerp(glm::dquat(1, 0, 0, 0), {from.normal, to.normal}, share);
    result.plane = {(*this)(from.point, to.point), glm::normalize(turn * from.normal)};
    return result;
  }

  Cinematic operator()(const Cinematic& a, const Cinematic& b) const {
    Cinematic result = nearer(a, b);
    for (const auto number : {&Cinematic::environmentDegrees, &Cinematic::exposure,
                              &Cinematic::surfaces, &Cinematic::aperture})
      result.*number = (*this)(a.*number, b.*number);
    if (a.focus && b.focus) result.focus = (*this)(*a.focus, *b.focus);
    return result;
  }

  /// A label or an image that is hidden on one side fades.
  LabelAppearances operator()(LabelAppearances a, LabelAppearances b) const {
    for (const auto& [label, look] : a) b.try_emplace(label);
    for (auto& [label, to] : b) {
      const LabelAppearance& from = a[label];
      to = {true, (*this)(from.visible ? from.opacity : 0, to.visible ? to.opacity : 0),
            from.transfer && to.transfer ? (*this)(*from.transfer, *to.transfer)
                                         : nearer(from, to).transfer};
      to.visible = to.opacity > 0;
    }
    return b;
  }

  Appearance operator()(const Appearance& a, const Appearance& b) const {
    Appearance result = nearer(a, b);
    const auto blend = [&](auto... members) {
      ((result.*members = (*this)(a.*members, b.*members)), ...);
    };
    blend(&Appearance::transfer, &Appearance::isoValue, &Appearance::gloss, &Appearance::cinematic,
          &Appearance::clipping, &Appearance::window, &Appearance::projectionWindow,
          &Appearance::slabMm, &Appearance::labelAppearances);
    result.showsScan = a.showsScan || b.showsScan;
    result.scanOpacity = (*this)(a.showsScan ? a.scanOpacity : 0, b.showsScan ? b.scanOpacity : 0);
    for (auto& [name, look] : result.images) {
      if (!a.images.contains(name) || !b.images.contains(name)) continue;
      const auto& [from, to] = std::tie(a.images.at(name), b.images.at(name));
      look = {true, (*this)(from.window, to.window), look.colourMap,
              (*this)(from.visible ? from.opacity : 0, to.visible ? to.opacity : 0)};
    }
    return result;
  }
};

double secondsOf(const std::vector<KeyFrame>& keys) {
  return std::transform_reduce(keys.begin() + 1, keys.end(), 0.0, std::plus{},
                               [](const KeyFrame& key) { return key.seconds; });
}

Shot keyFramedAt(const std::vector<KeyFrame>& keys, double seconds, const Grid& grid) {
  for (std::size_t i = 1; i < keys.size(); ++i) {
    if (seconds <= 0) return keys[i - 1].shot;
    if (seconds < keys[i].seconds)
      return blended(keys[i - 1].shot, keys[i].shot, glm::smoothstep(0.0, keys[i].seconds, seconds),
                     grid);
    seconds -= keys[i].seconds;
  }
  return keys.back().shot;
}

}  // namespace

Shot blended(const Shot& from, const Shot& to, double share, const Grid& grid) {
  const Blend blend{share, grid};
  Shot shot{blend(from.appearance, to.appearance), blend(from.camera, to.camera)};
  for (std::size_t i = 0; i < shot.slices.size(); ++i)
    shot.slices.at(i) = blend(from.slices.at(i), to.slices.at(i));
  shot.cursor = blend(from.cursor, to.cursor);
  shot.curve = blend.nearer(from, to).curve;
  shot.curve.degrees = blend(from.curve.degrees, to.curve.degrees);
  shot.curve.place = blend(from.curve.place, to.curve.place);
  return shot;
}

int Animation::frameCount(const Views& views, const Grid& grid,
                          const std::optional<Curve>& curve) const {
  if (kind == Kind::Still) return 1;
  if (kind == Kind::KeyFrames) {
    if (views.keyFrames.size() < 2)
      throw UsageError("a movie needs two or more key frames, and there " +
                       std::string(views.keyFrames.empty() ? "are none" : "is one"));
    return static_cast<int>(
        std::clamp(secondsOf(views.keyFrames) * framesPerSecond + 1.5, 2.0, 1e9));
  }
  if (kind == Kind::Sweep && swept == ViewKind::Section) {
    if (!curve) throw UsageError("there is no curve to travel along");
    return frames > 0 ? frames
                      : static_cast<int>(std::min(curve->length() / grid.finestSpacing(), 1e9)) + 1;
  }
  return frames > 0 ? frames : views.slices.at(static_cast<std::size_t>(swept)).sliceCount(grid);
}

Shot Animation::shotAt(const Views& views, const Grid& grid, int number, int count) const {
  const double share = count > 1 ? static_cast<double>(number) / (count - 1) : 0.5;
  if (kind == Kind::KeyFrames)
    return keyFramedAt(views.keyFrames, share * secondsOf(views.keyFrames), grid);
  Shot shot = static_cast<const Shot&>(views);
  if (kind == Kind::Turntable) shot.camera = onTurntable(views.camera, number, count);
  if (kind != Kind::Sweep) return shot;
  if (swept == ViewKind::Section) {
    shot.curve.place = share;
  } else {
    const SliceCamera& slice = views.slices.at(static_cast<std::size_t>(swept));
    shot.cursor =
        slice.onSlice(grid, views.cursor, std::round(share * (slice.sliceCount(grid) - 1)));
  }
  return shot;
}

}  // namespace vxs::gl
