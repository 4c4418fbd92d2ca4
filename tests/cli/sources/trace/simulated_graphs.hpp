// The simulated driver's streams, events and graphs. Work runs as soon as it is asked for, unless its stream
// is being captured. Like the real driver, it refuses an update to a graph of another shape.
#pragma once

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "trace/driver.hpp"

struct Function {
  std::string name;
  /// Empty for the scan.
  std::function<void(void**, unsigned)> run;
  std::vector<size_t> parameter_sizes;
};

int run_kernel(const Function& function, unsigned threads, void** arguments);

struct Graph;

struct Node {
  enum Type { kernel = 0, fill = 2, child = 4 } type;
  std::vector<Node*> after;
  warpmend::tracer::KernelNode launch{};
  std::vector<std::string> arguments;
  std::vector<void*> pointers;
  warpmend::tracer::MemsetNode target{};
  Graph* graph = nullptr;
  /// In a copy, the node that it was made from.
  const Node* original = nullptr;

  void set_launch(const warpmend::tracer::KernelNode& given) {
    std::vector<std::string> values;
    for (const size_t size : static_cast<Function*>(given.function)->parameter_sizes)
      values.emplace_back(static_cast<char*>(given.arguments[values.size()]), size);
    arguments = values;
    pointers.clear();
    for (auto& value : arguments) pointers.push_back(value.data());
    launch = {given.function, given.grid, given.block, given.shared_bytes, pointers.data()};
  }
};

struct Graph {
  std::vector<Node*> nodes;

  Node* add(Node::Type type, Node* const* after, size_t count) {
    return nodes.emplace_back(new Node{type, {after, after + count}});
  }
  size_t index_of(const Node* node) const { return std::ranges::find(nodes, node) - nodes.begin(); }

  Graph* copy() const {
    auto* made = new Graph;
    for (const Node* node : nodes) made->nodes.push_back(new Node{.type = node->type, .original = node});
    for (size_t i = 0; i < nodes.size(); ++i) {
      for (const Node* earlier : nodes[i]->after)
        made->nodes[i]->after.push_back(made->nodes[index_of(earlier)]);
      if (nodes[i]->graph) made->nodes[i]->graph = nodes[i]->graph->copy();
    }
    made->take_parameters(*this);
    return made;
  }

  bool has_shape_of(const Graph& other) const {
    return std::ranges::equal(nodes, other.nodes, [&](const Node* a, const Node* b) {
      const auto same = [&](const Node* x, const Node* y) { return index_of(x) == other.index_of(y); };
      return a->type == b->type && std::ranges::equal(a->after, b->after, same) &&
             (!a->graph || a->graph->has_shape_of(*b->graph));
    });
  }

  void take_parameters(const Graph& other) {
    for (size_t i = 0; i < nodes.size(); ++i) {
      if (nodes[i]->type == Node::kernel) nodes[i]->set_launch(other.nodes[i]->launch);
      if (nodes[i]->graph) nodes[i]->graph->take_parameters(*other.nodes[i]->graph);
      nodes[i]->target = other.nodes[i]->target;
    }
  }

  /// Of the nodes that are ready, the latest first: what relies on their order of creation then fails.
  void run() const {
    std::set<const Node*> ended;
    const auto is_ready = [&](const Node* node) {
      return !ended.contains(node) &&
             std::ranges::all_of(node->after, [&](const Node* each) { return ended.contains(each); });
    };
    while (ended.size() < nodes.size()) {
      const Node* node = *std::find_if(nodes.rbegin(), nodes.rend(), is_ready);
      const auto& launch = node->launch;
      if (node->type == Node::kernel)
        run_kernel(*static_cast<Function*>(launch.function), launch.grid[0] * launch.block[0],
                   launch.arguments);
      if (node->type == Node::fill)
        memset(reinterpret_cast<void*>(node->target.target), node->target.value, node->target.width);
      if (node->graph) node->graph->run();
      ended.insert(node);
    }
  }
};

/// Where a stream, or an event, stands in a capture.
struct Capture {
  Graph* graph = nullptr;
  std::vector<Node*> last;

  Node* add(Node::Type type) { return (last = {graph->add(type, last.data(), last.size())}).front(); }
};

/// By stream or event.
inline std::map<void*, Capture> captures;

inline Capture* capture_of(void* stream) {
  const auto found = captures.find(stream);
  return found == captures.end() ? nullptr : &found->second;
}

constexpr int update_failure = 910;

extern "C" {

int cuStreamCreate(unsigned** stream, unsigned flags) { return *stream = new unsigned(flags), 0; }
int cuStreamGetFlags(const unsigned* stream, unsigned* flags) { return *flags = *stream, 0; }
int cuStreamSynchronize(void*) { return 0; }
int cuEventCreate(void** event, unsigned) { return *event = new char, 0; }
int cuEventSynchronize(void*) { return 0; }
int cuEventRecord(void* event, void* stream) {
  if (capture_of(stream)) captures[event] = *capture_of(stream);
  return 0;
}
int cuStreamWaitEvent(void* stream, void* event, unsigned) {
  if (!capture_of(event)) return 0;
  auto& capture = captures[stream];
  capture.graph = captures[event].graph;
  for (Node* node : captures[event].last) capture.last.push_back(node);
  return 0;
}

int cuStreamBeginCapture_v2(void* stream, int) { return captures[stream] = {new Graph}, 0; }
int cuStreamIsCapturing(void* stream, int* status) { return *status = capture_of(stream) != nullptr, 0; }
int cuStreamGetCaptureInfo_v2(void* stream, int*, void*, void*, Node* const** last, size_t* count) {
  return *last = captures.at(stream).last.data(), *count = captures.at(stream).last.size(), 0;
}
int cuStreamEndCapture(void* stream, Graph** graph) {
  return *graph = captures.at(stream).graph, captures.clear(), 0;
}

int cuGraphCreate(Graph** graph, unsigned) { return *graph = new Graph, 0; }
int cuGraphClone(Graph** copy, const Graph* graph) { return *copy = graph->copy(), 0; }
int cuGraphDestroy(Graph*) { return 0; }
int cuGraphGetNodes(const Graph* graph, Node** nodes, size_t* count) {
  if (nodes) std::ranges::copy(graph->nodes, nodes);
  return *count = graph->nodes.size(), 0;
}
int cuGraphGetEdges(const Graph* graph, Node** from, Node** to, size_t* count) {
  *count = 0;
  for (Node* node : graph->nodes) {
    for (Node* earlier : node->after) {
      if (from) from[*count] = earlier, to[*count] = node;
      ++*count;
    }
  }
  return 0;
}
int cuGraphNodeGetType(const Node* node, int* type) { return *type = node->type, 0; }
int cuGraphKernelNodeGetParams_v2(const Node* node, warpmend::tracer::KernelNode* launch) {
  return *launch = node->launch, 0;
}
int cuGraphMemsetNodeGetParams(const Node* node, warpmend::tracer::MemsetNode* target) {
  return *target = node->target, 0;
}
int cuGraphChildGraphNodeGetGraph(const Node* node, Graph** graph) { return *graph = node->graph, 0; }
int cuGraphAddKernelNode_v2(Node** node, Graph* graph, Node** after, size_t count,
                            const warpmend::tracer::KernelNode* launch) {
  return (*node = graph->add(Node::kernel, after, count))->set_launch(*launch), 0;
}
int cuGraphAddChildGraphNode(Node** node, Graph* graph, Node** after, size_t count, const Graph* child) {
  return (*node = graph->add(Node::child, after, count))->graph = child->copy(), 0;
}
int cuGraphAddDependencies(Graph*, Node** from, Node** to, size_t) {
  if (std::ranges::count((*to)->after, *from) != 0) return 1;
  return (*to)->after.push_back(*from), 0;
}
int cuGraphDestroyNode(Node*) { return 801; }

int cuGraphInstantiateWithFlags(Graph** executable, const Graph* graph, unsigned long) {
  return *executable = graph->copy(), 0;
}
int cuGraphLaunch(const Graph* executable, void*) {
  if (getenv("SHOW_REPLAYS")) fputs("replay\n", stderr);
  return executable->run(), 0;
}
int cuGraphExecDestroy(Graph*) { return 0; }
int cuGraphExecUpdate_v2(Graph* executable, const Graph* graph, void*) {
  // Stands for any update that works for the program's graph, and not for the one with scans.
  const bool is_refused = getenv("REFUSE_LARGE_UPDATES") && graph->nodes.size() > 1;
  if (is_refused || !executable->has_shape_of(*graph)) return update_failure;
  return executable->take_parameters(*graph), 0;
}
int cuGraphExecKernelNodeSetParams_v2(Graph* executable, const Node* node,
                                      const warpmend::tracer::KernelNode* launch) {
  const auto found = std::ranges::find(executable->nodes, node, &Node::original);
  if (found == executable->nodes.end() || getenv("REFUSE_NEW_ARGUMENTS")) return 1;
  return (*found)->set_launch(*launch), 0;
}
int cuGraphExecChildGraphNodeSetParams(Graph* executable, const Node* node, const Graph* graph) {
  const auto found = std::ranges::find(executable->nodes, node, &Node::original);
  if (found == executable->nodes.end()) return 1;
  if (!node->graph->has_shape_of(*graph) || !(*found)->graph->has_shape_of(*graph)) return update_failure;
  return (*found)->graph->take_parameters(*graph), 0;
}
}
