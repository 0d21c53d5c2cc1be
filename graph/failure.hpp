#pragma once

#include <new>
#include <stdexcept>
#include <string>

namespace earmark::graph {

/// Thrown when an input can be read but holds nothing for a node, such as audio without speech.
struct NothingToUse : std::runtime_error {
  using runtime_error::runtime_error;
};

/// Thrown for what is no item's fault, such as a full disk. It ends the run, since results must
/// not depend on it.
struct RunFault : std::runtime_error {
  using runtime_error::runtime_error;
};

/// Why one segment, model or trial has no result.
struct Failure {
  enum class Kind { none, nothing_to_use, unusable };
  Kind kind = Kind::none;
  std::string message;

  explicit operator bool() const { return kind != Kind::none; }
};

/// Runs one item's work and returns why it failed, if it did. Faults of the run are thrown on.
Failure failure_of(auto&& work) {
  try {
    work();
    return {};
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const RunFault&) {
    throw;
  } catch (const NothingToUse& error) {
    return {Failure::Kind::nothing_to_use, error.what()};
  } catch (const std::exception& error) {
    return {Failure::Kind::unusable, *error.what() != '\0' ? error.what() : "failed"};
  }
}

}  // namespace earmark::graph
