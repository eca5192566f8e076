#include "volume/io/formats.hpp"

#include <fmt/format.h>

#include "app/commands/commands.hpp"

namespace vxs::app {
namespace {

std::vector<std::string_view> suffixesOf(const Format& format) {
  std::vector<std::string_view> all = format.suffixes;
  all.insert(all.end(), format.otherSuffixes.begin(), format.otherSuffixes.end());
  return all;
}

/// Replaces each link in Markdown by its words.
std::string withoutLinks(std::string_view markdown) {
  std::string plain(markdown);
  for (std::size_t end = 0; (end = plain.find("](")) != std::string::npos;) {
    plain.erase(end, plain.find(')', end) + 1 - end);
    plain.erase(plain.rfind('[', end), 1);
  }
  return plain;
}

}  // namespace

void runFormats(const Request& request, Progress& /*progress*/) {
  if (request.markdown)
    fmt::print(
        "| Format | Names end in | What Voxelsmith reads | What Voxelsmith refuses, with a message "
        "|\n| --- | --- | --- | --- |\n");
  for (const Format& format : formats()) {
    if (request.markdown) {
      fmt::print("| {} | `{}` | {} | {} |\n", format.name, fmt::join(suffixesOf(format), "`, `"),
                 format.reads, format.refuses);
      continue;
    }
    fmt::print("{} ({})\n  reads    {}\n  refuses  {}\n", format.name,
               fmt::join(suffixesOf(format), " "), withoutLinks(format.reads), format.refuses);
    for (const OutputFormat& output : format.outputs)
      fmt::print("  writes   {}  {}{}\n", output.suffix, output.title,
                 output.onlyLabels ? " (labels only)" : "");
  }
}

}  // namespace vxs::app
