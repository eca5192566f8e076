#include "volume/model/labels.hpp"

#include <algorithm>

namespace vxs {

Colour colourFromUnitRgb(double red, double green, double blue) {
  const auto byte = [](double share) {
    return static_cast<std::uint8_t>(std::lround(255 * std::clamp(share, 0.0, 1.0)));
  };
  return {byte(red), byte(green), byte(blue)};
}

LabelNumber numberOf(Level label, const LabelStyles& styles) {
  const auto style = styles.find(label);
  return style != styles.end() ? style->second.number.value_or(label) : label;
}

std::optional<Level> labelNumbered(LabelNumber number, const LabelStyles& styles) {
  if (number <= kMaxLevel && numberOf(static_cast<Level>(number), styles) == number)
    return static_cast<Level>(number);
  for (const auto& [label, style] : styles) {
    if (style.number == number) return label;
  }
  return std::nullopt;
}

LabelList lockedLabels(const LabelStyles& styles) {
  LabelList locked;
  for (const auto& [label, style] : styles) {
    if (style.locked) locked.push_back(label);
  }
  return locked;
}

std::string nameOf(Level label, const LabelStyles& styles) {
  const auto style = styles.find(label);
  const bool named = style != styles.end() && !style->second.name.empty();
  return named ? style->second.name : "Label " + std::to_string(numberOf(label, styles));
}

Colour colourOf(Level label, const LabelStyles& styles) {
  if (const auto style = styles.find(label); style != styles.end()) {
    if (const auto& colour = style->second.colour) return *colour;
  }
  // The first colours are muted, so that the image shows through, and differ in lightness too.
  constexpr std::array<Colour, 10> kFirst{{{92, 158, 214},
                                           {226, 132, 108},
                                           {126, 186, 122},
                                           {228, 196, 106},
                                           {164, 132, 202},
                                           {98, 192, 188},
                                           {220, 146, 184},
                                           {172, 130, 92},
                                           {176, 184, 98},
                                           {132, 142, 176}}};
  if (const LabelNumber number = numberOf(label, styles); number >= 1 && number <= kFirst.size())
    return kFirst.at(number - 1);
  // Further hues advance by the golden angle, so that consecutive labels differ clearly.
  const double hue = 0.52 + 0.381966 * (numberOf(label, styles) - 1.0);
  const auto component = [&](double turn) {
    const double pure = std::abs(std::fmod(hue + turn + 1, 1.0) * 6 - 3) - 1;
    return 0.84 * std::lerp(1.0, std::clamp(pure, 0.0, 1.0), 0.52);
  };
  return colourFromUnitRgb(component(0), component(2.0 / 3), component(1.0 / 3));
}

}  // namespace vxs
