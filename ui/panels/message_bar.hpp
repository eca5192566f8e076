#pragma once

#include <QFrame>

class QLabel;

namespace vxs::ui {

/// Errors and notices. They block nothing, and stay until dismissed or replaced.
class MessageBar : public QFrame {
  Q_OBJECT

 public:
  MessageBar();

  /// Lays the bar over the foot of `host`, so that nothing moves when it comes or goes.
  void floatOver(QWidget& host);
  void showError(const QString& message);
  /// No notices hide the bar.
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
