// One update: all micro-batches through the pipeline, the gradients' reduction, and the optimizer.
#pragma once

#include <map>

#include "sim/step/step.h"
#include "sim/training/slot_work.h"

namespace tokenyard::sim {

struct UpdateTimes {
  struct SlotTime {
    Seconds start;
    Seconds end;
  };

  std::vector<SlotTime> slots;
  Seconds busy;      ///< In slots: the mean of the stages.
  Seconds pipeline;  ///< When the last slot ends.
  Seconds reduced;   ///< When the last stage has summed its gradients.
  Seconds end;
};

/// Its operators are timed once, so it is cheap to run under other constants.
class Update {
 public:
  /// One for each draw of `layers` that differs from those before.
  static std::vector<Update> of_each_draw(const Scenario& scenario,
                                          const ClusterModel& cluster_model,
                                          const StepLayers& layers);

  Update(const Update&) = delete;
  Update(Update&&) = default;
  Update& operator=(const Update&) = delete;
  Update& operator=(Update&&) = default;
  ~Update() = default;

  UpdateTimes run(const TrainingCosts& costs) const;
  /// What a GPU does, on average over the stages, as if nothing overlapped.
  StepParts parts(const TrainingCosts& costs) const;

  const std::vector<Slot>& slots() const { return *slots_; }
  std::size_t draw() const { return draw_; }

 private:
  struct Shared;
  /// What a stage does for one of its chunks once in an update.
  struct HeldChunk {
    Index stage;
    std::vector<const UnitPasses*> units;
    std::size_t first_forward = 0;  ///< Places among the slots.
    std::size_t last_backward = 0;

    Seconds time(TimedOp UnitPasses::* op, const TrainingCosts& costs) const;
    /// The share of a pass through it that one bucket of its weights takes.
    double bucket() const { return 1 / std::max(real(std::ssize(units)), 1.0); }
  };

  Update(const Shared& shared, std::size_t draw);
  Seconds reduce(const UpdateTimes& times, const TrainingCosts& costs) const;

  std::size_t draw_;
  Index stages_;
  bool overlaps_gradients_;
  std::shared_ptr<const std::vector<Slot>> slots_;
  TimedOp hop_;
  std::map<std::pair<std::size_t, Index>, UnitPasses> units_;  ///< By kind and layer.
  std::vector<SlotWork> works_;
  std::vector<std::int32_t> work_of_;  ///< By slot.
  std::vector<HeldChunk> held_;        ///< In the order of their first slots.
};

/// That of the median time, under the scenario's constants; and the longest time of them all.
std::pair<Update, Seconds> median_update(const Scenario& scenario,
                                         const ClusterModel& cluster_model,
                                         const StepLayers& layers);

}  // namespace tokenyard::sim
