#pragma once

#include <hardwire/model/preparation.hpp>

#include <cstdint>

/// The ports, counts, durations and rates of BoT-IoT's raw files. The paper adds features over a
/// sliding window of flows, which these files lack.
inline constexpr std::uint32_t bot_iot_features = 17;

/// Times, sequence numbers and addresses tell which recording a flow is from, and so its label.
inline constexpr hardwire::preparation bot_iot_preparation{
    .label = "attack",
    .drop =
        "category,subcategory,stime,ltime,seq,saddr,daddr,srcid,record,smac,dmac,soui,doui,sco,dco",
    .text = hardwire::text_columns::drop,
    .cull = true,
    .deduplicate = true,
    .balance = hardwire::balance::adasyn,
    .test_share = 0.1F,
    .test_ratio = "1:1"};
