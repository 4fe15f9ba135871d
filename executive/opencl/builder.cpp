#include "executive/opencl/builder.h"

#include <fmt/format.h>

#include "translator/il/opencl.h"

namespace ocelot::opencl {
namespace {

std::string optionsFor(const Abilities& device) {
  std::string options =
      fmt::format("-w {} -DMULTIPROCESSORS={}u", device.language, device.computeUnits);
  if (device.isCpu) options += fmt::format(" -DVECTOR_LANES={}", device.vectorLanes);
  if (device.hasRoundedDivision)
    options +=
        fmt::format(" -cl-fp32-correctly-rounded-divide-sqrt -D{}", il::kRoundedDivisionMacro);
  return options;
}

std::string binaryOf(cl_program program) {
  std::string binary(query<std::size_t>(cl().clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES),
                     '\0');
  char* target = binary.data();
  const cl_int status = cl().clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof(char*),
                                              static_cast<void*>(&target), nullptr);
  return status == CL_SUCCESS ? binary : "";
}

}  // namespace

Builder::Builder(const Queue& queue, const Configuration& configuration)
    : queue_(queue),
      options_(optionsFor(queue.abilities())),
      cache_(executive::KernelCache::usersDirectory(),
             std::uint64_t{configuration.cacheMebibytes} << 20) {}

cl_int Builder::compile(cl_program program) const {
  return cl().clBuildProgram(program, 0, nullptr, options_.c_str(), nullptr, nullptr);
}

Owned<cl_program> Builder::restore(std::string_view binary) const {
  cl_device_id device = queue_.device();
  const std::size_t size = binary.size();
  const auto* bytes = reinterpret_cast<const unsigned char*>(binary.data());
  Owned<cl_program> program(cl().clCreateProgramWithBinary(queue_.context(), 1, &device, &size,
                                                           &bytes, nullptr, nullptr));
  if (program && compile(program.get()) != CL_SUCCESS) program.reset();
  return program;
}

Owned<cl_kernel> Builder::build(const std::string& source, const std::string& entry) {
  const std::string origin =
      fmt::format("{}\n{}\n{}", queue_.abilities().identity, options_, source);
  Owned<cl_program> program;
  if (const auto cached = cache_.findMadeFrom(origin)) program = restore(*cached);
  if (!program) {
    const char* text = source.c_str();
    program.reset(create("take a program", cl().clCreateProgramWithSource, queue_.context(), 1,
                         &text, nullptr));
    if (compile(program.get()) != CL_SUCCESS)
      throw Error(ErrorKind::Unsupported,
                  fmt::format("the OpenCL compiler of {} rejects it:\n{}", queue_.abilities().name,
                              queryText(cl().clGetProgramBuildInfo, program.get(), queue_.device(),
                                        CL_PROGRAM_BUILD_LOG)));
    if (cache_.isOn()) cache_.storeMadeFrom(origin, binaryOf(program.get()));
  }
  return Owned<cl_kernel>(
      create("find a kernel", cl().clCreateKernel, program.get(), entry.c_str()));
}

}  // namespace ocelot::opencl
