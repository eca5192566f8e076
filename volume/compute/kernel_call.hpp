#pragma once

#include <algorithm>
#include <functional>
#include <stdexcept>
#include <string>
#include <typeindex>
#include <unordered_map>

namespace vxs {

/// A reference to a kernel of any type, so that an engine's interface names no kernel. The kernel
/// must outlive the call.
struct KernelCall {
  template <typename Kernel>
  KernelCall(const Kernel& kernel) : type(typeid(Kernel)), record(&kernel) {}

  std::type_index type;
  const void* record;
};

/// Maps each type of kernel to the function with which one engine runs it. `Launch` holds that
/// engine's volumes, items and resources.
template <typename Launch>
class KernelDispatch {
 public:
  template <typename Kernel, typename Function>
  void set(Function function) {
    functions_[typeid(Kernel)] = [function](const void* record, const Launch& launch) {
      function(*static_cast<const Kernel*>(record), launch);
    };
  }

  bool contains(std::type_index kernel) const { return functions_.contains(kernel); }

  void run(const KernelCall& kernel, const Launch& launch) const {
    const auto found = functions_.find(kernel.type);
    if (found == functions_.end())
      throw std::logic_error(std::string("the engine's kernel table lacks ") + kernel.type.name());
    found->second(kernel.record, launch);
  }

  /// Whether `other`, which may be another engine's, runs every kernel that this one runs.
  template <typename Other>
  bool isCoveredBy(const Other& other) const {
    return std::ranges::all_of(functions_,
                               [&](const auto& entry) { return other.contains(entry.first); });
  }

 private:
  std::unordered_map<std::type_index, std::function<void(const void*, const Launch&)>> functions_;
};

}  // namespace vxs
