#pragma once

#include "ui/model/session.hpp"

namespace vxs {
struct Figures;
}

namespace vxs::ui {

/// A list of label statistics. It is never null, and is shared with the worker thread.
using FiguresList = std::shared_ptr<const std::vector<Figures>>;

/// Holds the statistics of each label or connected component, and recomputes them in the background
/// whenever the voxels change.
class LabelCensus : public QObject {
  Q_OBJECT

 public:
  enum class Of { Nothing, Labels, Pieces, PiecesByCorners };

  LabelCensus(Session& session, Of subject);

  void setSubject(Of subject);
  const FiguresList& figures() const { return figures_; }
  /// False while the statistics still describe an earlier version of the voxels.
  bool isCurrent() const { return counted_ == keyNow(); }

 Q_SIGNALS:
  void changed();

 private:
  using Key = std::tuple<Of, std::uint64_t, std::uint64_t, const Scan*>;

  Key keyNow() const;
  void recount();

  Session& session_;
  Of subject_;
  FiguresList figures_;
  Key counted_;
};

}  // namespace vxs::ui
