#pragma once

#include <hardwire/circuit/error.hpp>

#include <fmt/core.h>
#include <CLI/CLI.hpp>

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <optional>
#include <utility>

// Which of how many processes this is, by what launchers put in the environment.
namespace hardwire::tools::searching {

struct process_place {
  std::size_t rank = 0;
  std::size_t ranks = 1;
};

inline std::optional<std::size_t> number_in(char const* variable) {
  char const* const text = std::getenv(variable);
  if (text == nullptr || *text == '\0') return {};
  std::uint32_t value = 0;
  if (!CLI::detail::lexical_cast(text, value))
    throw error(fmt::format("the environment variable {} must be a whole number", variable));
  return value;
}

inline process_place place_in_launch() {
  // Open MPI, MPICH and its kin, then srun, whose variables an mpirun inside Slurm inherits.
  // SLURM_NTASKS will not do: a batch script has it too, where the program runs but once.
  for (auto const& [rank_name, size_name] :
       {std::pair{"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
        std::pair{"PMI_RANK", "PMI_SIZE"}, std::pair{"SLURM_PROCID", "SLURM_STEP_NUM_TASKS"}}) {
    auto const rank = number_in(rank_name);
    auto const size = number_in(size_name);
    if (!rank || !size) continue;
    if (*rank >= *size) throw error(fmt::format("{} must be below {}", rank_name, size_name));
    return {*rank, *size};
  }
  return {};
}

inline process_place place_in_array() {
  auto const index = number_in("SLURM_ARRAY_TASK_ID");
  if (!index) return {};
  std::size_t const count = number_in("SLURM_ARRAY_TASK_COUNT").value_or(0);
  if (count == 1) return {};
  std::size_t const first = number_in("SLURM_ARRAY_TASK_MIN").value_or(0);
  std::size_t const last = number_in("SLURM_ARRAY_TASK_MAX").value_or(0);
  if (count > 1 && first <= *index && *index <= last) {
    std::size_t const span = last - first;
    // An evenly spaced list, such as 1,3,5, may come without its step.
    std::size_t const listed = span % (count - 1) == 0 ? span / (count - 1) : 0;
    for (std::size_t const step : {number_in("SLURM_ARRAY_TASK_STEP").value_or(0), listed})
      if (step > 0 && span / step + 1 == count && (*index - first) % step == 0)
        return {(*index - first) / step, count};
  }
  throw error(
      "cannot tell this task's place in the Slurm array; give sbatch evenly spaced indices, as in "
      "--array=1-8 or --array=0-14:2, or give this program --rank and --ranks");
}

/// Each task of an array may launch several processes, the same number in all.
inline process_place place_from_environment() {
  process_place const task = place_in_array();
  process_place const process = place_in_launch();
  return {task.rank * process.ranks + process.rank, task.ranks * process.ranks};
}

}  // namespace hardwire::tools::searching
