// The module voxelsmith-mpi.so, and the only file that knows MPI. A failed call ends the whole job,
// which is MPI's default.
//
// Tasks are dispatched by messages. A counter in a one-sided (RMA) window would need no thread on
// rank 0, but Debian's Open MPI has no such windows over plain TCP.

#include <mpi.h>

#include <chrono>
#include <optional>
#include <thread>

#include "app/batch/ranks.hpp"

namespace vxs::app::batch {
namespace {

constexpr int kLeader = 0;
constexpr int kTag = 0;

struct Message {
  int sender = 0;
  std::string text;
};

void send(const std::string& text, int receiver) {
  MPI_Send(text.data(), static_cast<int>(text.size()), MPI_BYTE, receiver, kTag, MPI_COMM_WORLD);
}

/// Polls for a message until `stop`, as a blocking receive would spin on a core that scans need.
std::optional<Message> receive(int sender, const std::stop_token& stop = {}) {
  constexpr std::chrono::milliseconds kNap{1};
  for (; !stop.stop_requested(); std::this_thread::sleep_for(kNap)) {
    int arrived = 0;
    MPI_Status status;
    MPI_Iprobe(sender, kTag, MPI_COMM_WORLD, &arrived, &status);
    if (arrived == 0) continue;
    int length = 0;
    MPI_Get_count(&status, MPI_BYTE, &length);
    Message message{status.MPI_SOURCE, std::string(length, '\0')};
    MPI_Recv(message.text.data(), length, MPI_BYTE, message.sender, kTag, MPI_COMM_WORLD,
             MPI_STATUS_IGNORE);
    return message;
  }
  return std::nullopt;
}

class MpiRanks final : public Ranks {
 public:
  MpiRanks() {
    MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
    MPI_Comm_size(MPI_COMM_WORLD, &size_);
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, rank_, MPI_INFO_NULL, &machine_);
    MPI_Comm_rank(machine_, &localRank_);
    MPI_Comm_size(machine_, &localSize_);
  }

  int rank() const override { return rank_; }
  int size() const override { return size_; }
  int localRank() const override { return localRank_; }

  std::vector<std::string> gatherOnMachine(const std::string& own) override {
    const int length = static_cast<int>(own.size());
    std::string all(own.size() * localSize_, '\0');
    MPI_Allgather(own.data(), length, MPI_BYTE, all.data(), length, MPI_BYTE, machine_);
    std::vector<std::string> texts(localSize_);
    for (std::size_t i = 0; i < texts.size(); ++i) texts[i] = all.substr(i * own.size(), length);
    return texts;
  }

  std::string ask(const std::string& question) override {
    send(question, kLeader);
    return receive(kLeader).value().text;
  }

  void serve(const Answerer& answer, const std::stop_token& stop) override {
    for (int asking = size_ - 1; asking > 0;) {
      const std::optional<Message> question = receive(MPI_ANY_SOURCE, stop);
      if (!question) return;
      const std::string text = answer(question->text);
      send(text, question->sender);
      if (text.empty()) --asking;
    }
  }

  void finish() override {
    MPI_Comm_free(&machine_);
    MPI_Finalize();
  }

 private:
  MPI_Comm machine_ = MPI_COMM_NULL;
  int rank_ = 0;
  int size_ = 0;
  int localRank_ = 0;
  int localSize_ = 0;
};

}  // namespace
}  // namespace vxs::app::batch

vxs::app::batch::Ranks* voxelsmithStartMpi() {
  int support = MPI_THREAD_SINGLE;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &support);
  return support >= MPI_THREAD_SERIALIZED ? new vxs::app::batch::MpiRanks : nullptr;
}
