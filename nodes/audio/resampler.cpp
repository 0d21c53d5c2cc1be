#include "nodes/audio/resampler.hpp"

#include <soxr.h>

#include <mutex>
#include <stdexcept>

namespace earmark::audio {
namespace {

soxr_t create_soxr(int from_hz, int to_hz) {
  const soxr_quality_spec_t quality = soxr_quality_spec(SOXR_HQ, 0);
  const soxr_runtime_spec_t one_thread = soxr_runtime_spec(1);
  soxr_error_t error = nullptr;
  soxr_t state = soxr_create(from_hz, to_hz, 1, &error, nullptr, &quality, &one_thread);
  if (error != nullptr) throw std::runtime_error(std::string("cannot resample: ") + error);
  return state;
}

}  // namespace

Resampler::Resampler(int from_hz, int to_hz)
    : ratio_(static_cast<double>(to_hz) / from_hz), state_(nullptr, soxr_delete) {
  if (from_hz == to_hz) return;
  static std::once_flag tables;  // soxr sets up its shared tables on first use, without a lock.
  std::call_once(tables, [] { soxr_delete(create_soxr(2, 1)); });
  state_.reset(create_soxr(from_hz, to_hz));
}

void Resampler::push(std::span<const float> in, std::vector<float>& out) {
  if (!state_) {
    out.insert(out.end(), in.begin(), in.end());
  } else if (!in.empty()) {
    run(in.data(), in.size(), out);
  }
}

void Resampler::finish(std::vector<float>& out) {
  if (state_) run(nullptr, 0, out);
}

void Resampler::run(const float* in, std::size_t count, std::vector<float>& out) {
  const auto room = static_cast<std::size_t>(static_cast<double>(count) * ratio_) + 1024;
  for (std::size_t made = room; made == room || count > 0;) {
    const std::size_t filled = out.size();
    out.resize(filled + room);
    std::size_t used = 0;
    if (const char* error =
            soxr_process(state_.get(), in, count, &used, &out[filled], room, &made)) {
      throw std::runtime_error(std::string("cannot resample: ") + error);
    }
    out.resize(filled + made);
    in += used;
    count -= used;
  }
}

std::vector<float> resampled(std::span<const float> samples, int from_hz, int to_hz) {
  Resampler resampler(from_hz, to_hz);
  std::vector<float> result;
  resampler.push(samples, result);
  resampler.finish(result);
  return result;
}

}  // namespace earmark::audio
