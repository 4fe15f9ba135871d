#pragma once

#include "executive/observers.h"

namespace ocelot::record {

// Saves the launches that the configuration chooses. Throws an Error for a bad choice or directory.
std::shared_ptr<executive::LaunchObserver> makeRecorder(const Configuration& configuration);

}  // namespace ocelot::record
