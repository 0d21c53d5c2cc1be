#include "apps/models/installation.hpp"

#include <doctest/doctest.h>
#include <fmt/core.h>

#include <csignal>
#include <cstdio>

#include "apps/models/download.hpp"
#include "graph/files.hpp"
#include "nodes/neural/folders.hpp"
#include "tests/support/locations.hpp"
#include "tests/support/scratch.hpp"
#include "tests/support/tiny_network.hpp"

namespace earmark::models {
namespace {

using testing::error_of;

// Like the hub, it redirects to the file. It also answers as a proxy does, for any host.
constexpr const char* hub_script = R"py(
import http.server, os, sys
class Hub(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        if self.path.endswith("/owner/name/resolve/abc123/model.onnx"):
            self.send_response(302)
            self.send_header("Location", "/stored")
            return self.end_headers()
        if not self.path.endswith("/stored") or not os.path.exists("served"):
            return self.send_error(403)
        body = open("served", "rb").read()
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body[:100] if os.path.exists("hang-up") else body)
    def log_message(self, *_): pass
server = http.server.HTTPServer(("127.0.0.1", 0), Hub)
print(os.getpid(), server.server_port, flush=True)
server.serve_forever()
)py";

struct LoopbackHub : graph::Observer {
  testing::Scratch folder;
  std::string file = testing::tiny_network();
  PinnedNetwork network{.name = "tiny.onnx",
                        .repository = "owner/name",
                        .revision = "abc123",
                        .file = "model.onnx",
                        .bytes = file.size(),
                        .sha256 = sha256_of(file)};
  std::FILE* server = nullptr;
  int process = 0;
  std::string address;
  bool reached_the_end = false;

  LoopbackHub() {
    for (const char* name : {"http_proxy", "all_proxy", "ALL_PROXY", "no_proxy", "NO_PROXY"}) {
      unsetenv(name);
    }
    folder.write("hub.py", hub_script);
    server =
        popen(fmt::format("cd '{}' && exec python3 hub.py", folder.path().string()).c_str(), "r");
    int port = 0;
    REQUIRE(std::fscanf(server, "%d %d", &process, &port) == 2);
    address = fmt::format("http://127.0.0.1:{}", port);
  }
  LoopbackHub(const LoopbackHub&) = delete;
  LoopbackHub& operator=(const LoopbackHub&) = delete;
  ~LoopbackHub() override {
    kill(process, SIGTERM);
    pclose(server);
    remove_all(neural::models_folder());
  }
  void progress(std::string_view /*task*/, std::size_t done, std::size_t total) override {
    reached_the_end = done == total && total > 0;
  }
};

}  // namespace

TEST_CASE("SHA-256 gives the standard's example") {
  CHECK(sha256_of("abc") == "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
}

TEST_CASE_FIXTURE(LoopbackHub, "a download follows a redirect, directly or through a proxy") {
  folder.write("served", file);
  std::string hub = address;
  SUBCASE("directly") {}
  SUBCASE("through a proxy") {
    setenv("http_proxy", address.c_str(), 1);
    hub = "http://hub.invalid";
  }
  install_from_hub(network, hub, *this);
  CHECK(graph::read_file(installed_path(network), SIZE_MAX) == file);
  CHECK(reached_the_end);
  CHECK(uninstall(network));
  CHECK_FALSE(uninstall(network));
}

TEST_CASE_FIXTURE(LoopbackHub, "a download that is not the pinned file leaves nothing") {
  const auto fault = [&] { return error_of([&] { install_from_hub(network, address, *this); }); };
  CHECK_HAS(fault(), "cannot get tiny.onnx from " + address);
  CHECK_HAS(fault(), "403");
  folder.write("served", file.substr(1));
  CHECK_HAS(fault(), fmt::format("should have {}", file.size()));
  folder.write("served", file + "x");
  CHECK_HAS(fault(), fmt::format("more than {} bytes", file.size()));
  folder.write("served", testing::tiny_network(2));
  CHECK_HAS(fault(), "should be " + network.sha256);
  folder.write("hang-up", "");
  CHECK_HAS(fault(), "cannot get tiny.onnx");
  CHECK(is_empty(neural::models_folder()));
}

TEST_CASE_FIXTURE(LoopbackHub, "the models command asks HF_ENDPOINT, and refuses foreign files") {
  const testing::Outcome refused = folder.run("HF_ENDPOINT=" + address + "/ earmark models get");
  CHECK(refused.status == 2);
  CHECK_HAS(refused.err, address + "/csukuangfj/speaker-embedding-models/resolve/");
  CHECK_HAS(folder.run("earmark models get --from .").err, "holds neither campplus.onnx nor");
  folder.write("campplus.onnx", file);
  CHECK_HAS(folder.run("earmark models get --from .").err, "computes something else than CAM++");
  CHECK_HAS(folder.run("earmark models list").out, "campplus.onnx\tmissing");
  CHECK_HAS(folder.run("EARMARK_MODELS=. earmark models list").out, "campplus.onnx\tunusable");
}

TEST_CASE("the networks are copied from a folder, listed and removed" *
          doctest::skip(!testing::has_reference_dir())) {
  const testing::Scratch folder;
  CHECK(best_builtin_system() == "starter");
  const std::string from = testing::reference_dir() / "models";
  CHECK(folder.run("earmark models get --from '" + from + "'").status == 0);
  CHECK(best_builtin_system() == "neural");
  CHECK(folder.run("earmark models list | cut -f2").out == "state\nready\nready\n");
  CHECK_HAS(folder.run("earmark models get --from .").err, "segmentation.onnx is there already");
  CHECK(folder.run("earmark models remove").status == 0);
  CHECK(is_empty(neural::models_folder()));
}

}  // namespace earmark::models
