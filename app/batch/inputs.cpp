#include "app/batch/inputs.hpp"

#include <fmt/core.h>

#include <fstream>
#include <iostream>
#include <set>

#include "app/common/report.hpp"
#include "volume/core/text.hpp"

namespace vxs::app::batch {
namespace {

namespace fs = std::filesystem;

Path withoutEndingSlash(const Path& path) {
  return path.has_filename() ? path : path.parent_path();
}

/// Returns an absolute path with links resolved, as far as the path exists and is accessible.
Path resolved(const Path& path) {
  std::error_code error;
  const Path target = fs::weakly_canonical(fs::absolute(path), error);
  return withoutEndingSlash(error ? fs::absolute(path).lexically_normal() : target);
}

/// Reads a list of inputs, which unlike a recipe may come from a pipe or standard input.
std::string readList(const Path& list) {
  if (list == "-") return {std::istreambuf_iterator<char>(std::cin), {}};
  if (std::error_code ignored; !fs::is_fifo(list, ignored)) return readTextFile(list);
  std::ifstream pipe(list);
  return {std::istreambuf_iterator<char>(pipe), {}};
}

std::vector<Case> casesInList(std::string_view text, const Request& request) {
  const Path& list = request.batch.list;
  text = requireUtf8(text, displayName(list), "a list of inputs");
  if (auto cohort = hasSuffix(list, ".csv") || hasSuffix(list, ".tsv") ? parseCohort(text, request)
                                                                       : std::nullopt)
    return *cohort;
  std::vector<Case> paths;
  for (std::string_view line : split(text, "\r\n")) {
    line = withoutByteOrderMark(line);  // each concatenated list may bring its own mark
    if (line.empty() || line.starts_with('#')) continue;
    const bool quoted = line.size() > 2 && line.starts_with('"') && line.ends_with('"');
    paths.push_back({quoted ? line.substr(1, line.size() - 2) : line});
  }
  return paths;
}

[[noreturn]] void refuseMixing(const OutFolder& out, const Path& input) {
  throw UsageError(
      fmt::format("--out {}: the results would be read as part of the input {}; choose a folder "
                  "outside it",
                  displayName(out.path()), displayName(input)));
}

void requireSameFiles(const Case& repeat, const Companions& first) {
  if (repeat.companions == first) return;
  throw UsageError(
      fmt::format("{} is given twice with different files, and a batch has one folder for each "
                  "scan; run those rows as separate batches",
                  displayName(repeat.scan)));
}

/// Throws if the batch could replace one of the images or label files that it reads.
void requireKept(const std::vector<Path>& paths, const OutFolder& out,
                 const std::function<bool(const Path&)>& isResult) {
  for (const Path& path : paths) {
    if (isResult(path))
      throw UsageError(fmt::format(
          "{}: this batch reads it, and may replace it; choose another --out", displayName(path)));
    if (!entryHolding(out.path(), path).empty()) refuseMixing(out, path);
  }
}

void requireOutside(const Path& input, const OutFolder& out) {
  if (!entryHolding(identityOf(input).parent_path() / "input", out.path()).empty()) {
    throw UsageError(
        fmt::format("--out {}: it holds the input {}, so it cannot be anonymous; choose a folder "
                    "outside the inputs",
                    displayName(out.path()), displayName(input)));
  }
}

}  // namespace

Path identityOf(const Path& input) {
  if (input.empty()) return {};
  const Path whole = withoutEndingSlash(fs::absolute(input));
  return isPlainName(whole.filename().string()) ? resolved(whole.parent_path()) / whole.filename()
                                                : resolved(whole);
}

std::string entryHolding(const Path& path, const Path& folder) {
  if (path.empty()) return {};
  const Path way = resolved(path).lexically_relative(resolved(folder));
  return !way.empty() && isPlainName(way.begin()->string()) ? way.begin()->string() : "";
}

Path keyFolderOf(const Request& request) {
  if (!request.outputs.anonymize) return {};
  const Path out = resolved(request.batch.folder);
  const Path& key = request.batch.keyFolder;
  if (key.empty()) return Path(out) += "-key";
  if (resolved(key) == out || !entryHolding(key, out).empty()) {
    throw UsageError(fmt::format("--key {}: the key names the inputs, so it must lie outside --out",
                                 displayName(key)));
  }
  return key;
}

std::vector<Case> givenInputs(const Request& request) {
  const BatchOptions& options = request.batch;
  std::vector<Case> inputs;
  for (const Path& input : options.inputs) {
    if (input.empty()) throw UsageError("one of the inputs has an empty name");
    inputs.push_back({input});
  }
  if (!options.list.empty())
    std::ranges::move(casesInList(readList(options.list), request), std::back_inserter(inputs));
  return inputs;
}

std::vector<Path> companionPaths(const Request& request, const std::vector<Case>& cases) {
  std::vector<Path> paths = request.inputOptions.labels;
  for (const ImageInput& image : request.images) {
    if (!image.path.empty()) paths.push_back(image.path);
    paths.insert(paths.end(), image.options.labels.begin(), image.options.labels.end());
  }
  for (const Case& one : cases) {
    for (const auto& [name, path] : one.companions) paths.push_back(path);
  }
  return paths;
}

std::vector<Case> filterInputs(const std::vector<Case>& given, const Request& request,
                               const OutFolder& out) {
  std::set<std::string> results{std::string(OutFolder::kTableName)};
  for (const Record& record : out.records()) {
    if (!record.outputs.empty()) results.insert(record.folder);
  }
  const auto isResult = [&](const Path& path) {
    if (resolved(path) != resolved(out.path()))
      return results.contains(entryHolding(path, out.path()));
    if (std::error_code absent; !out.wasUsed() && !fs::is_empty(path, absent) && !absent)
      refuseMixing(out, path);
    return true;
  };
  requireKept(companionPaths(request, given), out, isResult);

  const Path recipe = identityOf(request.recipe);
  const Path list = identityOf(request.batch.list);
  std::map<Path, Companions> seen;
  std::vector<Case> inputs;
  for (const Case& one : given) {
    const Path& input = one.scan;
    if (!entryHolding(out.path(), input).empty()) refuseMixing(out, input);
    const auto skip = [&](std::string_view reason) {
      report({JobEvent::Kind::Skipped, std::string(reason), input});
    };
    if (const Path identity = identityOf(input); identity == recipe) {
      skip("it is the recipe");
    } else if (identity == list) {
      skip("it is the list of inputs");
    } else if (isResult(input) ||
               (out.isAnonymous() && resolved(input) == resolved(out.keyFolder()))) {
      skip("it holds this batch's own results");
    } else if (!seen.emplace(identity, one.companions).second) {
      requireSameFiles(one, seen.at(identity));
      skip("it is given more than once, and has one row");
    } else {
      if (out.isAnonymous()) requireOutside(input, out);
      inputs.push_back(one);
    }
  }
  if (inputs.empty())
    throw UsageError("no inputs: name scans after the recipe, or list them with --inputs FILE");
  return inputs;
}

}  // namespace vxs::app::batch
