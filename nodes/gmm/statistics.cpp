#include "nodes/gmm/statistics.hpp"

#include <algorithm>

#include "graph/parallel.hpp"
#include "nodes/gmm/kernels.hpp"
#include "nodes/numeric/algebra.hpp"

namespace earmark::gmm {
namespace {

/// Calls `add(span, first, second)` on blocks short enough for sums in floats.
Statistics collect_blocks(const Mixture& mixture, const Frames& frames, Order order,
                          const std::function<void(kernels::Span, Matrix&, Matrix*)>& add) {
  constexpr std::size_t block_frames = 16384;
  frames.expect_dimensions(mixture.dimensions());
  const std::size_t dimensions = mixture.dimensions();
  const auto without_padding = [&](const Matrix& padded) {
    Matrix plain(padded.rows(), dimensions);
    for (std::size_t g = 0; g < padded.rows(); ++g) {
      std::copy_n(padded.row(g).data(), dimensions, plain.row(g).data());
    }
    return plain;
  };
  const std::size_t blocks =
      std::max<std::size_t>(1, (frames.size() + block_frames - 1) / block_frames);
  return sum_in_order(blocks, [&](std::size_t block) {
    const kernels::Span span{frames, block * block_frames,
                             std::min(frames.size(), (block + 1) * block_frames)};
    Matrix first(mixture.size(), frames.width());
    Matrix second(order == Order::second ? mixture.size() : 0, frames.width());
    add(span, first, order == Order::second ? &second : nullptr);
    Statistics made{std::vector<float>(mixture.size()), without_padding(first),
                    without_padding(second), static_cast<double>(span.end - span.begin)};
    for (std::size_t g = 0; g < mixture.size(); ++g) made.counts[g] = first(g, dimensions);
    return made;
  });
}

}  // namespace

void Statistics::add(const Statistics& other, float weight) {
  if (other.counts.empty()) return;
  if (counts.empty()) {
    counts.resize(other.counts.size());
    first = Matrix(other.first.rows(), other.first.columns());
    second = Matrix(other.second.rows(), other.second.columns());
  }
  numeric::add_scaled(counts, weight, other.counts);
  numeric::add_scaled(first.values(), weight, other.first.values());
  numeric::add_scaled(second.values(), weight, other.second.values());
  frames += weight * other.frames;
}

void Statistics::loaded() const {
  if (first.rows() != counts.size() ||
      (second.rows() != 0 &&
       (second.rows() != first.rows() || second.columns() != first.columns()))) {
    throw std::runtime_error("stored statistics do not agree in shape");
  }
}

Statistics collect(const Mixture& mixture, const Frames& frames, const Selection& selection,
                   Order order) {
  selection.expect_shape(frames.size(), mixture.size());
  return collect_blocks(mixture, frames, order, [&](auto span, Matrix& first, Matrix* second) {
    Matrix posteriors(selection.top(), span.end - span.begin);
    for (std::size_t rank = 0; rank < selection.top(); ++rank) {
      std::copy_n(selection.log_posteriors.row(rank).data() + span.begin, posteriors.columns(),
                  posteriors.row(rank).data());
    }
    numeric::exp_in_place(posteriors.values());
    kernels::accumulate(mixture, span, selection.gaussians.data(), frames.size(), posteriors, first,
                        second);
  });
}

Statistics collect_fully(const Mixture& mixture, const Frames& frames, const Mixture& aligner) {
  frames.expect_dimensions(aligner.dimensions());
  if (aligner.size() != mixture.size()) throw std::runtime_error("two mixtures differ in size");
  return collect_blocks(mixture, frames, Order::first, [&](auto span, Matrix& first, Matrix*) {
    constexpr std::size_t step = 24;
    for (std::size_t begin = span.begin; begin < span.end; begin += step) {
      const kernels::Span few{frames, begin, std::min(span.end, begin + step)};
      Matrix posteriors(mixture.size(), few.end - few.begin);
      kernels::evaluate_all(aligner, few, &posteriors, nullptr);
      numeric::normalise_log_columns(posteriors);
      numeric::exp_in_place(posteriors.values());
      kernels::accumulate(mixture, few, nullptr, 0, posteriors, first, nullptr);
    }
  });
}

Statistics sum_in_order(std::size_t count, const std::function<Statistics(std::size_t)>& part) {
  if (count == 1) return part(0);
  // Runs of parts are summed on one core each, and only a wave of runs is held at a time.
  constexpr std::size_t wave = 128;
  const std::size_t run = std::clamp<std::size_t>(count / wave, 1, 16);
  Statistics total;
  for (std::size_t start = 0; start < count; start += wave * run) {
    std::vector<Statistics> sums(wave);
    graph::for_each_block(std::min(wave * run, count - start), run, [&](auto begin, auto end) {
      sums[begin / run] = part(start + begin);
      for (std::size_t i = begin + 1; i < end; ++i) sums[begin / run].add(part(start + i));
    });
    for (const Statistics& sum : sums) total.add(sum);
  }
  return total;
}

}  // namespace earmark::gmm
