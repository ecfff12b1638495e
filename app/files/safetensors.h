// The safetensors format: an 8-byte length, a JSON header of that length, then the tensors' bytes.
#pragma once

#include <string>

#include "core/params.h"
#include "core/tensor.h"

namespace tokenyard::app {

struct StoredTensor {
  DType dtype = DType::f32;
  Shape shape;
  Index start = 0;  ///< In bytes from the start of the file.
};

struct SafetensorsHeader {
  Named<std::string> metadata;
  Named<StoredTensor> tensors;
};

/// Throws InputError, which does not name the file, unless the tensors fill the rest of it exactly.
SafetensorsHeader read_safetensors_header(const std::string& path);

/// While they live, the file may be replaced, but not changed in place.
Named<Tensor> read_safetensors(const std::string& path, const SafetensorsHeader& header);

/// Whole or not at all.
void write_safetensors(const std::string& path, const Named<std::string>& metadata,
                       const Named<ConstView>& tensors);

}  // namespace tokenyard::app
