#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>

namespace vxs {

/// Intermediate results that an operation keeps between its runs, such as a classifier's features.
/// Each operation has one entry, and must give the same result without it.
class StepCache {
 public:
  /// `limit` is in bytes of the engine's memory.
  explicit StepCache(std::size_t limit) : limit_(limit) {}

  /// Returns the entry of `operation`, which starts afresh unless it has this `key`. The key must
  /// name all that the entry depends on. Returns null if the entry's `bytes` do not fit.
  template <typename Value>
  std::shared_ptr<Value> entry(const std::string& operation, const std::string& key,
                               std::size_t bytes) {
    if (const auto found = entries_.find(operation);
        found != entries_.end() && found->second.key == key)
      return std::static_pointer_cast<Value>(found->second.value);
    entries_.erase(operation);
    if (bytesHeld() + bytes > limit_) return nullptr;
    auto value = std::make_shared<Value>();
    entries_[operation] = {key, bytes, value};
    return value;
  }

  std::size_t bytesHeld() const {
    std::size_t bytes = 0;
    for (const auto& [operation, own] : entries_) bytes += own.bytes;
    return bytes;
  }
  void keepOnly(const std::function<bool(const std::string& operation)>& isWanted) {
    std::erase_if(entries_, [&](const auto& own) { return !isWanted(own.first); });
  }
  void clear() { entries_.clear(); }

 private:
  struct Entry {
    std::string key;
    std::size_t bytes = 0;
    std::shared_ptr<void> value;
  };

  std::size_t limit_;
  std::map<std::string, Entry> entries_;
};

}  // namespace vxs
