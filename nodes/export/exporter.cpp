#include "nodes/export/exporter.hpp"

#include <utility>

#include "nodes/audio/source.hpp"
#include "nodes/lists/table_cell.hpp"
#include "nodes/vectors/domain.hpp"

namespace earmark::exports {
namespace {

std::string numbers_of(const api::Piece& piece, const std::string& output, const Format& format) {
  if (format.value_name == features::Features::port_name) {
    const auto& features = piece.get<features::Features>(output);
    return format.kind == Format::Kind::ark   ? kaldi_matrix(features.frames)
           : format.kind == Format::Kind::npy ? npy_array(features.frames)
                                              : htk_parameters(features);
  }
  const std::span<const float> values = format.value_name == vectors::CentredEmbedding::port_name
                                            ? piece.get<vectors::CentredEmbedding>(output).direction
                                            : piece.get<vectors::Embedding>(output).values;
  return format.kind == Format::Kind::ark ? kaldi_vector(values) : npy_array(values);
}

}  // namespace

Exporter::Exporter(const ExportOptions& options, std::string output, const std::string& key_table,
                   graph::Observer& observer)
    : format_(options.format),
      output_(std::move(output)),
      observer_(observer),
      destination_(options) {
  if (!key_table.empty()) key_table_.emplace(key_table).write("key\tpath\tside\tstart\n");
}

std::string Exporter::claim(const std::string& wanted, const std::string& owner) {
  const bool is_new = !keys_.knows(owner);
  const std::string& key = keys_.claim(wanted, owner);
  if (is_new && key != wanted) {
    observer_.note(fmt::format("{}: the key {} is taken, so it has {}", path_, wanted, key));
  }
  return key;
}

void Exporter::add(const api::Piece& piece) {
  if (piece.path != path_) {
    write_speech();
    path_ = piece.path;
    // What failed keeps its key too, so that repairing a file does not rename the others.
    recording_key_ = claim(key_from_name(piece.name), path_);
  }
  if (!piece.failure.empty()) return;
  const std::string side = piece.side ? "-" + audio::side_name(*piece.side) : "";
  const std::string part = piece.part > 0 ? fmt::format("-part{:03}", piece.part) : "";
  if (!pieces_seen_.insert(path_ + '\0' + side + part).second) {
    return observer_.note(graph::about(path_, "is named twice, and written once"));
  }
  const auto key_with = [&](const std::string& suffix) {
    return suffix.empty() ? recording_key_ : claim(recording_key_ + suffix, path_ + '\0' + suffix);
  };

  if (format_.value_name == sad::Speech::port_name) {
    Track& track = tracks_[piece.side];
    track.key = key_with(format_.kind == Format::Kind::rttm ? "" : side);
    return append_spans(track.spans, piece.get<sad::Speech>(output_), piece.start_s);
  }
  write(key_with(side + part), piece.side, piece.start_s, numbers_of(piece, output_, format_));
}

void Exporter::write_speech() {
  for (const auto& [side, track] : std::exchange(tracks_, {})) {
    write(track.key, side, 0,
          format_.kind == Format::Kind::rttm ? rttm_lines(track.key, side.value_or(0), track.spans)
          : format_.kind == Format::Kind::segments ? kaldi_segment_lines(track.key, track.spans)
                                                   : audacity_labels(track.spans));
  }
}

void Exporter::write(const std::string& key, std::optional<int> side, double start_s,
                     std::string_view bytes) {
  const std::string refusal = destination_.write(key, bytes);
  if (!refusal.empty()) return observer_.failure(path_, refusal);
  ++key_count_;
  if (!key_table_) return;
  key_table_->write(fmt::format("{}\t{}\t{}\t{:.3f}\n", lists::table_cell(key),
                                lists::table_cell(path_), side ? audio::side_name(*side) : "",
                                start_s));
}

void Exporter::commit() {
  write_speech();
  if (key_count_ == 0) return;
  destination_.commit();
  if (key_table_) key_table_->commit();
}

}  // namespace earmark::exports
