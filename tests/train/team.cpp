#include "support/catch.hpp"

#include <hardwire/circuit/error.hpp>
#include <hardwire/train/team.hpp>

#include <tbb/global_control.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <atomic>
#include <chrono>
#include <cstddef>
#include <thread>
#include <vector>

using namespace hardwire;

namespace {

/// Loops of every small size, with pauses in which the helpers leave.
bool team_keeps_its_promises() {
  train::team threads;
  std::vector<std::atomic<int>> sitting(threads.size());
  std::atomic<bool> is_sound = true;
  for (std::size_t loop = 0; loop < 600; ++loop) {
    if (loop % 200 == 199) std::this_thread::sleep_for(std::chrono::milliseconds(2));
    std::vector<int> calls(loop % 40);
    threads.each(calls.size(), [&](std::size_t i, std::size_t seat) {
      if (++sitting.at(seat) != 1) is_sound = false;
      ++calls.at(i);
      --sitting[seat];
    });
    if (calls != std::vector(calls.size(), 1)) is_sound = false;
  }
  return is_sound;
}

}  // namespace

TEST_CASE("a team takes each index once, with more threads than cores and inside another loop") {
  int const threads = GENERATE(1, 2, 7);
  tbb::global_control const allowed(tbb::global_control::max_allowed_parallelism, 7);
  tbb::task_arena(threads).execute([] {
    CHECK(team_keeps_its_promises());
    std::atomic<int> sound = 0;
    tbb::parallel_for(0, 3, [&](int) { sound += team_keeps_its_promises() ? 1 : 0; });
    CHECK(sound == 3);
  });
}

TEST_CASE("an exception in a team's loop reaches the caller, and the team goes on") {
  train::team threads;
  for (std::size_t const failing : {0U, 50U, 99U})
    CHECK_THROWS_WITH(threads.each(100,
                                   [&](std::size_t i) {
                                     if (i >= failing) throw error("stopped");
                                   }),
                      "stopped");
  std::atomic<std::size_t> sum = 0;
  threads.each(100, [&](std::size_t i) { sum += i; });
  CHECK(sum == 4950);
}
