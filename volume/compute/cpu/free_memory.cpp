#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <optional>

#include <thread>
#include "volume/compute/cpu/cpu_engine.hpp"

namespace vxs::cpu {
namespace {

namespace fs = std::filesystem;

/// Reads the number that follows the word `key` in `file`, or its first number if `key` is empty.
std::optional<std::size_t> numberIn(const fs::path& file, std::string_view key = {}) {
  std::ifstream stream(file);
  for (std::string word; !key.empty() && stream >> word && word != key;) {
  }
  std::size_t number = 0;
  return stream >> number ? std::optional(number) : std::nullopt;
}

struct GroupFiles {
  std::string_view controller;  ///< Marks this cgroup version's line in /proc/self/cgroup.
  const char* root;
  const char* limit;
  const char* used;
  std::array<const char*, 2> cached;
};

constexpr std::array kVersions{
    GroupFiles{
        "::", "sys/fs/cgroup", "memory.max", "memory.current", {"inactive_file", "active_file"}},
    GroupFiles{":memory:",
               "sys/fs/cgroup/memory",
               "memory.limit_in_bytes",
               "memory.usage_in_bytes",
               {"total_inactive_file", "total_active_file"}}};

/// The bytes left under one cgroup's memory limit. Its reclaimable file cache counts as free.
std::size_t leftIn(const fs::path& group, const GroupFiles& files) {
  const std::size_t limit = numberIn(group / files.limit).value_or(SIZE_MAX);
  if (limit == SIZE_MAX) return limit;
  std::size_t used = numberIn(group / files.used).value_or(0);
  for (const char* key : files.cached)
    used -= std::min(used, numberIn(group / "memory.stat", key).value_or(0));
  return limit - std::min(limit, used);
}

/// The bytes left under a `ulimit`. `key` names the current usage in /proc/self/status.
std::size_t leftUnder(int resource, const fs::path& root, std::string_view key) {
  rlimit limit{};
  if (getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return SIZE_MAX;
  // Each thread that starts later reserves a stack, which counts against the limit even if unused.
  constexpr std::size_t kStackBytes = 8 << 20;
  constexpr std::size_t kThreadsForFiles = 6;
  const std::size_t used = 1024 * numberIn(root / "proc/self/status", key).value_or(0) +
                           kStackBytes * (std::thread::hardware_concurrency() + kThreadsForFiles);
  return limit.rlim_cur - std::min<std::size_t>(limit.rlim_cur, used);
}

}  // namespace

std::size_t availableMemory(const fs::path& root) {
  const auto kibibytes = numberIn(root / "proc/meminfo", "MemAvailable:");
  std::size_t least =
      kibibytes ? *kibibytes * 1024 : sysconf(_SC_AVPHYS_PAGES) * sysconf(_SC_PAGESIZE);
  least = std::min(
      {least, leftUnder(RLIMIT_AS, root, "VmSize:"), leftUnder(RLIMIT_DATA, root, "VmData:")});

  std::ifstream groups(root / "proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    for (const GroupFiles& files : kVersions) {
      const std::size_t at = line.find(files.controller);
      if (at == std::string::npos) continue;
      fs::path group = root / files.root;
      least = std::min(least, leftIn(group, files));
      for (const fs::path& name :
           fs::path(line.substr(at + files.controller.size())).relative_path())
        least = std::min(least, leftIn(group /= name, files));
    }
  }
  return least;
}

}  // namespace vxs::cpu
