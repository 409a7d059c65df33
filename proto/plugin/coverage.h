// What scripts/coverage.awk needs to know of the protos.

#ifndef GPUWIRE_PROTO_PLUGIN_COVERAGE_H_
#define GPUWIRE_PROTO_PLUGIN_COVERAGE_H_

#include "proto/plugin/model.h"

namespace gpuwire::plugin {

// coverage_facts.txt
Files GenerateCoverageFacts(const Api& api);

}  // namespace gpuwire::plugin

#endif  // GPUWIRE_PROTO_PLUGIN_COVERAGE_H_
