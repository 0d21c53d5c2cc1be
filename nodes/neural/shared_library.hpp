#pragma once

namespace earmark::neural {

/// A library that is opened on demand, so that commands which never use it start no slower. It
/// stays open until the process ends.
class SharedLibrary {
 public:
  /// Searches as the program's loader does. Throws when the library cannot be opened.
  explicit SharedLibrary(const char* file);

  template <class Function>
  Function* function(const char* name) const {
    return reinterpret_cast<Function*>(address_of(name));
  }

 private:
  void* address_of(const char* name) const;

  void* handle_;
};

}  // namespace earmark::neural

/// Declares a member with the name and type of a C function, found in the member `library`.
#define EARMARK_IMPORT(name) \
  decltype(&::name) name = library.function<decltype(::name)>(#name)  // NOLINT(*-parentheses)
