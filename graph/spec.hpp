#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace earmark::graph {

/// Stored values name their nodes by position, and the recording nodes' values are never stored.
/// So those nodes run first but are placed last, where changing them moves no other node.
enum class Scope { segment, model, trial, recording };
inline constexpr std::array<std::string_view, 4> scope_names{"segment", "model", "trial",
                                                             "recording"};
inline constexpr std::array scopes_in_running_order{Scope::recording, Scope::segment, Scope::model,
                                                    Scope::trial};
constexpr std::string_view name_of(Scope scope) {
  return scope_names.at(static_cast<std::size_t>(scope));
}

/// An option's value. `std::monostate` is an optional number that is not set.
using Setting =
    std::variant<std::monostate, bool, std::int64_t, double, std::string, std::vector<double>>;

/// As TOML.
std::string text_of(const Setting& setting);

struct Range {
  double lowest = 0;
  double highest = 0;
};

struct OptionSpec {
  enum class Kind { flag, integer, number, text, interval };

  std::string name;
  std::string help;
  Kind kind = Kind::flag;
  Setting fallback;
  Range range;
  std::vector<std::string> choices;
  bool shapes_training = true;
  std::function<void(const Setting&)> assign;

  /// Lets a trained system change this option: the node's trained part does not depend on it.
  OptionSpec& after_training() {
    shapes_training = false;
    return *this;
  }

  /// Such as "a number from 0 to 1".
  std::string expected() const;
  bool accepts(const Setting& setting) const;
};

/// What a node says of itself, once: parsing, checks, help and the reference all come from it.
/// An option's default is the value its variable holds, and its unit ends its name.
struct Spec {
  std::string type;
  Scope scope = Scope::segment;
  std::string help;
  std::vector<std::string> ports;
  std::vector<OptionSpec> options;

  void node(std::string node_type, Scope node_scope, std::string node_help);
  /// Names the ports, in the order of the call operator's parameters.
  void inputs(std::initializer_list<const char*> names);

  OptionSpec& option(const char* name, bool& variable, const char* text);
  OptionSpec& option(const char* name, int& variable, Range range, const char* text);
  OptionSpec& option(const char* name, double& variable, Range range, const char* text);
  OptionSpec& option(const char* name, std::optional<double>& variable, Range range,
                     const char* text);
  OptionSpec& option(const char* name, std::string& variable, const char* text);
  /// `[low, high]` in the file.
  OptionSpec& option(const char* name, std::array<double, 2>& variable, Range range,
                     const char* text);

  /// An enumeration, with a name for each of its values in order.
  template <class Enum>
  OptionSpec& choice(const char* name, Enum& variable, std::initializer_list<const char*> names,
                     const char* text) {
    return add_choice(name, static_cast<std::size_t>(variable), names, text,
                      [&variable](std::size_t chosen) { variable = static_cast<Enum>(chosen); });
  }

  const OptionSpec* find_option(std::string_view name) const;

 private:
  OptionSpec& add_choice(const char* name, std::size_t fallback,
                         std::initializer_list<const char*> names, const char* text,
                         std::function<void(std::size_t)> assign);
};

}  // namespace earmark::graph
