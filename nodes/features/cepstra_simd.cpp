#include <algorithm>
#include <bit>

#include "nodes/features/kernels.hpp"
#include "nodes/numeric/simd_targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "nodes/features/cepstra_simd.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h comes first.
#include <hwy/aligned_allocator.h>

#include "nodes/numeric/lanes_simd.hpp"

HWY_BEFORE_NAMESPACE();
namespace earmark::features::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

using earmark::lanes::HWY_NAMESPACE::Floats;
using V = hn::Vec<Floats>;
constexpr std::size_t lanes = hn::MaxLanes(Floats());
constexpr std::size_t tile_frames = 64;

HWY_INLINE V all(float value) { return hn::Set(Floats(), value); }

/// An array with a frame in each lane, so that scalar formulas run on `lanes` frames at once.
struct Column {
  float* data;
  HWY_INLINE V operator[](std::size_t i) const { return hn::Load(Floats(), data + i * lanes); }
  HWY_INLINE void set(std::size_t i, V v) const { hn::Store(v, Floats(), data + i * lanes); }
};

struct Complex {
  V re, im;
};
HWY_INLINE Complex plus(Complex a, Complex b) { return {a.re + b.re, a.im + b.im}; }
HWY_INLINE Complex minus(Complex a, Complex b) { return {a.re - b.re, a.im - b.im}; }
HWY_INLINE Complex times(Complex a, Complex b) {
  return {hn::NegMulAdd(a.im, b.im, a.re * b.re), hn::MulAdd(a.im, b.re, a.re * b.im)};
}
HWY_INLINE Complex get(Column z, std::size_t i) { return {z[2 * i], z[2 * i + 1]}; }
HWY_INLINE void put(Column z, std::size_t i, Complex c) {
  z.set(2 * i, c.re);
  z.set(2 * i + 1, c.im);
}
HWY_INLINE Complex twiddle(const CepstrumPlan& plan, std::size_t k) {
  return {all(plan.cosines[k]), all(plan.sines[k])};
}

/// Puts sample `first + f * shift + p` at tile[p * stride + f], mirrored at the waveform's ends.
/// One sample of consecutive frames is then one load.
void deal_samples(std::span<const float> samples, std::ptrdiff_t first, std::size_t shift,
                  std::size_t stride, float* HWY_RESTRICT tile) {
  const auto size = std::ssize(samples);
  for (std::size_t f = 0; f < stride; ++f, first += static_cast<std::ptrdiff_t>(shift)) {
    if (first >= 0 && first + static_cast<std::ptrdiff_t>(shift) <= size) {
      const float* from = samples.data() + first;
      HWY_UNROLL(8)
      for (std::size_t p = 0; p < shift; ++p) tile[p * stride + f] = from[p];
      continue;
    }
    for (std::size_t p = 0; p < shift; ++p) {
      std::ptrdiff_t i = first + static_cast<std::ptrdiff_t>(p);
      i = i < 0 ? -1 - i : std::min(i, 2 * size - 1 - i);
      tile[p * stride + f] = samples[std::clamp<std::ptrdiff_t>(i, 0, size - 1)];
    }
  }
}

/// Removes the mean, pre-emphasises and tapers. Pairs of samples become bit-reversed points of z.
void load_frames(const float* tile, std::span<const std::size_t> offsets, float gain,
                 const CepstrumPlan& plan, Column z) {
  const auto sample = [&](std::size_t j)
                          HWY_ATTR { return hn::LoadU(Floats(), tile + offsets[j]) * all(gain); };
  const auto place = [&](std::size_t j) { return 2 * plan.bit_reversed[j / 2] + j % 2; };
  const std::size_t window = offsets.size();
  V even = window % 2 == 1 ? sample(window - 1) : all(0);
  V odd = all(0);
  for (std::size_t j = 0; j + 1 < window; j += 2) {
    even += sample(j);
    odd += sample(j + 1);
  }
  const V mean = (even + odd) / all(static_cast<float>(window));
  const V emphasis = all(plan.pre_emphasis);
  V before = sample(0) - mean;
  for (std::size_t j = 0; j < window; ++j) {
    const V now = sample(j) - mean;
    z.set(place(j), hn::NegMulAdd(emphasis, before, now) * all(plan.taper[j]));
    before = now;
  }
  for (std::size_t j = window; j < 2 * plan.points; ++j) z.set(place(j), all(0));
}

/// Decimation in time, two radix-2 stages to a pass.
void fft(const CepstrumPlan& plan, Column z) {
  const std::size_t points = plan.points;
  std::size_t span = 1;
  if (std::countr_zero(points) % 2 == 1) {
    for (std::size_t i = 0; i < points; i += 2) {
      const Complex a = get(z, i), b = get(z, i + 1);
      put(z, i, plus(a, b));
      put(z, i + 1, minus(a, b));
    }
    span = 2;
  }
  for (; span < points; span *= 4) {
    const std::size_t step = points / (2 * span);
    for (std::size_t k = 0; k < span; ++k) {
      const Complex inner = twiddle(plan, 2 * k * step), outer = twiddle(plan, k * step);
      for (std::size_t i = k; i < points; i += 4 * span) {
        const Complex a = get(z, i), b = times(get(z, i + span), inner);
        const Complex c = get(z, i + 2 * span), d = times(get(z, i + 3 * span), inner);
        const Complex sum = plus(a, b), gap = minus(a, b);
        const Complex e = times(plus(c, d), outer), f = times(minus(c, d), outer);
        put(z, i, plus(sum, e));
        put(z, i + span, {gap.re + f.im, gap.im - f.re});
        put(z, i + 2 * span, minus(sum, e));
        put(z, i + 3 * span, {gap.re - f.im, gap.im + f.re});
      }
    }
  }
}

/// Untangles the transforms of the even and odd samples into power at bins 0 to `points`.
void power_spectrum(const CepstrumPlan& plan, Column z, Column power) {
  const std::size_t points = plan.points;
  for (std::size_t k = 0; k <= points / 2; ++k) {
    const Complex a = get(z, k), b = get(z, (points - k) & (points - 1));
    const Complex even{a.re + b.re, a.im - b.im};
    const Complex odd = times({a.im + b.im, b.re - a.re}, twiddle(plan, k));
    const Complex low = plus(even, odd), high = minus(even, odd);
    power.set(k, hn::MulAdd(low.re, low.re, low.im * low.im) * all(0.25F));
    power.set(points - k, hn::MulAdd(high.re, high.re, high.im * high.im) * all(0.25F));
  }
}

HWY_INLINE V weighted_sum(std::span<const float> weights, Column values, std::size_t first) {
  V sum = all(0);
  for (std::size_t i = 0; i < weights.size(); ++i) {
    sum = hn::MulAdd(all(weights[i]), values[first + i], sum);
  }
  return sum;
}

/// Replaces autocorrelations 0 to `order` by the cepstra of their all-pole model (Levinson-Durbin).
void all_pole_cepstra(std::size_t order, Column r, Column a) {
  V error = r[0];
  for (std::size_t i = 1; i <= order; ++i) {
    V rest = r[i];
    for (std::size_t j = 1; j < i; ++j) rest = hn::NegMulAdd(a[j], r[i - j], rest);
    // Rounding must not make the filter unstable, nor the error vanish.
    const V reflection = hn::Min(hn::Max(rest / error, all(-0.9999F)), all(0.9999F));
    for (std::size_t j = 1; 2 * j <= i; ++j) {
      const V low = a[j], high = a[i - j];
      a.set(j, hn::NegMulAdd(reflection, high, low));
      a.set(i - j, hn::NegMulAdd(reflection, low, high));
    }
    a.set(i, reflection);
    error = hn::Max(error * hn::NegMulAdd(reflection, reflection, all(1)), all(filter_floor));
  }
  r.set(0, hn::Log(Floats(), error));
  for (std::size_t n = 1; n <= order; ++n) {
    V sum = all(0);
    for (std::size_t k = 1; k < n; ++k) sum = hn::MulAdd(all(k) * r[k], a[n - k], sum);
    r.set(n, a[n] + sum / all(n));
  }
}

void cepstra_kernel(std::span<const float> samples, const Framing& framing,
                    const CepstrumPlan& plan, std::size_t begin, std::size_t end,
                    numeric::Matrix& cepstra) {
  const std::size_t stride = tile_frames + (framing.window - 1) / framing.shift;
  std::vector<float> tile(framing.shift * stride);
  std::vector<std::size_t> offsets(framing.window);
  for (std::size_t j = 0; j < offsets.size(); ++j) {
    offsets[j] = j % framing.shift * stride + j / framing.shift;
  }
  const std::size_t bands = plan.filters.size(), outputs = plan.transform.rows();
  const auto memory = hwy::AllocateAligned<float>((3 * plan.points + 1 + bands + outputs) * lanes);
  const Column z{memory.get()}, power{z.data + 2 * plan.points * lanes};
  const Column mel{power.data + (plan.points + 1) * lanes}, out{mel.data + bands * lanes};

  for (std::size_t t = begin; t < end; t += lanes) {
    const std::size_t in_tile = (t - begin) % tile_frames;
    if (in_tile == 0) {
      deal_samples(samples, framing.first_sample(t), framing.shift, stride, tile.data());
    }
    load_frames(tile.data() + in_tile, offsets, framing.gain, plan, z);
    fft(plan, z);
    power_spectrum(plan, z, power);
    for (std::size_t m = 0; m < bands; ++m) {
      mel.set(m, weighted_sum(plan.filters[m].weights, power, plan.filters[m].first_bin));
    }
    for (std::size_t m = 0; m < bands; ++m) {
      const V floored = plan.has_filterbank_floor ? hn::Max(mel[m], all(filterbank_floor))
                                                  : mel[m] + all(filter_floor);
      const V log = hn::Log(Floats(), floored);
      mel.set(m, plan.all_pole ? hn::Exp(Floats(), log * all(1.0F / 3)) : log);
    }
    for (std::size_t c = 0; c < outputs; ++c) {
      out.set(c, weighted_sum(plan.transform.row(c), mel, 0));
    }
    if (plan.all_pole) all_pole_cepstra(outputs - 1, out, mel);
    for (std::size_t lane = 0; lane < std::min(lanes, end - t); ++lane) {
      const std::span<float> row = cepstra.row(t + lane);
      const float* from = (outputs == 0 ? mel : out).data + plan.first_cepstrum * lanes + lane;
      for (std::size_t c = 0; c < row.size(); ++c) row[c] = from[c * lanes];
    }
  }
}

}  // namespace earmark::features::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace earmark::features {

HWY_EXPORT(cepstra_kernel);

void cepstra_of_frames(std::span<const float> samples, const Framing& framing,
                       const CepstrumPlan& plan, std::size_t begin, std::size_t end,
                       numeric::Matrix& cepstra) {
  HWY_DYNAMIC_DISPATCH(cepstra_kernel)(samples, framing, plan, begin, end, cepstra);
}

}  // namespace earmark::features
#endif
