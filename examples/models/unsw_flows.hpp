#pragma once

#include <hardwire/model/preparation.hpp>

#include <cstdint>

/// UNSW-NB15's partition files, less their three text columns, `id` and `attack_cat`.
inline constexpr std::uint32_t unsw_features = 39;

/// As in "LogicNets vs. ULEEN": a 9:1 split, with two normal flows to an attack in the test set.
inline constexpr hardwire::preparation unsw_preparation{.label = "label",
                                                        .drop = "id,attack_cat",
                                                        .text = hardwire::text_columns::drop,
                                                        .cull = true,
                                                        .deduplicate = true,
                                                        .balance = hardwire::balance::oversample,
                                                        .test_share = 0.1F,
                                                        .test_ratio = "2:1"};
