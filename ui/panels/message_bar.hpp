#pragma once

#include <QFrame>

class QLabel;

namespace vxs::ui {

/// A non-modal bar for errors and notices, which stay until they are dismissed or replaced.
class MessageBar : public QFrame {
  Q_OBJECT

 public:
  /// Overlays the bar on the bottom of `host`, so that showing or hiding it moves no other widget.
  explicit MessageBar(QWidget& host);

  void showError(const QString& message);
  /// Shows `notices`, one per line. An empty list hides the bar.
  void showNotices(const QStringList& notices);
  bool showsError() const { return isVisible() && isError_; }

  bool eventFilter(QObject* watched, QEvent* event) override;

 private:
  void place();
  void present(const QString& text, bool isError);

  QLabel* text_;
  bool isError_ = false;
};

}  // namespace vxs::ui
