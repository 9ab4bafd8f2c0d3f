#include "predict/simulator/step_timeline.hpp"

#include <algorithm>
#include <array>
#include <deque>

#include "core/errors.hpp"

namespace gradex::predict {
namespace {

constexpr double not_yet = -1;

struct StageClock {
  struct Queue {
    std::deque<int> waiting;
    double free_at = 0;
  };

  explicit StageClock(const workload::Program& own)
      : program{&own}, started(own.messages.size()), finished(own.messages.size(), not_yet) {}

  Queue& queue(workload::Stream stream) { return queues[static_cast<std::size_t>(stream)]; }
  bool has_waiting(workload::Stream stream) { return !queue(stream).waiting.empty(); }
  double ready_at(workload::Stream stream) {
    return std::max(queue(stream).free_at, started[queue(stream).waiting.front()]);
  }
  const workload::StepMessage& first(workload::Stream stream) {
    return program->messages[queue(stream).waiting.front()];
  }

  void finish_first(workload::Stream stream, double time) {
    finished[queue(stream).waiting.front()] = queue(stream).free_at = time;
    queue(stream).waiting.pop_front();
  }

  /// Runs until the stage must wait for a neighbour, and returns whether it made progress.
  bool advance(double compute_factor, const MessageTime& time_of) {
    const std::size_t before = next;
    for (; next < program->instructions.size(); ++next) {
      const workload::Instruction& instruction = program->instructions[next];
      now += compute_factor * instruction.time.count();
      if (instruction.kind == workload::Instruction::Kind::start) {
        const workload::StepMessage& message = program->messages[instruction.message];
        started[instruction.message] = now;
        queue(message.stream).waiting.push_back(instruction.message);
        if (!workload::is_pipeline(message.stream))
          finish_first(message.stream, ready_at(message.stream) + time_of(message));
      } else if (instruction.kind == workload::Instruction::Kind::wait) {
        if (finished[instruction.message] == not_yet) break;
        now = std::max(now, finished[instruction.message]);
      }
    }
    return next > before;
  }

  const workload::Program* program;
  std::vector<double> started;
  std::vector<double> finished;
  std::array<Queue, workload::stream_count> queues;
  std::size_t next = 0;
  double now = 0;
};

void transfer_between(StageClock& sender, workload::Stream out, StageClock& receiver,
                      workload::Stream in, const MessageTime& time_of) {
  while (sender.has_waiting(out) && receiver.has_waiting(in)) {
    const double end =
        std::max(sender.ready_at(out), receiver.ready_at(in)) + time_of(sender.first(out));
    sender.finish_first(out, end);
    receiver.finish_first(in, end);
  }
}

}  // namespace

double step_time(const std::vector<workload::Program>& stages, double compute_factor,
                 const MessageTime& time_of) {
  std::vector<StageClock> clocks(stages.begin(), stages.end());
  for (bool moved = true; moved;) {
    moved = false;
    for (StageClock& clock : clocks) moved = clock.advance(compute_factor, time_of) || moved;
    for (std::size_t i = 1; i < clocks.size(); ++i) {
      transfer_between(clocks[i - 1], workload::Stream::to_next, clocks[i],
                       workload::Stream::from_previous, time_of);
      transfer_between(clocks[i], workload::Stream::to_previous, clocks[i - 1],
                       workload::Stream::from_next, time_of);
    }
  }
  double end = 0;
  for (const StageClock& clock : clocks) {
    if (clock.next < clock.program->instructions.size())
      fail<Error>("the pipeline stages deadlock");
    end = std::max(end, clock.now);
  }
  return end;
}

}  // namespace gradex::predict
