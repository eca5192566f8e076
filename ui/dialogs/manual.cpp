#include <QAbstractTextDocumentLayout>
#include <QImage>
#include <QRegularExpression>
#include <QScrollBar>
#include <QTextBlock>
#include <QTextBrowser>

#include "ui/dialogs/prompts.hpp"
#include "ui/widgets/rows.hpp"
#include "ui/widgets/text.hpp"

namespace vxs::ui {
namespace {

class ManualBrowser final : public QTextBrowser {
 public:
  ManualBrowser() {
    setObjectName("manual-page");
    setOpenExternalLinks(true);
    document()->setDocumentMargin(fontMetrics().height());
    connect(
        this, &QTextBrowser::sourceChanged, this,
        [this](const QUrl& page) { scrollToHeading(page.fragment()); }, Qt::QueuedConnection);
  }

  /// Shrinks a picture that is wider than the page.
  QVariant loadResource(int type, const QUrl& name) override {
    QVariant resource = QTextBrowser::loadResource(type, name);
    if (type != QTextDocument::ImageResource) return resource;
    QImage picture = QImage::fromData(resource.toByteArray());
    const int widest = viewport()->width() - 4 * fontMetrics().height();
    return picture.width() > widest ? picture.scaledToWidth(widest, Qt::SmoothTransformation)
                                    : picture;
  }

 private:
  /// Qt's Markdown reader gives headings no anchors, so they are matched as GitHub names them.
  void scrollToHeading(const QString& anchor) {
    static const QRegularExpression punctuation(R"([^\w -])");
    for (QTextBlock block = document()->begin(); block.isValid(); block = block.next()) {
      if (block.blockFormat().headingLevel() > 0 &&
          block.text().toLower().remove(punctuation).replace(' ', '-') == anchor)
        return verticalScrollBar()->setValue(
            qRound(document()->documentLayout()->blockBoundingRect(block).top()));
    }
  }
};

}  // namespace

void showManual(QWidget* parent) {
  if (auto* shown = parent->findChild<QDialog*>("manual-dialog")) return bringToFront(shown);
  auto* dialog = named("manual-dialog", new QDialog(parent));
  dialog->setWindowTitle(tr("Voxelsmith manual"));
  auto* browser = new ManualBrowser;
  QPushButton* back = makeButton("manual-back", tr("Back"), [browser] { browser->backward(); });
  back->setEnabled(false);
  QObject::connect(browser, &QTextBrowser::backwardAvailable, back, &QWidget::setEnabled);
  const auto open = [browser](const char* address) { browser->setSource(QUrl(address)); };
  dialog->setLayout(vbox({hbox({back,
                                makeButton("manual-contents", tr("Contents"),
                                           [open] { open("qrc:/manual/README.md#manual"); }),
                                kStretch}),
                          browser}));
  dialog->resize((QSize(62, 48) * dialog->fontMetrics().height()).boundedTo(parent->size()));
  bringToFront(dialog);
  open("qrc:/manual/README.md#manual");
}

}  // namespace vxs::ui
