#include "nodes/scoring/model_bank.hpp"

#include <algorithm>
#include <cmath>

#include "graph/failure.hpp"
#include "graph/parallel.hpp"

namespace earmark::scoring {

ModelBank::ModelBank(const gmm::Mixture& background, std::size_t models, Precision precision)
    : models_(models), layout_{background.dimensions(), gmm::round_up(models, gmm::panel_size)} {
  const std::size_t cells = background.size() * layout_.stride;
  if (precision == Precision::bytes) layout_.byte_pairs.resize(cells * layout_.pair_rows());
  if (precision == Precision::floats) layout_.floats.resize(cells * layout_.dimensions);
  layout_.units.resize(cells);
  layout_.constants.resize(cells);
}

void ModelBank::set(std::size_t model, const gmm::Mixture& background,
                    const numeric::Matrix& shifts) {
  expect_background(background);
  if (model >= models_ || shifts.rows() != background.size() ||
      shifts.columns() != layout_.dimensions) {
    throw std::runtime_error("a model does not fit its bank");
  }
  const std::size_t stride = layout_.stride;
  std::vector<float> u(2 * layout_.pair_rows());
  for (std::size_t g = 0; g < background.size(); ++g) {
    float largest = 1e-6F;
    for (std::size_t d = 0; d < layout_.dimensions; ++d) {
      u[d] = shifts(g, d) * background.tables().inverse_deviations(g, d);
      largest = std::max(largest, std::abs(u[d]));
    }
    const float unit = layout_.floats.empty() ? largest / 127 : 1;
    if (layout_.floats.empty()) {
      for (float& value : u) value = std::nearbyint(value / unit);
      for (std::size_t p = 0; p < layout_.pair_rows(); ++p) {
        layout_.byte_pairs[(g * layout_.pair_rows() + p) * stride + model] =
            static_cast<std::int16_t>(static_cast<int>(u[2 * p + 1]) * 256 +
                                      (static_cast<int>(u[2 * p]) & 0xFF));
      }
    } else {
      for (std::size_t d = 0; d < layout_.dimensions; ++d) {
        layout_.floats[(g * layout_.dimensions + d) * stride + model] = u[d];
      }
    }
    float squares = 0;
    for (const float value : u) squares += value * value;
    layout_.units[g * stride + model] = unit;
    layout_.constants[g * stride + model] = -squares * unit * unit / 2;
  }
}

std::vector<double> ModelBank::score(const gmm::Mixture& background, const gmm::Frames& frames,
                                     const gmm::Selection& selection) const {
  expect_background(background);
  frames.expect_dimensions(background.dimensions());
  selection.expect_shape(frames.size(), background.size());
  if (frames.size() == 0) throw graph::NothingToUse("no speech was found to score");
  // Each block reads the whole bank, so they are long and of equal size.
  constexpr std::size_t most_block_frames = 6000;
  const std::size_t blocks = (frames.size() + most_block_frames - 1) / most_block_frames;
  std::vector<std::vector<double>> totals(blocks, std::vector<double>(models_));
  graph::for_each_block(blocks, 1, [&](std::size_t block, std::size_t next) {
    add_bank_ratios(layout_, background, frames, selection, block * frames.size() / blocks,
                    next * frames.size() / blocks, totals[block]);
  });
  std::vector<double> means(models_);
  for (const std::vector<double>& block : totals) {
    for (std::size_t m = 0; m < models_; ++m) means[m] += block[m] / frames.size();
  }
  return means;
}

void ModelBank::expect_background(const gmm::Mixture& background) const {
  if (background.dimensions() == layout_.dimensions &&
      background.size() * layout_.stride == layout_.units.size()) {
    return;
  }
  throw std::runtime_error("the cohort was made from another UBM; train the system again");
}

void ModelBank::loaded() const {
  const std::size_t cells = layout_.units.size();
  const bool in_bytes = layout_.floats.empty();
  const std::size_t values = in_bytes ? layout_.byte_pairs.size() : layout_.floats.size();
  if (cells == 0 || models_ > cells || layout_.stride != gmm::round_up(models_, gmm::panel_size) ||
      layout_.constants.size() != cells ||
      values / cells != (in_bytes ? layout_.pair_rows() : layout_.dimensions)) {
    throw std::runtime_error("a stored cohort does not have the shape it states");
  }
}

}  // namespace earmark::scoring
