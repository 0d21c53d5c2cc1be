#include "nodes/features/cepstra.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>

#include "graph/parallel.hpp"
#include "nodes/features/kernels.hpp"

namespace earmark::features {
namespace {

using std::numbers::pi;

constexpr double filterbank_low_hz = 20;

double mel_of(double hz) { return std::log1p(hz / 700); }

double equal_loudness(double mel) {
  const double square = std::pow(700 * std::expm1(mel), 2);
  return std::pow(square / (square + 1.6e5), 2) * (square + 1.44e6) / (square + 9.61e6);
}

void check_cepstrum_options(const CepstrumOptions& options, int rate_hz) {
  const auto [low_hz, high_hz] = options.band_hz;
  if (2 * high_hz > rate_hz) {
    throw std::runtime_error(
        fmt::format("the features need sound up to {} Hz, but audio at {} Hz holds none above {} "
                    "Hz; use wide-band audio, or a system whose band_hz is narrower",
                    high_hz, rate_hz, rate_hz / 2));
  }
  if (low_hz < 0 || low_hz >= high_hz) {
    throw std::runtime_error(fmt::format("band_hz [{}, {}] holds no frequency", low_hz, high_hz));
  }
  const int most = options.filters - (options.c0 ? 0 : 1);
  if (options.cepstra < 1 || options.cepstra > most) {
    throw std::runtime_error(
        fmt::format("{} filters give from 1 to {} cepstra, not {}; raise filters or lower cepstra",
                    options.filters, most, options.cepstra));
  }
}

std::vector<MelFilter> mel_filters(const CepstrumOptions& options, int rate_hz,
                                   const CepstrumPlan& plan) {
  std::vector<double> bin_mels(plan.points + 1);
  for (std::size_t k = 0; k <= plan.points; ++k) {
    bin_mels[k] = mel_of(0.5 * rate_hz * k / plan.points);
  }
  const double lowest = mel_of(options.band_hz[0]);
  const double spacing = (mel_of(options.band_hz[1]) - lowest) / (options.filters + 1);
  std::vector<MelFilter> filters(options.filters);
  for (int m = 0; m < options.filters; ++m) {
    const double centre = lowest + (m + 1) * spacing;
    const double loudness = plan.all_pole ? equal_loudness(centre) : 1;
    auto bin = std::upper_bound(bin_mels.begin(), bin_mels.end(), centre - spacing);
    filters[m].first_bin = bin - bin_mels.begin();
    for (; bin != bin_mels.end() && *bin < centre + spacing; ++bin) {
      filters[m].weights.push_back(loudness * (1 - std::abs(*bin - centre) / spacing));
    }
    if (filters[m].weights.empty()) {
      throw std::runtime_error(
          fmt::format("{} filters are too narrow for a {} ms window; use fewer, or a longer window",
                      options.filters, options.frames.window_ms));
    }
  }
  return filters;
}

/// One cosine basis serves both: scaled as a DCT, or as the inverse DFT of an even spectrum.
numeric::Matrix cosine_transform(std::size_t rows, std::size_t filters, bool all_pole) {
  numeric::Matrix transform(rows, filters);
  for (std::size_t c = 0; c < rows; ++c) {
    const double scale = all_pole ? 1.0 / filters : std::sqrt((c == 0 ? 1.0 : 2.0) / filters);
    for (std::size_t m = 0; m < filters; ++m) {
      transform(c, m) = scale * std::cos(pi * c * (m + 0.5) / filters);
    }
  }
  return transform;
}

CepstrumPlan make_plan(const CepstrumOptions& options, int rate_hz, std::size_t window,
                       bool all_pole) {
  CepstrumPlan plan{.points = std::bit_ceil(window) / 2,
                    .pre_emphasis = static_cast<float>(options.pre_emphasis),
                    .all_pole = all_pole,
                    .first_cepstrum = options.c0 ? 0U : 1U};
  for (std::size_t j = 0; j < window; ++j) {
    plan.taper.push_back(0.54 - 0.46 * std::cos(2 * pi * j / (window - 1)));
  }
  plan.bit_reversed.resize(plan.points);
  for (std::size_t k = 0; k < plan.points; ++k) {
    plan.bit_reversed[k] = plan.bit_reversed[k / 2] / 2 + k % 2 * plan.points / 2;
    plan.cosines.push_back(std::cos(pi * k / plan.points));
    plan.sines.push_back(-std::sin(pi * k / plan.points));
  }
  plan.filters = mel_filters(options, rate_hz, plan);
  plan.transform =
      cosine_transform(plan.first_cepstrum + options.cepstra, options.filters, all_pole);
  return plan;
}

Features run_plan(const audio::Waveform& audio, const Framing& framing, const CepstrumPlan& plan,
                  std::size_t columns) {
  Features result{numeric::Matrix(framing.count, columns), framing.shift_s};
  graph::for_each_block(framing.count, frames_per_block, [&](std::size_t begin, std::size_t end) {
    cepstra_of_frames(audio.samples, framing, plan, begin, end, result.frames);
  });
  return result;
}

enum class Outputs { log_mel, mfcc, plp };

Features cepstra_of(const audio::Waveform& audio, const CepstrumOptions& options, Outputs outputs) {
  check_cepstrum_options(options, audio.rate_hz);
  const Framing framing(audio, options.frames);
  CepstrumPlan plan = make_plan(options, audio.rate_hz, framing.window, outputs == Outputs::plp);
  if (outputs == Outputs::log_mel) plan.transform = {};
  return run_plan(audio, framing, plan, options.cepstra);
}

}  // namespace

Features filterbank(const audio::Waveform& audio, const FilterbankOptions& options) {
  Framing framing(audio, options.frames);
  framing.gain = static_cast<float>(options.scale) * (options.normalise_peak ? framing.gain : 1);
  const CepstrumOptions bands{.frames = options.frames,
                              .band_hz = {filterbank_low_hz, audio.rate_hz / 2.0},
                              .filters = options.filters,
                              .cepstra = 0,
                              .c0 = true};
  CepstrumPlan plan = make_plan(bands, audio.rate_hz, framing.window, /*all_pole=*/false);
  plan.has_filterbank_floor = true;
  for (std::size_t j = 0; j < framing.window; ++j) {
    plan.taper[j] = std::pow(0.5 - 0.5 * std::cos(2 * pi * j / (framing.window - 1)), 0.85);
  }
  return run_plan(audio, framing, plan, options.filters);
}

std::size_t filters_under(double hz, int rate_hz, std::size_t filters) {
  const double lowest = mel_of(filterbank_low_hz);
  const double spacing = (mel_of(rate_hz / 2.0) - lowest) / static_cast<double>(filters + 1);
  return std::min(filters, static_cast<std::size_t>((mel_of(hz) - lowest) / spacing));
}

Features log_mel(const audio::Waveform& audio, std::array<double, 2> band_hz, int filters) {
  return cepstra_of(audio, {.band_hz = band_hz, .filters = filters, .cepstra = filters, .c0 = true},
                    Outputs::log_mel);
}

Features mfcc(const audio::Waveform& audio, const CepstrumOptions& options) {
  return cepstra_of(audio, options, Outputs::mfcc);
}

Features plp(const audio::Waveform& audio, const CepstrumOptions& options) {
  return cepstra_of(audio, options, Outputs::plp);
}

}  // namespace earmark::features
