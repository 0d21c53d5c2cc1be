#include "nodes/gmm/recordings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "graph/parallel.hpp"

namespace earmark::gmm {
namespace {

constexpr std::size_t part_frames = 4800;

Recordings::Loader parts_of(const Matrix& frames) {
  std::vector<std::shared_ptr<const Matrix>> parts;
  for (std::size_t begin = 0; begin < frames.rows(); begin += part_frames) {
    Matrix part(std::min(part_frames, frames.rows() - begin), frames.columns());
    std::copy_n(frames.row(begin).data(), part.values().size(), part.values().data());
    parts.push_back(std::make_shared<Matrix>(std::move(part)));
  }
  return [parts = std::move(parts)](std::size_t i) { return parts[i]; };
}

}  // namespace

Recordings::Recordings(std::size_t count, Loader load)
    : load_(std::move(load)), starts_(count + 1) {
  std::vector<std::size_t> columns(count);
  graph::for_each_block(count, 1, [&](std::size_t i, std::size_t) {
    const auto recording = load_(i);
    starts_[i + 1] = recording->rows();
    columns[i] = recording->rows() > 0 ? recording->columns() : 0;
  });
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  for (const std::size_t found : columns) {
    if (dimensions_ == 0) dimensions_ = found;
    if (found == 0 || found == dimensions_) continue;
    throw std::runtime_error(
        fmt::format("the training features have both {} and {} dimensions", dimensions_, found));
  }
}

Recordings::Recordings(const Matrix& frames)
    : Recordings((frames.rows() + part_frames - 1) / part_frames, parts_of(frames)) {}

// Of all frames laid end to end, the k-th that is kept is number floor(k * frames / total).
std::size_t Recordings::kept_before(std::size_t recording, std::size_t total) const {
  if (total >= frames()) return starts_[recording];
  return static_cast<std::size_t>((__uint128_t{starts_[recording]} * total + frames() - 1) /
                                  frames());
}

Matrix Recordings::share(std::size_t recording, std::size_t total) const {
  total = std::min(total, frames());
  const std::size_t first = kept_before(recording, total);
  Matrix kept(kept_before(recording + 1, total) - first, dimensions_);
  if (kept.rows() == 0) return kept;
  const auto all = load_(recording);
  for (std::size_t k = 0; k < kept.rows(); ++k) {
    const auto frame = static_cast<std::size_t>(__uint128_t{first + k} * frames() / total);
    std::copy_n(all->row(frame - starts_[recording]).data(), dimensions_, kept.row(k).data());
  }
  return kept;
}

Matrix Recordings::sample(std::size_t total) const {
  Matrix sampled(std::min(total, frames()), dimensions_);
  graph::for_each_block(size(), 1, [&](std::size_t i, std::size_t) {
    const Matrix kept = share(i, total);
    std::copy(kept.values().begin(), kept.values().end(),
              sampled.row(kept_before(i, total)).data());
  });
  return sampled;
}

std::vector<std::size_t> spread(const std::vector<std::size_t>& items, std::size_t most) {
  std::vector<std::size_t> kept(std::min(most, items.size()));
  for (std::size_t k = 0; k < kept.size(); ++k) kept[k] = items[k * items.size() / kept.size()];
  return kept;
}

}  // namespace earmark::gmm
