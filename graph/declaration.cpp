#include "graph/declaration.hpp"

#include <toml++/toml.h>

#include <algorithm>

#include "graph/error.hpp"

namespace earmark::graph {
namespace {

Place place_of(const toml::source_region& region) {
  return {region.begin.line, region.begin.column};
}

/// A value that no option can hold becomes std::monostate.
Setting setting_of(const toml::node& node) {
  if (const auto* flag = node.as_boolean()) return flag->get();
  if (const auto* whole = node.as_integer()) return whole->get();
  if (const auto* number = node.as_floating_point()) return number->get();
  if (const auto* text = node.as_string()) return text->get();
  const auto* array = node.as_array();
  if (array == nullptr) return {};
  std::vector<double> numbers;
  for (const toml::node& element : *array) {
    const auto number = element.value<double>();
    if (!number) return {};
    numbers.push_back(*number);
  }
  return numbers;
}

Placed<Setting> placed(const toml::key& key, const toml::node& node) {
  return {setting_of(node), place_of(key.source()), place_of(node.source())};
}

class DeclarationReader {
 public:
  explicit DeclarationReader(Diagnostics& diagnostics) : diagnostics_(diagnostics) {}

  void read_file(const toml::table& file) {
    for (const auto& [key, value] : file) {
      const auto* scope = std::ranges::find(scope_names, key.str());
      if (scope != scope_names.end()) {
        for (const auto& [name, node] : table(key, value)) {
          read_node(static_cast<Scope>(scope - scope_names.begin()), name, node);
        }
      } else if (key == "description") {
        result.description = as_text(key.str(), placed(key, value)).value;
      } else if (key == "output") {
        read_links(table(key, value), result.outputs);
      } else if (key == "training" || key == "search") {
        for (const auto& [name, option] : table(key, value)) {
          (key == "search" ? result.search : result.training)[std::string(name.str())] =
              placed(name, option);
        }
      } else {
        const std::vector<std::string> known{"description", "training", "search", "recording",
                                             "segment",     "model",    "trial",  "output"};
        diagnostics_.add(place_of(key.source()),
                         fmt::format("unknown key '{}'; {}", key.str(), suggest(key.str(), known)));
      }
    }
    std::ranges::stable_sort(result.nodes, std::less<>(), &NodeDeclaration::place);
  }

  void read_override(const std::string& text) {
    const Place place{.override_text = text};
    const std::size_t equals = text.find('=');
    const std::size_t dot = text.substr(0, equals).find('.');
    if (equals == std::string::npos || dot == std::string::npos ||
        text.size() > max_pipeline_line_bytes) {
      return diagnostics_.add(place, "expected NODE.OPTION=VALUE");
    }
    const std::string name = text.substr(0, dot);
    const std::string key = text.substr(dot + 1, equals - dot - 1);
    const Placed<Setting> value{parse_value(text.substr(equals + 1)), place, place};
    const auto node = std::ranges::find(result.nodes, name, &NodeDeclaration::name);
    if (name == "output") {
      result.outputs[key] = as_text(key, value);
    } else if (name == "training") {
      result.training[key] = value;
    } else if (name == "search" && node == result.nodes.end()) {
      result.search[key] = value;
    } else if (node == result.nodes.end()) {
      std::vector<std::string> names(result.nodes.size());
      std::ranges::transform(result.nodes, names.begin(), &NodeDeclaration::name);
      diagnostics_.add(place, fmt::format("no node is named '{}'; {}", name, suggest(name, names)));
    } else if (key.starts_with("in.")) {
      node->inputs[key.substr(3)] = as_text(key, value);
      if (node->inputs[key.substr(3)].value.empty()) node->inputs.erase(key.substr(3));
    } else {
      if (key == "type") node->options.clear();
      set(*node, key, value);
    }
  }

  Declaration result;

 private:
  /// On a command line, text needs no quotes.
  static Setting parse_value(const std::string& text) {
    try {
      return setting_of(*toml::parse("value = " + text).get("value"));
    } catch (const toml::parse_error&) {
      return text;
    }
  }

  const toml::table& table(const toml::key& key, const toml::node& node) {
    static const toml::table empty;
    if (node.is_table()) return *node.as_table();
    diagnostics_.add(place_of(node.source()), fmt::format("'{}' must be a table", key.str()));
    return empty;
  }

  Placed<std::string> as_text(std::string_view key, const Placed<Setting>& setting) {
    const auto* text = std::get_if<std::string>(&setting.value);
    if (text == nullptr) {
      diagnostics_.add(setting.value_place, fmt::format("'{}' must be text in quotes", key));
    }
    return {text != nullptr ? *text : "", setting.key_place, setting.value_place};
  }

  void read_links(const toml::table& entries, Links& links) {
    for (const auto& [key, value] : entries) {
      links[std::string(key.str())] = as_text(key.str(), placed(key, value));
    }
  }

  void set(NodeDeclaration& node, const std::string& key, const Placed<Setting>& value) {
    if (key == "type") {
      node.type = as_text(key, value);
    } else if (key == "updates") {
      node.updates = as_text(key, value);
    } else {
      node.options[key] = value;
    }
  }

  void read_node(Scope scope, const toml::key& name, const toml::node& body) {
    NodeDeclaration node{std::string(name.str()), scope, place_of(name.source())};
    for (const auto& [key, value] : table(name, body)) {
      if (key == "in") {
        read_links(table(key, value), node.inputs);
      } else {
        set(node, std::string(key.str()), placed(key, value));
      }
    }
    if (body.is_table()) result.nodes.push_back(std::move(node));
  }

  Diagnostics& diagnostics_;
};

/// Short lines also bound how deeply keys can nest.
void check_line_lengths(std::string_view text, Diagnostics& diagnostics) {
  for (std::size_t line = 1, start = 0; start < text.size(); ++line) {
    const std::size_t end = std::min(text.find('\n', start), text.size());
    if (end - start > max_pipeline_line_bytes) {
      diagnostics.add({line, 1}, fmt::format("the line is longer than the limit of {} bytes",
                                             max_pipeline_line_bytes));
    }
    start = end + 1;
  }
}

}  // namespace

Declaration declare(std::string_view text, std::span<const std::string> overrides,
                    Diagnostics& diagnostics) {
  check_line_lengths(text, diagnostics);
  diagnostics.throw_if_any();
  DeclarationReader reader(diagnostics);
  try {
    reader.read_file(toml::parse(text));
  } catch (const toml::parse_error& error) {
    diagnostics.add(place_of(error.source()), std::string(error.description()));
    diagnostics.throw_if_any();
  }
  if (reader.result.nodes.size() > max_pipeline_nodes) {
    diagnostics.add(reader.result.nodes[max_pipeline_nodes].place,
                    fmt::format("more nodes than the limit of {}", max_pipeline_nodes));
    diagnostics.throw_if_any();
  }
  for (const std::string& text_of_override : overrides) reader.read_override(text_of_override);
  return std::move(reader.result);
}

}  // namespace earmark::graph
