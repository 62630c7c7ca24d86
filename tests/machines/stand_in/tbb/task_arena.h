#pragma once

// The few oneTBB calls that the trainers make, on std::thread. The thread sanitizer cannot see how
// an uninstrumented oneTBB orders its tasks, and a cross-compiler has no oneTBB to link.
//
// A loop's start and end are all that orders its iterations here, which is all that oneTBB
// promises. Unlike oneTBB, nested loops stay on one thread and no work is stolen.
namespace tbb {
namespace stand_in {

inline constexpr int most_threads = 4;
inline thread_local int threads = most_threads;
inline thread_local int slot = 0;

}  // namespace stand_in

struct task_arena {
  int threads;

  auto execute(auto const& body) const {
    struct restorer {
      int before = stand_in::threads;
      ~restorer() { stand_in::threads = before; }
    } const restore;
    stand_in::threads = threads;
    return body();
  }
};

namespace this_task_arena {

inline int max_concurrency() { return stand_in::threads; }
auto isolate(auto const& body) { return body(); }

}  // namespace this_task_arena
}  // namespace tbb
