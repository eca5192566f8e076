#pragma once

#include <functional>
#include <memory>
#include <stop_token>
#include <string>
#include <vector>

namespace vxs::app::batch {

/// The MPI processes (ranks) that share a batch, led by rank 0. It is not thread-safe.
///
/// This class itself is one process that runs alone. The module in mpi/ overrides it and links
/// nothing else of ours, so only the standard library and inline functions may appear here.
class Ranks {
 public:
  using Answerer = std::function<std::string(const std::string& question)>;

  Ranks() = default;
  Ranks(const Ranks&) = delete;
  Ranks& operator=(const Ranks&) = delete;
  virtual ~Ranks() = default;

  virtual int rank() const { return 0; }
  virtual int size() const { return 1; }
  /// Returns this rank's index, from 0, among the ranks on the same machine.
  virtual int localRank() const { return 0; }

  /// An all-gather among this machine's ranks. Every rank must call it, with equally long texts.
  virtual std::vector<std::string> gatherOnMachine(const std::string& own) { return {own}; }
  /// Sends a request to rank 0 and returns the reply. After an empty reply, do not ask again.
  virtual std::string ask(const std::string& /*question*/) { return {}; }
  /// Runs on rank 0, and answers requests until every other rank has had an empty reply.
  virtual void serve(const Answerer& /*answer*/, const std::stop_token& /*stop*/) {}
  /// Finalises MPI, collectively. If a rank exits without calling it, the launcher ends the rest.
  virtual void finish() {}
};

/// Connects to the ranks that mpirun or srun started, or runs alone without loading MPI. Throws an
/// `Error` if several ranks were started and cannot reach each other.
std::unique_ptr<Ranks> joinRanks();

}  // namespace vxs::app::batch

/// The MPI module's entry point. The caller owns the result, which is null if MPI lacks threads.
extern "C" vxs::app::batch::Ranks* voxelsmithStartMpi();
