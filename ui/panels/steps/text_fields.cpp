#include "ui/panels/steps/text_fields.hpp"

#include <QAction>
#include <QColorDialog>
#include <QLineEdit>
#include <QMenu>
#include <QToolButton>

#include "ui/dialogs/prompts.hpp"
#include "ui/widgets/icons.hpp"
#include "ui/widgets/rows.hpp"
#include "ui/widgets/text.hpp"

namespace vxs::ui {
namespace {

class TextField : public Field {
 public:
  explicit TextField(const Parameter& parameter) : Field(parameter, false) {
    line_->setMaxLength(std::numeric_limits<int>::max());  // a brush stroke's point list is long
    addControl(line_, 1);
    connect(line_, &QLineEdit::textChanged, this, &Field::edited);
    using enum ParameterType;
    if (parameter.type == Rgb) addButton("colour", tr("Pick a colour"), [this] { askForColour(); });
    if (parameter.type == Classifier || parameter.type == Transform) {
      const QString title =
          parameter.type == Classifier ? tr("Apply a classifier") : tr("Apply a transform");
      addButton("open-file", tr("Choose a file"), [this, title] {
        askForFile(this, title,
                   [this](const Path& path) { line_->setText(QFile::decodeName(path.c_str())); });
      });
    }
    if (parameter.type == Seed || (parameter.type == Point && parameter.name != "normal")) {
      picker_ = addButton("pick", tr("Set it by a click in a slice"), [] {});
      picker_->setCheckable(true);
    }
  }

  QAbstractButton* picker() const override { return picker_; }

 protected:
  QLineEdit& line() const { return *line_; }

  QToolButton* addButton(const char* icon, const QString& tip, const std::function<void()>& act) {
    auto* button = named(toQt(parameter().name + "-" + icon), new QToolButton);
    button->setIcon(iconNamed(icon));
    button->setToolTip(tip);
    connect(button, &QToolButton::clicked, this, act);
    layout()->addWidget(button);
    return button;
  }

  void setPlaceholder(const QString& text) override {
    line_->setPlaceholderText(text.isEmpty() ? toQt(nameOf(parameter().type)) : text);
  }
  Argument parse(const QString& text) const {
    return text.trimmed().isEmpty() ? parameter().defaultValue
                                    : parseArgument(parameter(), text.trimmed().toStdString());
  }
  Argument read() const override { return parse(line_->text()); }
  void write(const Argument& argument) override {
    // Strings and names are shown without quotes.
    const auto* text = std::get_if<std::string>(&argument);
    if (const auto* query = std::get_if<LabelQuery>(&argument)) text = &query->text;
    if (const auto* file = std::get_if<ClassifierFile>(&argument)) text = &file->name;
    if (const auto* file = std::get_if<TransformFile>(&argument)) text = &file->name;
    line_->setText(toQt(text != nullptr ? *text : formatArgument(argument)));
    line_->setCursorPosition(0);
  }

 private:
  void askForColour() {
    auto* dialog = new QColorDialog(this);
    ask(dialog, [this, dialog] {
      const QColor colour = dialog->currentColor();
      line_->setText(
          toQt(formatArgument(colourFromUnitRgb(colour.redF(), colour.greenF(), colour.blueF()))));
    });
  }

  QLineEdit* line_ = new QLineEdit;
  QToolButton* picker_ = nullptr;
};

/// A text field with a menu of named things. It shows their names, and the step gets their keys.
class ListField final : public TextField {
 public:
  struct Entry {
    QString key;
    QString name;
    QIcon icon;
  };

  ListField(const Parameter& parameter, std::vector<Entry> entries)
      : TextField(parameter), entries_(std::move(entries)) {
    button_ = addButton("list", tr("Choose from a list"), [this] { showMenu(); });
  }

 protected:
  Argument read() const override { return parse(keys().join(',')); }
  void write(const Argument& argument) override {
    TextField::write(argument);
    if (!std::holds_alternative<LabelQuery>(argument))
      present(line().text().split(',', Qt::SkipEmptyParts));
  }

 private:
  QStringList keys() const {
    QStringList parts = line().text().split(',', Qt::SkipEmptyParts);
    for (QString& part : parts) {
      const auto entry = std::ranges::find(entries_, part.trimmed(), &Entry::name);
      if (entry != entries_.end() && isClear(*entry)) part = entry->key;
    }
    return parts;
  }

  /// Whether the entry's name can be read back as that entry and as nothing else.
  bool isClear(const Entry& entry) const {
    return std::ranges::any_of(entry.name, [](QChar letter) { return letter.isLetter(); }) &&
           !entry.name.contains(',') && entry.name.compare("all", Qt::CaseInsensitive) != 0 &&
           std::ranges::count(entries_, entry.name, &Entry::name) == 1;
  }

  void present(QStringList keys) {
    for (QString& key : keys) {
      const auto entry = std::ranges::find(entries_, key = key.trimmed(), &Entry::key);
      if (entry != entries_.end() && isClear(*entry)) key = entry->name;
    }
    line().setText(keys.join(", "));
    line().setCursorPosition(0);
  }

  /// Choosing for `label` moves the step to that label. Other lists collect what is ticked.
  bool takesOne() const {
    return parameter().name == "label" || parameter().type == ParameterType::Count;
  }

  void showMenu() {
    constexpr std::size_t kLongestMenu = 100;
    auto* menu = new QMenu(this);
    menu->setAttribute(Qt::WA_DeleteOnClose);
    QStringList chosen = keys();
    for (QString& key : chosen) key = key.trimmed();
    for (const Entry& entry : std::span(entries_).first(std::min(entries_.size(), kLongestMenu))) {
      QAction* action = menu->addAction(entry.icon, QString(entry.name).replace("&", "&&"), this,
                                        [this, chosen, key = entry.key](bool on) mutable {
                                          if (takesOne()) chosen.clear();
                                          chosen.removeAll(key);
                                          if (on || takesOne()) chosen << key;
                                          present(chosen);
                                        });
      action->setCheckable(!takesOne());
      action->setChecked(chosen.contains(entry.key));
    }
    menu->popup(button_->mapToGlobal(button_->rect().bottomLeft()));
  }

  std::vector<Entry> entries_;
  QToolButton* button_ = nullptr;
};

/// The labels that are offered, and the first one that is still free.
std::vector<ListField::Entry> labelEntries(const Parameter& parameter, const StepInput& input) {
  LabelList labels = input.labels;
  Level free = 1;
  while (free < kMaxLevel && std::ranges::binary_search(labels, free)) ++free;
  if (parameter.name == "label") labels.push_back(free);
  std::vector<ListField::Entry> entries;
  for (const Level label : labels) {
    constexpr std::size_t kMostSwatches = 100;
    entries.push_back(
        {QString::number(numberOf(label, input.styles)), toQt(nameOf(label, input.styles)),
         entries.size() < kMostSwatches ? swatchOf(colourOf(label, input.styles)) : QIcon()});
  }
  return entries;
}

}  // namespace

Field* makeTextField(const Parameter& parameter, const StepInput& input) {
  using enum ParameterType;
  if (parameter.type == Label || parameter.type == Labels)
    return new ListField(parameter, labelEntries(parameter, input));
  std::vector<ListField::Entry> entries;
  if (const ValueRange limits = parameter.limits.value_or(ValueRange{0, HUGE_VAL});
      parameter.type == Count && limits.width() < 10) {
    for (auto count = static_cast<int>(limits.low); count <= limits.high; ++count)
      entries.push_back({QString::number(count), QString::number(count), {}});
    return new ListField(parameter, std::move(entries));
  }
  if (parameter.type != Images) return new TextField(parameter);
  for (const std::string& name : input.images) entries.push_back({toQt(name), toQt(name), {}});
  return new ListField(parameter, std::move(entries));
}

}  // namespace vxs::ui
