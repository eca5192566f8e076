#include "volume/model/segment_terms.hpp"

#include <fmt/format.h>

#include "volume/core/error.hpp"
#include "volume/core/text.hpp"

namespace vxs {
namespace {

/// Each category with its types, as codes of SNOMED CT and their meanings.
constexpr std::array<std::pair<std::string_view, std::string_view>, 8> kSegmentTerms{
    {{"91723000:Anatomical Structure",
      "23451007:Adrenal gland; 15825003:Aorta; 51114001:Artery; 89837001:Bladder; 59820001:Blood "
      "Vessel; 3138006:Bone; 12738006:Brain; 119238007:Brain Stem; 76752008:Breast; "
      "955009:Bronchus; 113305005:Cerebellum; 71854001:Colon; 38848004:Duodenum; "
      "32849002:Esophagus; 81745001:Eye; 71341001:Femur; 28231008:Gallbladder; 80891009:Heart; "
      "5366008:Hippocampus; 64033007:Kidney; 87878005:Left ventricle; 10200004:Liver; "
      "39607008:Lung; 59441001:Lymph Node; 91609006:Mandible; 91772007:Organ; 15776009:Pancreas; "
      "45289007:Parotid gland; 41216001:Prostate; 34402009:Rectum; 113197003:Rib; 53085002:Right "
      "ventricle; 89546000:Skull; 30315005:Small intestine; 2748008:Spinal cord; 78961009:Spleen; "
      "69695003:Stomach; 69748006:Thyroid; 38199008:Tooth; 44567001:Trachea; 35039007:Uterus; "
      "29092000:Vein; 51282000:Vertebra"},
     {"49755003:Morphologically Abnormal Structure",
      "367643001:Cyst; 79654002:Edema; 50960005:Hemorrhage; 52988006:Lesion; 4147007:Mass; "
      "6574001:Necrosis; 108369006:Neoplasm; 372087000:Neoplasm, Primary; 14799000:Neoplasm, "
      "Secondary; 27925004:Nodule; 396339007:Thrombus"},
     {"85756007:Tissue",
      "309312004:Cartilage; 55603005:Fat; 91727004:Muscle; 39937001:Skin; 85756007:Tissue; "
      "389080008:White Matter"},
     {"91720002:Body Substance", "87612001:Blood; 65216001:Cerebrospinal Fluid"},
     {"260787004:Physical object",
      "19923001:Catheter; 40388003:Implant; 65818007:Stent; 86407004:Table"},
     {"105590001:Substance", ""},
     {"246464006:Function", ""},
     {"309825002:Spatial and Relational Concept", ""}}};

std::vector<CodedConcept> termsIn(std::string_view list) {
  std::vector<CodedConcept> terms;
  for (const std::string_view term : split(list, ";")) {
    if (const auto parts = split(term, ":"); parts.size() == 2)
      terms.push_back({"SCT", std::string(parts[0]), std::string(parts[1])});
  }
  return terms;
}

}  // namespace

const std::vector<CodedConcept>& segmentCategories() {
  static const std::vector<CodedConcept> all = [] {
    std::vector<CodedConcept> terms(kSegmentTerms.size());
    std::ranges::transform(kSegmentTerms, terms.begin(),
                           [](const auto& group) { return termsIn(group.first).front(); });
    return terms;
  }();
  return all;
}

const std::vector<CodedConcept>& segmentTypes() {
  static const std::vector<CodedConcept> all = [] {
    std::vector<CodedConcept> terms;
    for (const auto& [category, types] : kSegmentTerms)
      std::ranges::move(termsIn(types), std::back_inserter(terms));
    std::ranges::sort(terms, {}, &CodedConcept::meaning);
    return terms;
  }();
  return all;
}

CodedConcept parseTerm(std::string_view text, const std::vector<CodedConcept>& known) {
  std::vector<std::string> meanings;
  for (const CodedConcept& term : known) {
    if (meanings.emplace_back(lowerCase(term.meaning)) == lowerCase(trim(text))) return term;
  }
  constexpr std::size_t kLongestScheme = 16;
  const std::vector<std::string_view> parts = split(text, ":");
  if (parts.size() < 3 || std::ranges::count(parts, "") > 0 || parts[0].size() > kLongestScheme) {
    const std::string hint = suggest(lowerCase(text), meanings);
    throw UsageError(
        fmt::format("unknown term '{}'; {}Write any other as SCHEME:CODE:Meaning.", printable(text),
                    hint.starts_with("did") ? hint + " " : "the manual lists the known ones. "));
  }
  return {std::string(parts[0]), std::string(parts[1]),
          std::string(trim(text.substr(parts[2].data() - text.data())))};
}

std::string formatTerm(const CodedConcept& term, const std::vector<CodedConcept>& known) {
  const auto found = std::ranges::find_if(known, [&](const CodedConcept& other) {
    return other.scheme == term.scheme && other.value == term.value;
  });
  return found != known.end() ? found->meaning
                              : fmt::format("{}:{}:{}", term.scheme, term.value, term.meaning);
}

void setSegmentType(SegmentCoding& coding, const CodedConcept& type) {
  const auto old = coding.concepts.find(kTypeKey);
  if (old != coding.concepts.end() && old->second.value != type.value)
    coding.concepts.erase("SegmentedPropertyTypeModifierCodeSequence");
  coding.concepts[kTypeKey] = type;
  for (const auto& [category, types] : kSegmentTerms) {
    if (std::ranges::count(termsIn(types), type) > 0)
      coding.concepts[kCategoryKey] = termsIn(category).front();
  }
}

}  // namespace vxs
