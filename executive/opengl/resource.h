// An object of OpenGL that a program has registered. It has a copy in a device's ordinary memory,
// which is filled when the object is mapped and written back when it is unmapped.
#pragma once

#include <memory>
#include <mutex>

#include "executive/transfer.h"

namespace ocelot::opengl {

class CurrentContext;

bool hasCurrentContext();

// Constructing one needs a current context. Mapping and unmapping need it to be reachable, and
// return when the copy is done. Whoever uses it holds `mutex`.
class Resource {
 public:
  enum class Access { ReadWrite, ReadOnly, WriteDiscard };

  virtual ~Resource();
  Resource(const Resource&) = delete;
  Resource& operator=(const Resource&) = delete;

  int device() const { return context_.ordinal(); }
  // Whether the thread's OpenGL context has the object: it is the one that was current at
  // registration, or shares objects with that one.
  bool isReachable() const;
  bool isMapped() const { return isMapped_; }

  void map();
  // The device's work on the copy must be done.
  void unmap();
  // Unmaps without writing back.
  void abandon() { isMapped_ = false; }

  std::mutex mutex;
  Access access = Access::ReadWrite;  // Stays the same while it is mapped.

 protected:
  explicit Resource(executive::Context& context);

  // Makes the copy anew if the object has changed its size, and fills it. Even if the contents may
  // be discarded, a new copy is filled, so that what the program does not write is not lost.
  virtual void load(CurrentContext& gl) = 0;
  // Writes nothing if the object was deleted or redefined while it was mapped.
  virtual void store(CurrentContext& gl) = 0;

  executive::Context& context() const { return context_; }
  // Waits for none of the program's streams.
  void copy(const executive::Place& to, const executive::Place& from,
            const executive::Extent& extent);

 private:
  executive::Context& context_;
  const std::shared_ptr<executive::Stream> stream_;
  const void* origin_ = nullptr;  // The OpenGL context.
  // A sync object. Unlike a name, it does not stand for another object in an unrelated context.
  void* witness_ = nullptr;
  bool isMapped_ = false;
};

}  // namespace ocelot::opengl
