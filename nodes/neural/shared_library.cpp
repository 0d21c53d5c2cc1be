#include "nodes/neural/shared_library.hpp"

#include <dlfcn.h>

#include "graph/error.hpp"

namespace earmark::neural {

SharedLibrary::SharedLibrary(const char* file) : handle_(dlopen(file, RTLD_NOW | RTLD_LOCAL)) {
  if (handle_ == nullptr) graph::fail("earmark is not completely installed: {}", dlerror());
}

void* SharedLibrary::address_of(const char* name) const {
  void* address = dlsym(handle_, name);
  if (address == nullptr) graph::fail("earmark is not completely installed: {}", dlerror());
  return address;
}

}  // namespace earmark::neural
