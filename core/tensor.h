#pragma once

#include <cstdlib>
#include <memory>

#include "core/view.h"

namespace tokenyard {

/// Owns what a view looks at. A new tensor has all bits zero, and pages of it that are never
/// written, such as the spare rows of a receive buffer, take no memory.
class Tensor {
 public:
  Tensor() = default;
  /// Throws InputError for a shape that is invalid, or too large for this machine.
  Tensor(DType dtype, Shape shape);
  explicit Tensor(const ConstView& source);
  /// With no copy: the bytes must outlive it, and it must not be written to.
  static Tensor borrowing(const ConstView& source);
  Tensor(const Tensor& other) : Tensor(other.view()) {}
  Tensor(Tensor&&) = default;
  Tensor& operator=(const Tensor& other) { return *this = Tensor(other); }
  Tensor& operator=(Tensor&&) = default;
  ~Tensor() = default;

  DType dtype() const { return dtype_; }
  const Shape& shape() const { return shape_; }
  View view() { return {bytes_.get(), dtype_, shape_}; }
  ConstView view() const { return {bytes_.get(), dtype_, shape_}; }

  /// The new shape must hold as many elements.
  void reshape(Shape shape);

  bool operator==(const Tensor& other) const;

 private:
  struct Free {
    bool is_borrowed;

    void operator()(std::byte* bytes) const {
      if (!is_borrowed) std::free(bytes);
    }
  };

  DType dtype_ = DType::f32;
  Shape shape_ = {0};
  std::unique_ptr<std::byte, Free> bytes_;
};

/// Of each tensor in a list.
std::vector<ConstView> views_of(std::span<const Tensor> tensors);

}  // namespace tokenyard
