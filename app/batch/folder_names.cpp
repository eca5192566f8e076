#include "app/batch/folder_names.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "app/batch/inputs.hpp"
#include "app/common/report.hpp"
#include "volume/core/text.hpp"
#include "volume/io/files/file_fingerprint.hpp"
#include "volume/io/formats.hpp"

namespace vxs::app::batch {
namespace {

namespace fs = std::filesystem;

/// Makes a folder name printable, not hidden, and short enough to take a suffix.
std::string tidied(std::string_view text) {
  constexpr std::size_t kMostBytes = 200;
  std::string name = printable(text.substr(0, kMostBytes));
  std::ranges::replace(name, '?', '_');
  if (name.starts_with('.')) name.front() = '_';
  return name.empty() ? "_" : name;
}

/// Lists folder names for an input, best first. The last has a hash of the path, so is unique.
std::vector<std::string> candidatesFor(const Path& source) {
  const std::string whole = source.filename();
  const std::string stem = scanStemOf(source);
  std::string ending = whole.substr(stem.size());
  std::ranges::replace(ending, '.', '_');
  std::vector<std::string> names;
  for (std::string name : {stem, stem + ending}) {
    names.push_back(tidied(name));
    for (Path above = source.parent_path(); above.has_filename(); above = above.parent_path()) {
      name.insert(0, above.filename().string() + '_');
      names.push_back(tidied(name));
    }
  }
  names.push_back(tidied(stem) + '_' + digestOf(source.string()));
  return names;
}

/// Counts, for each candidate folder name in lower case, the tasks that could use it.
std::map<std::string, int> countClaims(const std::vector<Task>& tasks) {
  std::map<std::string, int> claims;
  for (const Task& task : tasks) {
    std::set<std::string> own;
    for (const std::string& name : candidatesFor(task.record.source)) own.insert(lowerCase(name));
    for (const std::string& name : own) ++claims[name];
  }
  return claims;
}

/// Gives each task that has no folder yet the earlier record whose `key` member matches its own.
void adoptBy(Path Record::*key, std::vector<Record>& records, std::vector<Task>& tasks) {
  std::map<Path, Record*> wanting;
  for (Task& task : tasks) {
    if (task.record.folder.empty()) wanting[task.record.*key] = &task.record;
  }
  std::erase_if(records, [&](Record earlier) {
    const auto found = wanting.extract(earlier.*key);
    if (!found) return false;
    earlier.source = found.mapped()->source;
    earlier.sourceFromOut = found.mapped()->sourceFromOut;
    *found.mapped() = std::move(earlier);
    return true;
  });
}

void noticeOthers(const std::vector<Record>& others, const OutFolder& out) {
  if (others.empty()) return;
  printNotice(
      fmt::format("Results of inputs that are not in this run stay as they are, with no row in "
                  "the table: {}{}.",
                  displayName(out.path() / others.front().folder),
                  others.size() > 1 ? fmt::format(" and {} more", others.size() - 1) : ""));
}

}  // namespace

std::vector<Task> assignFolders(const std::vector<Path>& inputs, const std::vector<Path>& spared,
                                const OutFolder& out) {
  const Path home = fs::canonical(out.path());
  std::vector<Task> tasks;
  for (const Path& input : inputs) {
    const Path source = identityOf(input);
    tasks.push_back({tasks.size(), input, {source, source.lexically_relative(home), {}}});
  }
  std::set<std::string> taken{std::string(OutFolder::kTableName)};
  for (const auto* paths : {&inputs, &spared}) {
    for (const Path& path : *paths) taken.insert(lowerCase(entryHolding(path, out.path())));
  }
  std::vector<Record> others = out.records();
  std::erase_if(others, [&](const Record& record) {
    return record.outputs.empty() && taken.contains(lowerCase(record.folder));
  });
  adoptBy(&Record::source, others, tasks);
  std::error_code ignored;
  const auto isElsewhere = [&](const Record& record) {
    return !fs::exists(out.path() / record.folder, ignored);
  };
  if (out.isAnonymous()) {
    // The anonymization key also covers results that were moved away or lie under another --out, so
    // a folder number in the key is never given to another input.
    for (const Record& record : others) taken.insert(record.folder);
    std::erase_if(others, isElsewhere);
  }
  adoptBy(&Record::sourceFromOut, others, tasks);
  std::erase_if(
      others, [&](const Record& record) { return record.outputs.empty() || isElsewhere(record); });
  noticeOthers(others, out);

  for (const Task& task : tasks) taken.insert(lowerCase(task.record.folder));
  for (const Record& record : others) taken.insert(lowerCase(record.folder));
  const std::map<std::string, int> claims = countClaims(tasks);
  const auto isFree = [&](const std::string& name) {
    if (claims.at(lowerCase(name)) > 1 || taken.contains(lowerCase(name))) return false;
    const fs::file_status present = fs::symlink_status(out.path() / name, ignored);
    return !fs::exists(present) || fs::is_directory(present);
  };
  for (int number = 0; Task & task : tasks) {
    while (out.isAnonymous() && task.record.folder.empty()) {
      const std::string name = fmt::format("scan-{:04}", ++number);
      if (!taken.contains(name) && !fs::exists(fs::symlink_status(out.path() / name, ignored)))
        task.record.folder = name;
    }
    if (!task.record.folder.empty()) continue;
    const std::vector<std::string> names = candidatesFor(task.record.source);
    task.record.folder = *std::find_if(names.begin(), names.end() - 1, isFree);
  }
  return tasks;
}

}  // namespace vxs::app::batch
