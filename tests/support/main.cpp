#define DOCTEST_CONFIG_IMPLEMENT
#include <doctest/doctest.h>

#include <cstdio>
#include <cstdlib>

#include "tests/support/scratch.hpp"

int main(int argc, char** argv) try {
  // No test finds the user's networks, writes to their cache, or reaches the hub.
  const earmark::testing::Scratch home;
  setenv("EARMARK_MODELS", (home / "models").c_str(), 1);
  setenv("XDG_CACHE_HOME", (home / "cache").c_str(), 1);
  setenv("HF_ENDPOINT", "none://hub", 1);
  return doctest::Context(argc, argv).run();
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
