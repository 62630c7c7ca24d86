#pragma once

#include <tbb/task_arena.h>

namespace tbb {

/// With no lock, which would order the threads and so hide their races.
template <class T>
class enumerable_thread_specific {
 public:
  T& local() { return values_[stand_in::slot]; }

 private:
  T values_[stand_in::most_threads]{};
};

}  // namespace tbb
