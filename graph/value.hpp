#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <typeinfo>

#include "graph/bytes.hpp"

namespace earmark::graph {

/// What a node puts out. It never changes; the pipeline knows its type.
using Value = std::shared_ptr<const void>;

/// How the engine names, measures and stores the values of one C++ type.
struct ValueType {
  const std::type_info* id = nullptr;
  std::string_view name;
  void (*write)(const void* value, ByteWriter& writer) = nullptr;
  Value (*read)(ByteReader& reader) = nullptr;
  double (*to_number)(const void* value) = nullptr;  ///< Set for types that are one `value`.

  bool operator==(const ValueType& other) const { return *id == *other.id; }
};

/// A port's type has a `port_name` and `fields` (see bytes.hpp).
template <class T>
const ValueType* type_of() {
  static const ValueType type = [] {
    ValueType made{.id = &typeid(T), .name = "trained part"};
    if constexpr (requires { T::port_name; }) made.name = T::port_name;
    made.write = [](const void* value, ByteWriter& writer) {
      writer(*static_cast<const T*>(value));
    };
    made.read = [](ByteReader& reader) -> Value {
      auto value = std::make_shared<T>();
      reader(*value);
      return value;
    };
    if constexpr (requires(T t) { static_cast<double>(t.value); }) {
      made.to_number = [](const void* value) {
        return static_cast<double>(static_cast<const T*>(value)->value);
      };
    }
    return made;
  }();
  return &type;
}

/// A gate's output: how much of a trial's segment its model takes in. At 0 the update is skipped.
struct Weight {
  static constexpr std::string_view port_name = "weight";
  double value = 0;
  bool is_confirmed = false;  ///< A key or a person vouches for the segment. No gate sets it.
  void fields(auto& visit) { visit(value, is_confirmed); }
};

}  // namespace earmark::graph
