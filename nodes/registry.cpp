#include "nodes/registry.hpp"

#include "nodes/audio/window_node.hpp"

namespace earmark {

// Each stage defines its function beside its nodes.
// clang-format off
namespace audio { void add_audio_nodes(graph::Registry& registry); }
namespace diarization { void add_diarization_nodes(graph::Registry& registry); }
namespace features { void add_features_nodes(graph::Registry& registry); }
namespace sad { void add_energy_sad_nodes(graph::Registry& registry); }
namespace channel { void add_line_simulator_nodes(graph::Registry& registry); }
namespace gmm { void add_gmm_nodes(graph::Registry& registry); }
namespace sad { void add_hmm_sad_nodes(graph::Registry& registry); }
namespace channel { void add_mapping_nodes(graph::Registry& registry); }
namespace adaptation { void add_map_nodes(graph::Registry& registry); }
namespace scoring { void add_cohort_nodes(graph::Registry& registry); }
namespace scoring { void add_calibrated_nodes(graph::Registry& registry); }
namespace vectors { void add_vector_segment_nodes(graph::Registry& registry); }
namespace vectors { void add_vector_model_nodes(graph::Registry& registry); }
namespace vectors { void add_vector_calibrated_nodes(graph::Registry& registry); }
namespace vectors { void add_whitening_node(graph::Registry& registry); }
namespace neural { void add_neural_diarization_nodes(graph::Registry& registry); }
namespace neural { void add_neural_embedding_nodes(graph::Registry& registry); }
// clang-format on

const graph::Registry& standard_nodes() {
  static const graph::Registry registry = [] {
    graph::Registry made;
    audio::add_audio_nodes(made);
    audio::add_window_node(made);
    diarization::add_diarization_nodes(made);
    features::add_features_nodes(made);
    sad::add_energy_sad_nodes(made);
    channel::add_line_simulator_nodes(made);
    gmm::add_gmm_nodes(made);
    sad::add_hmm_sad_nodes(made);
    channel::add_mapping_nodes(made);
    adaptation::add_map_nodes(made);
    scoring::add_cohort_nodes(made);
    scoring::add_calibrated_nodes(made);
    vectors::add_vector_segment_nodes(made);
    vectors::add_vector_model_nodes(made);
    vectors::add_vector_calibrated_nodes(made);
    vectors::add_whitening_node(made);
    neural::add_neural_diarization_nodes(made);
    neural::add_neural_embedding_nodes(made);
    return made;
  }();
  return registry;
}

}  // namespace earmark
