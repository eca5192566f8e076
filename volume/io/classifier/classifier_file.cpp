#include "volume/io/classifier/classifier_file.hpp"

#include <dcmtk/ofstd/ofstd.h>

#include <cfloat>
#include <set>

#include "volume/io/files/json.hpp"
#include "volume/io/files/limits.hpp"

namespace vxs {
namespace {

constexpr const char* kClassifierFormat = "voxelsmith-classifier";
constexpr int kClassifierVersion = 1;

/// A leaf is its class, and any other node is `[feature, threshold, first child]`.
SortedJson jsonOfTree(const DecisionTree& tree) {
  SortedJson nodes = SortedJson::array();
  for (const auto& [threshold, feature, next] : tree)
    nodes.push_back(feature == TreeNode::kLeaf ? SortedJson(next)
                                               : SortedJson{feature, threshold, next});
  return nodes;
}

DecisionTree treeFrom(const SortedJson& nodes, const Classifier& classifier) {
  requirePossible(nodes.is_array() && !nodes.empty(), "tree");
  DecisionTree tree;
  for (const SortedJson& node : nodes) {
    TreeNode& own = tree.emplace_back();
    if (!node.is_array()) {
      node.get_to(own.next);
      requirePossible(own.next < classifier.classes.size(), "class in a leaf");
      continue;
    }
    const auto threshold = node.at(1).get<double>();
    requirePossible(node.size() == 3 && std::abs(threshold) <= FLT_MAX, "node");
    own = {static_cast<float>(threshold), node[0].get<std::uint16_t>(),
           node[2].get<std::uint16_t>()};
    requirePossible(own.feature < Classifier::kFeaturesPerImage * classifier.units.size(),
                    "feature in a node");
    requirePossible(own.next >= tree.size() && own.next + 1U < nodes.size(), "child of a node");
  }
  return tree;
}

void requireCount(const SortedJson& list, int least, int most, const char* what) {
  if (!list.is_array() || std::ssize(list) < least || std::ssize(list) > most)
    throw std::invalid_argument(
        fmt::format("there must be a list of {} to {} {}", least, most, what));
}

Classifier classifierFrom(const SortedJson& json) {
  Classifier classifier;
  json.at("scale").get_to(classifier.scale);
  const auto unit = json.at("scaleUnit").get<std::string>();
  classifier.isInMillimetres = unit == "mm";
  requirePossible(classifier.scale > 0 && (unit == "mm" || unit == "vox"), "scale");
  requireCount(json.at("imageUnits"), 1, Classifier::kMaxImages, "imageUnits");
  for (const SortedJson& own : json["imageUnits"])
    classifier.units.push_back(printable(own.get<std::string>()));
  requireCount(json.at("classes"), 2, Classifier::kMaxClasses, "classes");
  for (std::set<LabelNumber> taken{0}; const SortedJson& record : json["classes"]) {
    Classifier::Class& own = classifier.classes.emplace_back();
    record.at("label").get_to(own.number);
    requirePossible(taken.insert(own.number).second, "or repeated label");
    readIfPresent(record, "name", own.name);
    own.name = printable(own.name);
    readIfPresent(record, "color", own.colour);
  }
  requireCount(json.at("trees"), 1, Classifier::kMaxTrees, "trees");
  for (const SortedJson& tree : json["trees"])
    classifier.trees.push_back(treeFrom(tree, classifier));
  return classifier;
}

Classifier parseClassifierText(std::string_view text, const Path& name) {
  const auto damaged = [&](const std::exception& error) {
    // The JSON library starts its messages with an identifier in brackets.
    const std::string_view cause = error.what();
    return FileError(
        name,
        fmt::format("this is no valid classifier: {:.200}",
                    printable(cause.starts_with('[') ? cause.substr(cause.find(' ') + 1) : cause)));
  };
  try {
    const auto json = SortedJson::parse(limits::depthLimitedJson(text));
    if (!json.contains("format") || json["format"] != kClassifierFormat)
      throw FileError(name, "this is no classifier; --classifier FILE writes one");
    if (const int version = json.at("version").get<int>(); version != kClassifierVersion)
      throw FileError(
          name, fmt::format("this classifier has version {}, and this Voxelsmith reads version {}",
                            version, kClassifierVersion));
    return classifierFrom(json);
  } catch (const SortedJson::exception& error) {
    throw damaged(error);
  } catch (const std::invalid_argument& error) {
    throw damaged(error);
  }
}

}  // namespace

std::string toJsonText(const Classifier& classifier) {
  SortedJson json{{"format", kClassifierFormat},
                  {"version", kClassifierVersion},
                  {"scale", classifier.scale},
                  {"scaleUnit", classifier.isInMillimetres ? "mm" : "vox"},
                  {"imageUnits", classifier.units}};
  for (const auto& [number, name, colour] : classifier.classes)
    json["classes"].push_back({{"label", number}, {"name", name}, {"color", colour}});
  for (const DecisionTree& tree : classifier.trees) json["trees"].push_back(jsonOfTree(tree));
  return toText(json) + "\n";
}

Classifier readClassifier(const Path& file) {
  return parseClassifierText(readTextFile(file), file);
}

std::string base64Of(const Classifier& classifier) {
  const std::string text = toJsonText(classifier);
  OFString encoded;
  OFStandard::encodeBase64(reinterpret_cast<const unsigned char*>(text.data()), text.size(),
                           encoded);
  return {encoded.c_str(), encoded.size()};
}

Classifier classifierFromBase64(std::string_view text, const Path& name) {
  unsigned char* bytes = nullptr;
  const std::size_t size = OFStandard::decodeBase64(OFString(text.data(), text.size()), bytes);
  const std::unique_ptr<unsigned char[]> owned(bytes);  // NOLINT(*-avoid-c-arrays): made by `new[]`
  return parseClassifierText({reinterpret_cast<const char*>(bytes), size}, name);
}

}  // namespace vxs
