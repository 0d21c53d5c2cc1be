#include "nodes/neural/openvino.hpp"

#include <openvino/c/openvino.h>
#include <sys/mman.h>
#include <unistd.h>

#include <mutex>
#include <numeric>

#include "graph/error.hpp"
#include "graph/files.hpp"
#include "nodes/neural/shared_library.hpp"

namespace earmark::neural {
namespace {

constexpr const char* device = "CPU";

template <class T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

struct OpenVino {
  SharedLibrary library{EARMARK_OPENVINO_LIBRARY};
  EARMARK_IMPORT(ov_get_last_err_msg);
  EARMARK_IMPORT(ov_free);
  EARMARK_IMPORT(ov_core_create);
  EARMARK_IMPORT(ov_core_get_property);
  EARMARK_IMPORT(ov_core_set_property);
  EARMARK_IMPORT(ov_core_read_model_from_memory_buffer);
  EARMARK_IMPORT(ov_core_compile_model);
  EARMARK_IMPORT(ov_core_import_model);
  EARMARK_IMPORT(ov_model_reshape_single_input);
  EARMARK_IMPORT(ov_model_free);
  EARMARK_IMPORT(ov_compiled_model_export_model);
  EARMARK_IMPORT(ov_compiled_model_create_infer_request);
  EARMARK_IMPORT(ov_compiled_model_free);
  EARMARK_IMPORT(ov_infer_request_set_input_tensor);
  EARMARK_IMPORT(ov_infer_request_infer);
  EARMARK_IMPORT(ov_infer_request_get_output_tensor);
  EARMARK_IMPORT(ov_infer_request_free);
  EARMARK_IMPORT(ov_tensor_create_from_host_ptr);
  EARMARK_IMPORT(ov_tensor_get_element_type);
  EARMARK_IMPORT(ov_tensor_get_shape);
  EARMARK_IMPORT(ov_tensor_data);
  EARMARK_IMPORT(ov_tensor_free);
  EARMARK_IMPORT(ov_shape_free);

  ov_core_t* core = nullptr;
  std::string fastest_type;
  std::string cpu_name;
  std::mutex settings_mutex;  ///< Held from configure() until the network is made.

  OpenVino() {
    check(ov_core_create(&core));
    cpu_name = property("FULL_DEVICE_NAME");
    fastest_type = property("INFERENCE_PRECISION_HINT");
  }

  /// Frees the text.
  std::string take(const char* text) const {
    const Owned<const char> owned(text, ov_free);
    return text == nullptr ? "" : text;
  }

  /// The runtime's messages go through its source files line by line, and end with the cause.
  void check(ov_status_e status) const {
    if (status == OK) return;
    std::string message = take(ov_get_last_err_msg());
    message.erase(message.find_last_not_of('\n') + 1);
    graph::fail("{}", message.substr(message.rfind('\n') + 1));
  }

  std::string property(const char* key) const {
    char* value = nullptr;
    check(ov_core_get_property(core, device, key, &value));
    return take(value);
  }

  std::string type_for(Precision precision) const {
    return precision == Precision::exact ? "f32" : fastest_type;
  }

  /// A stream of one thread for each caller.
  void configure(Precision precision, int callers) const {
    const auto set = [&](const char* key, const std::string& value) {
      check(ov_core_set_property(core, device, key, value.c_str()));
    };
    set("INFERENCE_PRECISION_HINT", type_for(precision));
    set("NUM_STREAMS", std::to_string(callers));
    set("INFERENCE_NUM_THREADS", std::to_string(callers));
    set("ENABLE_HYPER_THREADING", "YES");
    set("ENABLE_CPU_PINNING", "NO");
  }
};

/// Never destroyed, as a network may outlive main().
OpenVino& openvino() {
  static auto* const runtime = new OpenVino;
  return *runtime;
}

std::size_t size_of(const Shape& shape) {
  return std::accumulate(shape.begin(), shape.end(), std::size_t{1}, std::multiplies<>());
}

Tensor copy_of(const ov_tensor_t* tensor) {
  const OpenVino& ov = openvino();
  ov_element_type_e type{};
  ov.check(ov.ov_tensor_get_element_type(tensor, &type));
  if (type != F32) graph::fail("its output is not float32");
  ov_shape_t shape{};
  ov.check(ov.ov_tensor_get_shape(tensor, &shape));
  Tensor copy{{shape.dims, shape.dims + shape.rank}};
  ov.ov_shape_free(&shape);
  void* data = nullptr;
  ov.check(ov.ov_tensor_data(tensor, &data));
  copy.values.assign(static_cast<float*>(data), static_cast<float*>(data) + size_of(copy.shape));
  return copy;
}

}  // namespace

std::string compilation_target(Precision precision) {
  return fmt::format("{} on {} in {}", EARMARK_OPENVINO_LIBRARY, openvino().cpu_name,
                     openvino().type_for(precision));
}

CompiledNetwork::CompiledNetwork(ov_compiled_model* model, std::shared_ptr<const std::string> saved)
    : saved_(std::move(saved)), model_(model, openvino().ov_compiled_model_free) {}

CompiledNetwork CompiledNetwork::compile(std::string_view onnx, const Shape& input,
                                         Precision precision, int callers) {
  OpenVino& ov = openvino();
  ov_model_t* read = nullptr;
  ov.check(
      ov.ov_core_read_model_from_memory_buffer(ov.core, onnx.data(), onnx.size(), nullptr, &read));
  const Owned<ov_model_t> model(read, ov.ov_model_free);
  std::vector<ov_dimension_t> dimensions;
  for (const std::int64_t length : input) dimensions.push_back({length, length});
  const std::int64_t rank = std::ssize(input);
  ov.check(ov.ov_model_reshape_single_input(read, {{rank, rank}, dimensions.data()}));

  const std::lock_guard lock(ov.settings_mutex);
  ov.configure(precision, callers);
  ov_compiled_model_t* compiled = nullptr;
  ov.check(ov.ov_core_compile_model(ov.core, read, device, 0, &compiled));
  return {compiled, nullptr};
}

CompiledNetwork CompiledNetwork::restore(std::string saved, Precision precision, int callers) {
  const auto kept = std::make_shared<const std::string>(std::move(saved));
  OpenVino& ov = openvino();
  const std::lock_guard lock(ov.settings_mutex);
  ov.configure(precision, callers);
  ov_compiled_model_t* compiled = nullptr;
  ov.check(ov.ov_core_import_model(ov.core, kept->data(), kept->size(), device, &compiled));
  return {compiled, kept};
}

std::string CompiledNetwork::save() const {
  // The runtime writes only to a path, and does not report a full disk. A file in memory has both.
  int descriptor = memfd_create("network", MFD_CLOEXEC);
  const Owned<int> closer(&descriptor, [](int* open) { close(*open); });
  const std::string path = fmt::format("/proc/self/fd/{}", descriptor);
  openvino().check(openvino().ov_compiled_model_export_model(model_.get(), path.c_str()));
  return graph::read_file(path, SIZE_MAX);
}

Tensor CompiledNetwork::run(const Tensor& input) const {
  if (input.values.size() != size_of(input.shape)) {
    graph::fail("a tensor has {} values, and its shape {}", input.values.size(),
                size_of(input.shape));
  }
  const OpenVino& ov = openvino();
  ov_infer_request_t* request = nullptr;
  ov.check(ov.ov_compiled_model_create_infer_request(model_.get(), &request));
  const Owned<ov_infer_request_t> owned_request(request, ov.ov_infer_request_free);

  Shape shape = input.shape;
  ov_tensor_t* given = nullptr;
  ov.check(ov.ov_tensor_create_from_host_ptr(F32, {std::ssize(shape), shape.data()},
                                             const_cast<float*>(input.values.data()), &given));
  const Owned<ov_tensor_t> owned_given(given, ov.ov_tensor_free);
  ov.check(ov.ov_infer_request_set_input_tensor(request, given));
  ov.check(ov.ov_infer_request_infer(request));

  ov_tensor_t* output = nullptr;
  ov.check(ov.ov_infer_request_get_output_tensor(request, &output));
  return copy_of(Owned<ov_tensor_t>(output, ov.ov_tensor_free).get());
}

}  // namespace earmark::neural
