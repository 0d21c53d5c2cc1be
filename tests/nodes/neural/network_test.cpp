#include "nodes/neural/network.hpp"

#include <doctest/doctest.h>

#include <fstream>
#include <set>

#include "graph/bytes.hpp"
#include "graph/failure.hpp"
#include "graph/parallel.hpp"
#include "nodes/neural/folders.hpp"
#include "nodes/numeric/random.hpp"
#include "tests/support/locations.hpp"
#include "tests/support/scratch.hpp"
#include "tests/support/tiny_network.hpp"

namespace earmark::neural {
namespace {

using testing::error_of;
using testing::Scratch;
using testing::tiny_network;

const Shape frames_shape{1, any_length, 80};

Tensor random_frames(std::int64_t count) {
  Tensor frames{{1, count, 80}, std::vector<float>(count * 80)};
  numeric::Random random(count);
  for (float& value : frames.values) value = static_cast<float>(random.uniform(-1, 1));
  return frames;
}

/// As another process would have it from a system's file.
Network stored(const Network& network) {
  return graph::from_bytes<Network>(graph::to_bytes(network));
}

}  // namespace

TEST_CASE("a network computes what its file says") {
  const Scratch folder;
  const Network network(folder.write("tiny.onnx", tiny_network(7)), frames_shape);
  CHECK(network.metadata() == testing::embedding_metadata());
  const Tensor input = random_frames(30);
  const Tensor output = network.run(input, Precision::exact);
  REQUIRE(output.shape == Shape{1, 24});
  const numeric::Matrix weights = testing::tiny_weights(7);
  for (std::size_t column = 0; column < 24; ++column) {
    double sum = 0;
    for (std::size_t i = 0; i < input.values.size(); ++i) {
      sum += std::abs(input.values[i]) / 30 * weights(i % 80, column);
    }
    CHECK(output.values[column] == doctest::Approx(sum).epsilon(1e-4));
  }
  CHECK_HAS(error_of([&] { network.run({{1, 30, 80}, {1, 2}}); }), "has 2 values");
}

TEST_CASE("a stored network takes another export of itself, and names any other file") {
  const Scratch folder;
  const std::string path = folder.write("tiny.onnx", tiny_network());
  const Network network(path, frames_shape);
  CHECK(graph::to_bytes(network).size() < tiny_network().size() / 10);
  const auto fault_with = [&](const std::string& bytes) {
    folder.write("tiny.onnx", bytes);
    return error_of([&] { stored(network).load(); });
  };
  CHECK(fault_with(tiny_network(1, {{"exported by", "someone else"}})) == "");
  CHECK_HAS(fault_with(tiny_network(2)), path + " is not the network that this system was made");
  CHECK_HAS(fault_with(tiny_network().substr(0, 4000)), path + " is cut short");
  CHECK_HAS(fault_with("<html>Not found</html>"), path + " is cut short or is not an ONNX file");
  CHECK_HAS(fault_with(""), path + " is cut short");

  std::filesystem::remove(path);
  CHECK_THROWS_AS(stored(network).load(), graph::RunFault);
  CHECK_HAS(error_of([&] { stored(network).load(); }), path + " is missing");
  create_directories(models_folder());
  std::ofstream(models_folder() / "tiny.onnx") << tiny_network();
  CHECK(error_of([&] { stored(network).load(); }) == "");
  remove_all(models_folder());
}

TEST_CASE("a network of another shape is named") {
  const Scratch folder;
  const std::string path = folder.write("tiny.onnx", tiny_network());
  CHECK_HAS(error_of([&] { Network(path, {1, 1, 160'000}); }), path + " cannot be run");
}

TEST_CASE("no bit of a network's output depends on threads, earlier calls or the cache") {
  const Scratch folder;
  std::string path = folder.write("tiny.onnx", tiny_network(3));
  SUBCASE("a tiny network") {}
  if (testing::has_reference_dir()) {
    SUBCASE("CAM++") { path = testing::reference_dir() / "models/campplus.onnx"; }
  }
  const Network network(path, frames_shape);
  const auto outputs_on = [&](int threads, bool backwards) {
    std::vector<std::vector<float>> outputs(4);
    const Network fresh = stored(network);
    graph::with_threads(threads, [&] {
      graph::for_each_block(outputs.size(), 1, [&](std::size_t turn, std::size_t) {
        const std::size_t i = backwards ? outputs.size() - 1 - turn : turn;
        outputs[i] = fresh.run(random_frames(i % 2 == 0 ? 200 : 400)).values;
      });
    });
    return outputs;
  };
  const auto first = outputs_on(1, false);
  CHECK(first[0] == first[2]);
  CHECK(outputs_on(3, true) == first);
  for (const auto& entry : std::filesystem::directory_iterator(cache_folder())) {
    resize_file(entry.path(), entry.file_size() / 2);
  }
  CHECK(outputs_on(2, false) == first);
}

TEST_CASE("the runtime brings no second oneTBB") {
  const Scratch folder;
  Network(folder.write("tiny.onnx", tiny_network()), frames_shape).run(random_frames(10));
  std::set<std::string> copies;
  std::ifstream maps("/proc/self/maps");
  for (std::string line; std::getline(maps, line);) {
    if (line.find("/libtbb.so") != std::string::npos) copies.insert(line.substr(line.find('/')));
  }
  CHECK(copies.size() == 1);
}

}  // namespace earmark::neural
