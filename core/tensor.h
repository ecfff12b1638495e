#pragma once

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
  /// Takes over a private mapping of a file, which ends where `source` does and starts in its first
  /// page.
  static Tensor mapping(const View& source);
  Tensor(const Tensor& other) : Tensor(other.view()) {}
  Tensor(Tensor&&) = default;
  Tensor& operator=(const Tensor& other) { return *this = Tensor(other); }
  Tensor& operator=(Tensor&&) = default;
  ~Tensor() = default;

  DType dtype() const { return dtype_; }
  const Shape& shape() const { return shape_; }
  View view() {
    if (is_as_in_file_) is_as_in_file_ = false;
    return {bytes_.get(), dtype_, shape_};
  }
  ConstView view() const { return {bytes_.get(), dtype_, shape_}; }

  /// The new shape must hold as many elements.
  void reshape(Shape shape);

  bool operator==(const Tensor& other) const;

  /// Gives back the memory of what can be read from its file again.
  void set_aside() const;

 private:
  struct Free {
    bool is_borrowed;
    std::size_t mapped_bytes;

    void operator()(std::byte* bytes) const;
  };

  DType dtype_ = DType::f32;
  Shape shape_ = {0};
  std::unique_ptr<std::byte, Free> bytes_;
  bool is_as_in_file_ = false;
};

/// Of each tensor in a list.
std::vector<ConstView> views_of(std::span<const Tensor> tensors);

}  // namespace tokenyard
