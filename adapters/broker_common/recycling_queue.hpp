#pragma once

#include <list>

namespace mwbench {

/// A queue whose elements are used again, with whatever memory they own. They never move.
template <typename Element>
class RecyclingQueue {
 public:
  /// The element that `push` will add, as its last use left it.
  Element& next() { return spare_.empty() ? spare_.emplace_back() : spare_.front(); }
  void push() { queued_.splice(queued_.end(), spare_, spare_.begin()); }

  Element& front() { return queued_.front(); }
  void pop() { spare_.splice(spare_.end(), queued_, queued_.begin()); }

  bool empty() const { return queued_.empty(); }
  std::size_t size() const { return queued_.size(); }

 private:
  std::list<Element> queued_;
  std::list<Element> spare_;
};

}  // namespace mwbench
