#include "volume/ops/wording.hpp"

#include <fmt/format.h>

namespace vxs {
namespace {

/// The terms by parameter name, or by `step.name` where a step gives a name a meaning of its own. A
/// parameter with no phrase is either in its operation's sentence, or is never worded.
const std::map<std::string_view, Term>& glossary() {
  static const std::map<std::string_view, Term> terms{
      {"action", {"Action", ""}},
      {"amount", {"Strength", "by a factor of {}"}},
      {"angles", {"Degrees", ""}},
      {"axis", {"Axis", "along {}"}},
      {"border", {"At the edge", ", {}"}},
      {"category", {"Category", "in the category {}"}},
      {"center", {"Centre", "round {}", "the middle"}},
      {"classes", {"Classes", "into {} classes", "2 to 4, or empty for one side"}},
      {"color", {"Colour", "in the colour {}"}},
      {"column", {"Figure", ""}},
      {"conductance", {"Edge height", "up to edges of {}"}},
      {"connectivity", {"Connected by", "connected by {}"}},
      {"contrast", {"Contrast", "at a contrast of {}"}},
      {"depth", {"Depth", "at a depth of {}"}},
      {"scissors.depth", {"Depth", "in one slice"}},
      {"erase", {"Erase", ""}},
      {"expr", {"Expression", ""}},
      {"eye", {"Camera", ""}},
      {"file", {"Transform", "by {}"}},
      {"fixed", {"On the scan", ""}},
      {"from", {"Labels", ""}},
      {"crop.from", {"First corner", "from {}"}},
      {"vesselness.from", {"Thinnest", ""}},
      {"in", {"Image", "in {}"}},
      {"interpolation", {"Interpolation", "by {} interpolation"}},
      {"iterations", {"Iterations", "for {} iterations"}},
      {"keep", {"Largest only", "to the largest {}", "all"}},
      {"label", {"Label", "to {}"}},
      {"labels", {"Also move", "with {}", "only its own labels"}},
      {"length", {"Length", "of length {}"}},
      {"levels", {"Detail", "at {} levels"}},
      {"like", {"Like image", "like {}"}},
      {"lock", {"Locked", ""}},
      {"margin", {"Margin", "with a margin of {}"}},
      {"max", {"Highest", "up to {}"}},
      {"metric", {"Similarity", "by {}"}},
      {"min", {"Lowest", "from {}"}},
      {"min-size", {"Fewest voxels", "of at least {} voxels"}},
      {"model", {"Classifier", "with the classifier {}", "learn a new one"}},
      {"moving", {"On the image", ""}},
      {"name", {"Name", "as {}"}},
      {"normal", {"Plane normal", ""}},
      {"of", {"Fraction of", "as a fraction of {}", "the whole volume"}},
      {"bone.of", {"Region", "in the region {}", "the whole volume"}},
      {"op", {"Operation", "by {}"}},
      {"out", {"New image", "into {}", "replace the image"}},
      {"outline", {"Outline", ""}},
      {"outside", {"Outside", "with {} outside"}},
      {"overwrite", {"Other labels", ", {}"}},
      {"patch", {"Patch radius", "with patches of {}"}},
      {"points", {"Path", ""}},
      {"radius", {"Radius", "with a radius of {}"}},
      {"skeleton.radius", {"Image of radii", "with its radii in {}"}},
      {"range", {"Edge height", "up to edges of {}"}},
      {"reset", {"Reset", ""}},
      {"resolution", {"Finest voxels", "at {}"}},
      {"rotate", {"Degrees", "by {} degrees"}},
      {"scale", {"Context", "with a context of {}"}},
      {"scales", {"Scales", "at {} scales"}},
      {"search", {"Search radius", "within {}"}},
      {"seed", {"Start", ""}},
      {"seeds", {"Strokes", "of {}", "all unlocked labels"}},
      {"shape", {"Shape", ""}},
      {"side", {"Side", "{} the threshold"}},
      {"sigma", {"Blur width", ""}},
      {"size", {"Size", "of size {}"}},
      {"smoothing", {"Smoothing", "with smoothing {}"}},
      {"smoothness", {"Smoothness", "with a smoothness of {}"}},
      {"spacing", {"Voxel size", "to {}"}},
      {"strength", {"Strength", "at a strength of {}"}},
      {"to", {"Last corner", "to {}"}},
      {"vesselness.to", {"Thickest", ""}},
      {"translate", {"Millimetres", "by {} mm"}},
      {"type", {"Type", "of the type {}"}},
      {"uncertainty", {"Uncertainty", "and map the uncertainty"}},
      {"where", {"Condition", "where {}", "such as sphericity > 0.8"}},
      {"width", {"Widest ring", ""}},
      {"with", {"More images", "with {}", "none"}},
      {"within", {"Only inside", "inside {}", "anywhere"}},
      {"zero", {"No signal at", "from a zero of {}"}}};
  return terms;
}

std::string wordsFor(const Length& length) {
  const bool isOneVoxel = length == Length{1, LengthUnit::Voxels};
  return fmt::format("{:g} {}", length.amount, isOneVoxel ? "voxel" : titleOf(length.unit));
}

std::string wordsForLabels(const LabelList& numbers, const LabelStyles& styles) {
  std::vector<std::string> names;
  for (const Level number : numbers) {
    const auto label = labelNumbered(number, styles);
    names.push_back(label ? nameOf(*label, styles) : fmt::format("Label {}", number));
  }
  return fmt::format("{}", fmt::join(names, ", "));
}

std::string wordsFor(const Parameter& parameter, const Argument& argument,
                     const LabelStyles& styles) {
  if (const auto* label = std::get_if<Level>(&argument)) return wordsForLabels({*label}, styles);
  if (const auto* labels = std::get_if<LabelList>(&argument))
    return wordsForLabels(*labels, styles);
  if (const auto* query = std::get_if<LabelQuery>(&argument))
    return query->text == "all" ? "all labels" : query->text;
  if (const auto* length = std::get_if<Length>(&argument)) return wordsFor(*length);
  if (const auto* point = std::get_if<glm::dvec3>(&argument))
    return fmt::format("({:.5g}, {:.5g}, {:.5g})", point->x, point->y, point->z);
  if (const auto* file = std::get_if<ClassifierFile>(&argument))
    return std::filesystem::path(file->name).filename();
  if (const auto* file = std::get_if<TransformFile>(&argument))
    return std::filesystem::path(file->name).filename();
  if (const auto* lengths = std::get_if<Lengths>(&argument)) {
    std::vector<std::string> sides;
    for (const Length& side : *lengths) sides.push_back(wordsFor(side));
    return fmt::format("{}", fmt::join(sides, " \u00D7 "));
  }
  if (std::holds_alternative<std::monostate>(argument)) return "\u2026";
  const auto* text = std::get_if<std::string>(&argument);
  if (text == nullptr) return formatArgument(argument);
  return parameter.type == ParameterType::Choice ? titleOfChoice(parameter, *text) : *text;
}

/// Whether a sentence gives an argument that it has no place for. Sharing voxels takes nothing from
/// another label, and so needs no mention.
bool isWorthSaying(const Step& step, const Parameter& parameter) {
  const Argument& argument = step.argument(parameter.name);
  if (parameter.name == "overwrite" && argument == Argument(std::string("share"))) return false;
  if (parameter.name == "spacing") return !step.find<std::string>("like");
  return argument != parameter.defaultValue;
}

}  // namespace

Term termFor(const Operation& operation, const Parameter& parameter) {
  const auto own = glossary().find(operation.name + "." + parameter.name);
  return own != glossary().end() ? own->second : glossary().at(parameter.name);
}

std::string titleOfChoice(const Parameter& parameter, const std::string& choice) {
  static const std::map<std::string_view, const char*> titles{
      {"overwrite=yes", "take their voxels"},
      {"overwrite=no", "avoid other labels"},
      {"overwrite=share", "share voxels"},
      {"connectivity=6", "faces"},
      {"connectivity=26", "faces, edges or corners"},
      {"metric=mi", "mutual information"},
      {"metric=ncc", "correlation"},
      {"metric=mse", "mean squared error"},
      {"border=keep", "stay"},
      {"border=drop", "drop those at any face"},
      {"border=drop-sides", "drop those at the sides"}};
  if (const auto found = titles.find(parameter.name + "=" + choice); found != titles.end())
    return found->second;
  std::string title = choice;
  std::ranges::replace(title, '-', ' ');
  return title;
}

std::string_view titleOf(LengthUnit unit) {
  if (unit == LengthUnit::Micrometres) return "\u00B5m";
  return unit == LengthUnit::Voxels ? "voxels" : nameOf(unit);
}

std::string sentenceFor(const Step& step, const LabelStyles& styles, std::string_view start,
                        const std::vector<std::string_view>& told) {
  const std::string_view opening = start.empty() ? step.operation().sentence : start;
  std::string sentence;
  std::vector<std::string_view> said = told;
  for (std::string_view rest = opening; !rest.empty();) {
    const std::size_t open = rest.find('{');
    sentence += rest.substr(0, open);
    if (open == std::string_view::npos) break;
    const std::string_view name =
        said.emplace_back(rest.substr(open + 1, rest.find('}') - open - 1));
    sentence += wordsFor(step.parameter(name), step.argument(name), styles);
    rest.remove_prefix(open + name.size() + 2);
  }
  for (const Parameter& parameter : step.operation().parameters) {
    const std::string_view phrase = termFor(step.operation(), parameter).phrase;
    if (phrase.empty() || std::ranges::count(said, parameter.name) > 0 ||
        !isWorthSaying(step, parameter))
      continue;
    if (!phrase.starts_with(',')) sentence += ' ';
    sentence += fmt::format(fmt::runtime(phrase),
                            wordsFor(parameter, step.argument(parameter.name), styles));
  }
  return sentence;
}

}  // namespace vxs
