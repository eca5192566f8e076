#include "volume/io/nrrd/nrrd_axes.hpp"

#include <fmt/format.h>

namespace vxs {
namespace {

/// What the fields with an entry for each axis say of one.
struct AxisFields {
  std::string kind;
  std::optional<glm::dvec4> direction;  ///< Its fourth component is time.
  std::optional<double> spacing;
  std::string unit;
};

/// The entries of a field: words, texts in double quotes, or vectors in parentheses.
std::vector<std::string> entriesOf(const TextHeader& fields, const std::string& name) {
  const std::string text = fields.word(name);
  std::vector<std::string> entries;
  for (std::size_t at = 0; (at = text.find_first_not_of(" \t", at)) != std::string::npos; ++at) {
    const bool isEnclosed = text[at] == '"' || text[at] == '(';
    const char* ends = !isEnclosed ? " \t" : (text[at++] == '"' ? "\"" : ")");
    const std::size_t end = std::min(text.find_first_of(ends, at), text.size());
    entries.push_back(text.substr(at, end - at));
    at = end;
  }
  return entries;
}

std::vector<std::string> entriesOf(const TextHeader& fields, const std::string& name,
                                   std::size_t count) {
  std::vector<std::string> entries = entriesOf(fields, name);
  if (fields.has(name) && entries.size() != count) fields.reject(name);
  entries.resize(count);
  return entries;
}

std::optional<glm::dvec4> vectorIn(const std::string& entry, const TextHeader& fields,
                                   const std::string& name) {
  if (entry.empty() || entry == "none" || entry.starts_with("nan")) return std::nullopt;
  const std::int64_t stated = fields.integer("spacedimension");
  const std::int64_t count = stated > 0 ? stated
                                        : (fields.word("space").ends_with("time") ||
                                                   isAmong(fields.word("space"), "rast,last,lpst")
                                               ? 4
                                               : 3);
  auto numbers = parseNumbers(entry, ", \t");
  if (!numbers || std::ssize(*numbers) != count || count > 4) fields.reject(name);
  numbers->resize(4);
  return glm::dvec4((*numbers)[0], (*numbers)[1], (*numbers)[2], (*numbers)[3]);
}

std::vector<AxisFields> axisFieldsOf(const TextHeader& fields, std::size_t rank) {
  const auto kinds = entriesOf(fields, "kinds", rank);
  const auto directions = entriesOf(fields, "spacedirections", rank);
  const auto spacings = entriesOf(fields, "spacings", rank);
  const auto units = entriesOf(fields, "units", rank);
  std::vector<AxisFields> all;
  for (std::size_t i = 0; i < rank; ++i) {
    if (kinds[i].ends_with("color"))
      throw FileError(fields.path(), "it holds colours, not a greyscale volume");
    all.push_back({kinds[i], vectorIn(directions[i], fields, "spacedirections"),
                   parseDecimal(spacings[i]), units[i]});
    if (!all.back().spacing && !spacings[i].empty() && spacings[i] != "nan")
      fields.reject("spacings");
  }
  return all;
}

/// `hasSpace` says that the file gives directions, so that an axis without one is not spatial.
bool maySpanSpace(const AxisFields& axis, bool hasSpace) {
  if (hasSpace) return axis.direction && glm::dvec3(*axis.direction) != glm::dvec3(0);
  return axis.kind.empty() || isAmong(axis.kind, "domain,space,none,???");
}

double millimetresPer(const std::string& unit, const TextHeader& fields, const std::string& name) {
  const auto found = unit.empty() ? 1 : millimetresIn(unit);
  if (!found) fields.reject(name);
  return *found;
}

void readSpacings(const TextHeader& fields, const std::vector<AxisFields>& space, Grid& grid) {
  grid.spacingKnown = space.size() == 3;
  for (int i = 0; const AxisFields& axis : space) {
    grid.spacingKnown = grid.spacingKnown && axis.spacing;
    grid.spacing[i++] =
        axis.spacing ? std::abs(*axis.spacing) * millimetresPer(axis.unit, fields, "units") : 1;
  }
  if (space.size() == 2) grid.spacing.z = grid.spacing.x;
  if (grid.finestSpacing() <= 0) fields.reject("spacings");
}

void readDirections(const TextHeader& fields, const std::vector<AxisFields>& space,
                    VolumeHeader& header) {
  const auto isIn = [name = fields.word("space")](const char* letters, const char* words) {
    return name.starts_with(letters) || name.starts_with(words);
  };
  const bool ras = isIn("ras", "right-anterior-superior");
  const bool las = isIn("las", "left-anterior-superior");
  glm::dvec3 toLps(ras ? -1 : 1, ras || las ? -1 : 1, 1);
  std::vector<std::string> units = entriesOf(fields, "spaceunits");
  units.resize(3);
  for (int i = 0; i < 3; ++i) toLps[i] *= millimetresPer(units[i], fields, "spaceunits");
  const auto inLps = [&](const std::optional<glm::dvec4>& vector) {
    return glm::dvec3(vector.value_or(glm::dvec4(0))) * toLps;
  };
  const glm::dvec3 origin =
      inLps(vectorIn(entriesOf(fields, "spaceorigin", 1).front(), fields, "spaceorigin"));
  if (space.size() == 2) {
    placeFlatInPatient(header, inLps(space[0].direction), inLps(space[1].direction), origin);
  } else {
    placeInPatient(
        header, {inLps(space[0].direction), inLps(space[1].direction), inLps(space[2].direction)},
        origin);
  }
  header.grid.oriented = ras || las || isIn("lps", "left-posterior-superior");
}

/// 3D Slicer's sequences list the times. Other files give an interval.
std::vector<double> secondsAlong(const TextHeader& fields, std::size_t index,
                                 const AxisFields& axis, std::int64_t length) {
  const std::vector<std::string> spaceUnits = entriesOf(fields, "spaceunits");
  const auto unit = secondsIn(axis.direction && spaceUnits.size() > 3 ? spaceUnits[3] : axis.unit);
  if (!unit) return {};
  std::vector<double> times;
  if (const auto listed = fields.pairs().find(fmt::format("axis {} index values", index));
      listed != fields.pairs().end()) {
    times = parseNumbers(listed->second, " ").value_or(times);
  } else if (const double interval = axis.direction ? axis.direction->w : axis.spacing.value_or(0);
             interval > 0) {
    for (std::int64_t i = 0; i < length; ++i) times.push_back(interval * static_cast<double>(i));
  }
  for (double& time : times) time *= *unit;
  return times;
}

}  // namespace

NrrdAxes readNrrdAxes(const TextHeader& fields, VolumeHeader& header) {
  constexpr std::int64_t kMostAxes = 16;
  const std::int64_t rank = parseInteger(fields.text("dimension")).value_or(0);
  if (rank < 2 || rank > kMostAxes) fields.reject("dimension");
  const std::vector<std::int64_t> lengths = fields.lengths("sizes", rank);
  const std::vector<AxisFields> all = axisFieldsOf(fields, rank);
  const bool hasSpace = fields.has("spacedirections");
  // In a file of four axes that names no kinds, the one without a spacing is not spatial.
  const bool goesBySpacing = rank > 3 && std::ranges::count_if(all, [](const AxisFields& axis) {
                                           return axis.spacing.has_value();
                                         }) == 3;

  NrrdAxes found;
  std::vector<AxisFields> space;
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (space.size() < 3 && maySpanSpace(all[i], hasSpace) &&
        (hasSpace || !goesBySpacing || all[i].spacing)) {
      found.axes.push_back({static_cast<AxisRole>(space.size()), lengths[i]});
      space.push_back(all[i]);
    } else {
      const bool isList =
          all[i].kind.empty() || isAmong(all[i].kind, "list,time,domain,space,none,???");
      found.axes.push_back({isList ? AxisRole::Time : AxisRole::Channel, lengths[i]});
    }
  }
  if (space.size() < 2) fields.reject(fields.oneOf({"spacedirections", "kinds"}));
  header.grid.size = checkedSize(found.axes, fields.path());
  hasSpace ? readDirections(fields, space, header) : readSpacings(fields, space, header.grid);
  if (std::ranges::count(found.axes, AxisRole::Time, &ArrayAxis::role) == 1) {
    const std::size_t time =
        std::ranges::find(found.axes, AxisRole::Time, &ArrayAxis::role) - found.axes.begin();
    found.seconds = secondsAlong(fields, time, all[time], lengths[time]);
  }
  return found;
}

}  // namespace vxs
