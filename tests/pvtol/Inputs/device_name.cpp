#include <ocelot/api/ocelot.h>
#include <ocelot/transforms/Pass.h>

#include <cstdio>

int main() {
  executive::DeviceProperties properties;
  ocelot::getDeviceProperties(properties);
  std::puts(properties.ISA.c_str());
}
