#include "app/record.h"

namespace tokenyard {
namespace {

/// Every rank has tensors of the same names and types.
void gather_tensors(Group& group, const RankCall& own, Named<Tensor> RankCall::* side,
                    Capture& capture) {
  for (const auto& [name, tensor] : own.*side) {
    const auto shapes = gather(group, std::as_bytes(std::span(tensor.shape())));
    const auto contents = gather(group, tensor.view().bytes());
    for (std::size_t rank = 0; rank < shapes.size(); ++rank) {
      Shape shape = tensor.shape();
      std::ranges::copy(shapes[rank], std::as_writable_bytes(std::span(shape)).begin());
      (capture.ranks[rank].*side)[name] = Tensor({contents[rank].data(), tensor.dtype(), shape});
    }
  }
}

}  // namespace

Capture record(Backend& backend, Group& group, const Step& step, const Params& params,
               RankCall& own) {
  Capture capture{step.operation, params,
                  std::vector<RankCall>(group.rank() == 0 ? group.size() : 0)};
  // Before the call, so that a backend which writes to its inputs cannot change the right answer.
  gather_tensors(group, own, &RankCall::inputs, capture);
  Named<ConstView> inputs;
  Named<View> outputs;
  for (auto& [name, tensor] : own.inputs) inputs[name] = tensor.view();
  for (auto& [name, tensor] : own.outputs) outputs[name] = tensor.view();
  backend.call(step.handle, step.operation, params, inputs, outputs);
  gather_tensors(group, own, &RankCall::outputs, capture);
  return capture;
}

}  // namespace tokenyard
