#include "ui/dialogs/prompts.hpp"

#include "ui/context/app_context.hpp"

#include <QDialogButtonBox>
#include <QListWidget>
#include <QPainter>

#include <set>
#include "ui/widgets/icons.hpp"
#include "ui/widgets/rows.hpp"
#include "ui/widgets/text.hpp"

namespace vxs::ui {
namespace {

constexpr QSize kTile(VolumeCatalogue::kThumbnailSide, VolumeCatalogue::kThumbnailSide);

constexpr QColor kDamageInk(0xFF, 0x8A, 0x80);

bool isSound(const VolumeListing::Entry& entry) { return entry.defect.empty(); }

/// Centres the thumbnail on a black square of fixed size, which selection does not tint.
QIcon iconOf(const VolumeListing::Entry& entry) {
  QPixmap tile(kTile);
  tile.fill(Qt::black);
  QPainter painter(&tile);
  const QImage image = entry.thumbnail ? toImage(*entry.thumbnail) : QImage();
  painter.drawImage(tile.rect().center() - image.rect().center(), image);
  painter.setPen(kDamageInk);
  if (!isSound(entry)) painter.drawText(tile.rect(), Qt::AlignCenter, tr("Damaged"));
  painter.end();
  return untintedIcon(tile);
}

/// The volumes of an input, as thumbnails to choose from. The list may grow while it is shown.
class SeriesBrowser final : public QDialog {
 public:
  /// While `preferences` hide patient details, the dialog shows no path and no description.
  SeriesBrowser(const Path& input, const Preferences& preferences, QWidget* parent)
      : QDialog(parent), preferences_(preferences) {
    setWindowTitle(preferences.hidesPatient() ? tr("Volumes")
                                              : tr("Volumes in %1").arg(toQt(displayName(input))));
    list_->setViewMode(QListView::IconMode);
    list_->setMovement(QListView::Static);
    list_->setResizeMode(QListView::Adjust);
    list_->setIconSize(kTile);
    const int line = fontMetrics().height();
    list_->setGridSize({15 * line, kTile.height() + 6 * line});
    list_->setWordWrap(true);
    defect_->setStyleSheet("color: " + kDamageInk.name());
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Open | QDialogButtonBox::Cancel);
    open_ = buttons->button(QDialogButtonBox::Open);

    setLayout(vbox(
        {{list_, 1},
         defect_,
         hbox({{status_, 1}, plainLabel(tr("Tick several to open them together.")), buttons})}));
    resize(4 * list_->gridSize().width() + 4 * line, 2 * list_->gridSize().height() + 6 * line);

    connect(list_, &QListWidget::currentRowChanged, this, &SeriesBrowser::showSelection);
    connect(list_, &QListWidget::itemChanged, this, [this](const QListWidgetItem* item) {
      const std::string& identity = listing_.entries.at(list_->row(item)).identity;
      ticked_.erase(identity);
      if (item->checkState() == Qt::Checked) ticked_.insert(identity);
      showSelection();
    });
    connect(list_, &QListWidget::itemDoubleClicked, this, &QDialog::accept);
    connect(buttons, &QDialogButtonBox::accepted, this, &QDialog::accept);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
  }

  /// Updates the list, keeping the selection and the scroll position.
  void showListing(const VolumeListing& listing) {
    const std::string identity = selected() != nullptr ? selected()->identity : "";
    const auto count = static_cast<int>(listing.entries.size());
    const QSignalBlocker quiet(list_);  // the rows and `listing_` disagree until the update ends
    while (list_->count() > count) delete list_->takeItem(count);
    for (int row = 0; row < count; ++row) showEntry(row, listing.entries[row]);
    listing_ = listing;

    const std::vector<VolumeListing::Entry>& entries = listing_.entries;
    auto current = std::ranges::find(entries, identity, &VolumeListing::Entry::identity);
    if (current == entries.end()) current = std::ranges::find_if(entries, isSound);
    const int row = current != entries.end() ? static_cast<int>(current - entries.begin()) : 0;
    if (row != list_->currentRow()) list_->setCurrentRow(row);
    showSelection();

    QString status = listing.complete ? tr("%1 volumes").arg(count)
                                      : tr("%1 volumes so far; still reading\u2026").arg(count);
    if (const auto damaged = count - std::ranges::count_if(entries, isSound); damaged > 0)
      status += tr(" (%1 damaged)").arg(damaged);
    status_->setText(status);
  }

  bool isComplete() const { return listing_.complete; }

  /// The `VolumeListing::Entry::identity` of each ticked volume or, with none, of the selected one.
  std::vector<std::string> chosen() const {
    std::vector<std::string> identities;
    for (const VolumeListing::Entry& entry : listing_.entries) {
      if (ticked_.contains(entry.identity) && isSound(entry)) identities.push_back(entry.identity);
    }
    if (identities.empty() && selected() != nullptr && isSound(*selected()))
      identities.push_back(selected()->identity);
    return identities;
  }

  /// Accepts the dialog, unless a damaged volume is selected.
  void accept() override {
    if (open_->isEnabled()) QDialog::accept();
  }

 private:
  /// The selected entry, or null if there is none.
  const VolumeListing::Entry* selected() const {
    const int row = list_->currentRow();
    return row >= 0 ? &listing_.entries.at(row) : nullptr;
  }

  void showEntry(int row, const VolumeListing::Entry& entry) {
    QListWidgetItem* item = row < list_->count() ? list_->item(row) : new QListWidgetItem(list_);
    item->setText(QString("%1. %2\n%3")
                      .arg(QString::number(entry.number),
                           preferences_.hidesPatient() ? QString() : toQt(entry.title),
                           toQt(entry.details)));
    item->setSizeHint(list_->gridSize() - QSize(6, 6));
    item->setCheckState(ticked_.contains(entry.identity) ? Qt::Checked : Qt::Unchecked);
    item->setToolTip(isSound(entry) ? QString()
                                    : plainTip(preferences_.redacted(toQt(entry.defect))));
    if (row >= std::ssize(listing_.entries) || listing_.entries[row].defect != entry.defect ||
        listing_.entries[row].thumbnail != entry.thumbnail)
      item->setIcon(iconOf(entry));
  }

  void showSelection() {
    const VolumeListing::Entry* entry = selected();
    open_->setEnabled(!chosen().empty());
    const bool isDamaged = entry != nullptr && !isSound(*entry);
    defect_->setText(isDamaged ? tr("This volume is damaged, and cannot be opened. %1")
                                     .arg(preferences_.redacted(toQt(entry->defect)))
                               : QString());
    defect_->setVisible(isDamaged);
  }

  const Preferences& preferences_;
  VolumeListing listing_;
  std::set<std::string> ticked_;
  QListWidget* list_ = named("volumes", new QListWidget);
  QLabel* defect_ = named("volume-defect", wrappedLabel());
  QLabel* status_ = named("listing-status", plainLabel());
  QPushButton* open_;
};

}  // namespace

void askForVolume(QWidget* parent, AppContext& app,
                  const std::shared_ptr<VolumeCatalogue>& catalogue) {
  Session& session = app.session;
  auto* browser = new SeriesBrowser(catalogue->request().path, app.preferences, parent);
  QObject::connect(
      &app.sources, &SourceController::listed, browser,
      [browser, catalogue](const VolumeCatalogue* listed, const VolumeListing& listing) {
        if (listed == catalogue.get()) browser->showListing(listing);
      });
  QObject::connect(&session, &Session::finished, browser, [browser] {
    if (!browser->isComplete()) browser->reject();  // the search failed; the window shows the error
  });
  QObject::connect(browser, &QDialog::finished, browser,
                   [browser, catalogue, &session](int result) {
                     catalogue->unwatched = true;
                     if (result == QDialog::Rejected && !browser->isComplete()) session.cancel();
                   });
  ask(browser, [browser, catalogue, &app] { app.sources.open(catalogue, browser->chosen()); });
}

}  // namespace vxs::ui
