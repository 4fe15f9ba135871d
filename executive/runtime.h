// Everything that a program has on its devices. The front doors are thin layers over this object.
#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "executive/advice.h"
#include "executive/context.h"
#include "executive/event.h"
#include "executive/handles.h"
#include "executive/image_object.h"
#include "executive/lazy.h"
#include "executive/peers.h"
#include "executive/plugins.h"
#include "executive/pools.h"
#include "ocelot/config/configuration.h"

namespace ocelot::opengl {
class Resource;
}

namespace ocelot::executive {

// Thread-safe. Several may exist side by side.
class Runtime {
 public:
  using DeviceOpener =
      std::function<std::unique_ptr<Device>(const std::string& name, const Configuration&)>;

  explicit Runtime(Configuration configuration, DeviceOpener opener = openDevice);

  // The runtime that the front doors share, set up from configure.ocelot at the first call; a bad
  // configuration ends the process. exit() waits for its work, and does not destroy it.
  static Runtime& ofProcess();
  static bool hasProcessStarted();

  // The ordinal that the calling thread has chosen in that runtime.
  static int& currentDevice();

  const Configuration& configuration() const { return configuration_; }
  int deviceCount() const { return static_cast<int>(contexts_.size()); }
  // Opens the device, the first time. After a switch, the ordinal moved to gives what has moved.
  Context& context(int ordinal);
  // Null if the device has not been opened.
  Context* openedContext(int ordinal);

  Memory& memory() { return memory_; }
  Scheduler& scheduler() { return scheduler_; }
  Extensions& extensions() { return extensions_; }
  Pools& pools() { return pools_; }
  AdviceMap& advice() { return advice_; }
  Peers& peers() { return peers_; }
  Handles<Array>& arrays() { return arrays_; }
  ImageObjects& images() { return images_; }
  Handles<opengl::Resource>& graphics() { return graphics_; }
  Handles<Stream>& streams() { return streams_; }
  Handles<Event>& events() { return events_; }

  // Waits for all work, and then frees the memory, which must be of one of those kinds.
  void free(Address address, std::initializer_list<MemoryKind> kinds);
  // Work in flight keeps the program's modules until it is done.
  void unload(const Program& program);
  // Waits for the device, destroys all that the program has on it, and clears its sticky error.
  void reset(int ordinal);
  // Moves all that the program has on one device to another, where it has nothing. Throws an Error,
  // and changes nothing, if it cannot.
  void switchDevice(int to, int from);

 private:
  std::unique_ptr<Device> open(int ordinal);

  const Configuration configuration_;
  const DeviceOpener opener_;
  std::atomic<bool> isExiting_ = false;
  bool hasLostThreads_ = false;  // In a child that was forked after a device was opened.
  Memory memory_;
  Extensions extensions_;
  std::vector<Lazy<Context>> contexts_;
  std::mutex switchMutex_;
  std::vector<std::atomic<Context*>> guests_;  // By ordinal: the context that has moved there.
  Pools pools_;
  AdviceMap advice_{memory_};
  Peers peers_;
  Handles<Array> arrays_;
  ImageObjects images_;
  Handles<opengl::Resource> graphics_;
  Handles<Stream> streams_;
  Handles<Event> events_;
  Scheduler scheduler_;  // Last, so that its work is done before the rest is destroyed.
};

}  // namespace ocelot::executive
