#pragma once

#include <algorithm>
#include <utility>

#include "graph/node_type.hpp"

// A node is a struct:
//
//   struct Gain {
//     struct Options { double gain_db = 0; };
//     static void describe(graph::Spec& spec, Options& options) {
//       spec.node("audio.gain", graph::Scope::segment, "Makes the audio louder.");
//       spec.inputs({"audio"});
//       spec.option("gain_db", options.gain_db, {-60, 60}, "How much louder.");
//     }
//     Options options;
//     Waveform operator()(const Waveform& audio) const;
//   };
//   registry.add(graph::node_type<Gain>());
//
// It is built as `Node{options}`, and called from many threads. Without options it has
// `describe(spec)` and is built as `Node{}`. What it throws fails one segment, model or trial.
//
// The call operator's parameters, in any order:
//   const T&        a port: the output of a node of this scope; in a trial, of any scope
//   const T*        a port that may be left unconnected
//   Each<T>         a model node's port: a segment node's output for each enrolment segment
//   Part<T>         a port that takes the trained part of the node it is connected to
//   const Segment&, const Model&, Notes&    no port: the item at hand
//
// To avoid a copy, it may return Shared<T>. A null one passes on its first input, a `const T&`.
//
// A node with `using Trained = T;` is built as `Node{options, std::shared_ptr<const T>}`, and has
//   static T fit(const Options&, const Examples&);              a recording or segment node
//   static T refit(const Options&, const T&, const Examples&);  and optionally, on unlabelled input
//   static T calibrate(const Options&, const Development&);     or a trial node; null until then
namespace earmark::graph {

template <class T>
using Shared = std::shared_ptr<const T>;

template <class T>
class Each {
 public:
  explicit Each(const std::vector<const void*>& values) : values_(&values) {}

  std::size_t size() const { return values_->size(); }
  const T& operator[](std::size_t i) const { return *static_cast<const T*>((*values_)[i]); }

 private:
  const std::vector<const void*>* values_;
};

template <class T>
class Part {
 public:
  explicit Part(const T& part) : part_(&part) {}

  const T& operator*() const { return *part_; }
  const T* operator->() const { return part_; }

 private:
  const T* part_;
};

namespace detail {

template <class T, PortSpec::Kind kind>
struct PortParameter {
  static constexpr bool is_port = true;
  static PortSpec port() { return {kind, type_of<T>()}; }
  static const T* pointer(const Call& call, std::size_t i) {
    return static_cast<const T*>(call.ports[i]);
  }
};

template <class T>
struct Parameter : PortParameter<T, PortSpec::Kind::value> {
  static const T& get(const Call& call, std::size_t i) { return *Parameter::pointer(call, i); }
};
template <class T>
struct Parameter<const T*> : PortParameter<T, PortSpec::Kind::optional> {
  static const T* get(const Call& call, std::size_t i) { return Parameter::pointer(call, i); }
};
template <class T>
struct Parameter<Part<T>> : PortParameter<T, PortSpec::Kind::part> {
  static Part<T> get(const Call& call, std::size_t i) {
    return Part<T>(*Parameter::pointer(call, i));
  }
};
template <class T>
struct Parameter<Each<T>> : PortParameter<T, PortSpec::Kind::each> {
  static Each<T> get(const Call& call, std::size_t i) {
    return Each<T>(*static_cast<const std::vector<const void*>*>(call.ports[i]));
  }
};

template <auto member>
struct ContextParameter {
  static constexpr bool is_port = false;
  static auto& get(const Call& call, std::size_t /*port*/) {
    if (call.*member == nullptr) fail("a node asks for an item that its scope does not have");
    return *(call.*member);
  }
};
template <>
struct Parameter<Segment> : ContextParameter<&Call::segment> {};
template <>
struct Parameter<Model> : ContextParameter<&Call::model> {};
template <>
struct Parameter<Notes> : ContextParameter<&Call::notes> {};

template <class T>
struct Returned {
  static const ValueType* type() { return type_of<T>(); }
  static Value value(T&& output) { return std::make_shared<T>(std::move(output)); }
};
template <class T>
struct Returned<Shared<T>> : Returned<T> {
  static Value value(Shared<T>&& output) { return std::move(output); }
};

template <class Method>
struct Signature;

template <class Node, class Output, class... Arguments>
struct Signature<Output (Node::*)(Arguments...) const> {
  template <class T>
  using Of = Parameter<std::remove_cvref_t<T>>;

  static void declare(NodeType& type) {
    type.output = Returned<Output>::type();
    [[maybe_unused]] const auto add = [&]<class P>(P) {
      if constexpr (P::is_port) type.ports.push_back(P::port());
    };
    (add(Of<Arguments>{}), ...);
  }

  static constexpr std::size_t ports_before(std::size_t parameter) {
    const std::array<bool, sizeof...(Arguments)> is_port{Of<Arguments>::is_port...};
    return std::count(is_port.begin(), is_port.begin() + parameter, true);
  }

  static Value call(const Node& node, const Call& call) {
    return [&]<std::size_t... i>(std::index_sequence<i...>) {
      return Returned<Output>::value(node(Of<Arguments>::get(call, ports_before(i))...));
    }
    (std::index_sequence_for<Arguments...>{});
  }
};

template <class Node>
typename Node::Options options_from(const Settings& settings) {
  typename Node::Options options{};
  Spec spec;
  Node::describe(spec, options);
  assign(spec, settings);
  return options;
}

template <class Node>
std::shared_ptr<const Node> build(const Settings& settings, const Value& part) {
  if constexpr (requires { typename Node::Trained; }) {
    return std::shared_ptr<const Node>(
        new Node{options_from<Node>(settings),
                 std::static_pointer_cast<const typename Node::Trained>(part)});
  } else if constexpr (requires { typename Node::Options; }) {
    return std::shared_ptr<const Node>(new Node{options_from<Node>(settings)});
  } else {
    return std::make_shared<Node>();
  }
}

template <class Node>
void declare_training(NodeType& type) {
  using Trained = typename Node::Trained;
  type.part = type_of<Trained>();
  if constexpr (requires { Node::fit; }) {
    type.fit = [](const Settings& settings, const Examples& examples) -> Value {
      return std::make_shared<Trained>(Node::fit(options_from<Node>(settings), examples));
    };
  } else {
    type.calibrate = [](const Settings& settings, const Development& development) -> Value {
      return std::make_shared<Trained>(Node::calibrate(options_from<Node>(settings), development));
    };
  }
  if constexpr (requires { Node::refit; }) {
    type.refit = [](const Settings& settings, const Value& part, const Examples& examples) {
      const auto& before = *static_cast<const Trained*>(part.get());
      return Value(
          std::make_shared<Trained>(Node::refit(options_from<Node>(settings), before, examples)));
    };
  }
}

}  // namespace detail

template <class Node>
NodeType node_type() {
  using Signature = detail::Signature<decltype(&Node::operator())>;
  NodeType type;
  if constexpr (requires { typename Node::Options; }) {
    typename Node::Options defaults{};
    Node::describe(type.spec, defaults);
    for (OptionSpec& option : type.spec.options) option.assign = nullptr;
  } else {
    Node::describe(type.spec);
  }
  Signature::declare(type);
  type.make = [](const Settings& settings, const Value& part) -> NodeFunction {
    return [node = detail::build<Node>(settings, part)](const Call& call) {
      return Signature::call(*node, call);
    };
  };
  if constexpr (requires { typename Node::Trained; }) detail::declare_training<Node>(type);
  return type;
}

}  // namespace earmark::graph
