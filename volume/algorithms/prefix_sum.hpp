#pragma once

#include <numeric>
#include "volume/compute/execution_context.hpp"
#include "volume/compute/kernels/connected_components.hpp"

namespace vxs {

/// Runs the two passes of `PrefixSumChunks`. Between them, the caller can read the total and
/// allocate.
template <typename Terms>
class PrefixSum {
 public:
  PrefixSum(const ExecutionContext& context, const Terms& terms, std::int64_t length)
      : context_(context),
        length_(length),
        chunkLength_(kGrain * ((length - 1) / (kGrain * kernels::kMaxChunks) + 1)),
        totals_(context.engine, (length + chunkLength_ - 1) / chunkLength_) {
    pass(terms, false);
  }

  std::int64_t total() const {
    const std::vector<kernels::Node> totals = totals_.read();
    return std::accumulate(totals.begin(), totals.end(), std::int64_t{0});
  }
  void distributeTo(const Terms& terms) const { pass(terms, true); }

 private:
  static constexpr std::int64_t kGrain = 1024;

  void pass(const Terms& terms, bool second) const {
    context_.run(
        kernels::PrefixSumChunks<Terms>{terms, length_, chunkLength_, totals_.address(), second},
        {1, static_cast<int>(totals_.count()), 1}, 10 * static_cast<double>(chunkLength_));
  }

  ExecutionContext context_;
  std::int64_t length_;
  std::int64_t chunkLength_;
  Scratch<kernels::Node> totals_;
};

/// Replaces each of `counts` with the sum of those before it, and returns the sum of all.
inline std::int64_t sumInPlace(const ExecutionContext& context,
                               const Scratch<std::uint32_t>& counts) {
  const kernels::CountTerms terms{counts.address()};
  const PrefixSum sums(context, terms, counts.count());
  sums.distributeTo(terms);
  return sums.total();
}

}  // namespace vxs
