#include "ui/panels/message_bar.hpp"

#include <QEvent>

#include "ui/widgets/rows.hpp"
#include "ui/widgets/text.hpp"

namespace vxs::ui {

MessageBar::MessageBar(QWidget& host) : QFrame(&host), text_(named("message", selectableLabel())) {
  setLayout(hbox({{text_, 1}, makeButton({}, tr("Dismiss"), [this] { hide(); })}, {10, 5, 6, 5}));
  setAutoFillBackground(true);
  hide();
  host.installEventFilter(this);
}

bool MessageBar::eventFilter(QObject* /*watched*/, QEvent* event) {
  if (event->type() == QEvent::Resize) place();
  return false;
}

void MessageBar::place() {
  const QSize room = parentWidget()->size();
  const int tall = std::min(heightForWidth(room.width()), room.height());
  setGeometry(0, room.height() - tall, room.width(), tall);
  raise();
}

void MessageBar::showError(const QString& message) { present(message, true); }

void MessageBar::showNotices(const QStringList& notices) { present(notices.join('\n'), false); }

void MessageBar::present(const QString& text, bool isError) {
  isError_ = isError;
  QPalette colours = palette();
  colours.setColor(QPalette::Window, isError ? QColor(0x7A, 0x2A, 0x2A) : QColor(0x24, 0x48, 0x5C));
  setPalette(colours);
  // A long error is elided in the middle, as it may quote a whole brush stroke before its cause.
  constexpr qsizetype kLongestEnd = 250;
  const bool tooLong = isError && text.size() > 3 * kLongestEnd;
  text_->setText(tooLong ? text.left(kLongestEnd) + " \u2026 " + text.right(kLongestEnd) : text);
  place();
  setVisible(!text.isEmpty());
}

}  // namespace vxs::ui
