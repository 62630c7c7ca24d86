#pragma once

#include <hardwire/model/preparation.hpp>

#include <cstdint>

inline constexpr std::uint32_t higgs_features = 28;

/// For a sample of the set, whose test part must be large enough to tell models a point apart.
inline constexpr hardwire::preparation higgs_preparation{
    .label = "label", .deduplicate = true, .test_share = 0.2F};
