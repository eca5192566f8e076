#include <QComboBox>
#include <QDialogButtonBox>
#include <QFormLayout>
#include <QLabel>
#include <QPushButton>

#include "ui/dialogs/prompts.hpp"
#include "ui/widgets/rows.hpp"
#include "ui/widgets/text.hpp"
#include "volume/model/segment_terms.hpp"

namespace vxs::ui {
namespace {

class SegmentTypeDialog final : public QDialog {
 public:
  SegmentTypeDialog(QWidget* parent, const QString& label, SegmentCoding coding)
      : QDialog(parent), coding_(std::move(coding)) {
    setObjectName("segment-type-dialog");
    setWindowTitle(tr("Type of %1").arg(label));
    auto* form = new QFormLayout(this);
    form->setSizeConstraint(QLayout::SetFixedSize);  // the dialog grows with a wrapped problem
    form->addRow(
        plainLabel(tr("DICOM SEG and RT structure sets record these coded terms.\nWrite any other "
                      "code as SCHEME:CODE:Meaning.")));
    form->addRow(tr("&Type"), type_);
    form->addRow(tr("&Category"), category_);
    form->addRow(problem_);
    form->addRow(buttons_);
    problem_->setWordWrap(true);
    connect(buttons_, &QDialogButtonBox::accepted, this, &QDialog::accept);
    connect(buttons_, &QDialogButtonBox::rejected, this, &QDialog::reject);
    connect(type_, &QComboBox::currentTextChanged, this, [this] { check(true); });
    connect(category_, &QComboBox::currentTextChanged, this, [this] { check(false); });
  }

  std::string category() const { return category_->currentText().toStdString(); }
  std::string type() const { return type_->currentText().toStdString(); }

 private:
  QString textOf(const char* key, const std::vector<CodedConcept>& known) const {
    return toQt(coding_.concepts.contains(key) ? formatTerm(coding_.concepts.at(key), known)
                                               : "Tissue");
  }

  QComboBox* makeChoice(const char* name, const char* key,
                        const std::vector<CodedConcept>& known) const {
    auto* box = named(name, new QComboBox);
    box->setEditable(true);
    box->setInsertPolicy(QComboBox::NoInsert);
    for (const CodedConcept& term : known) box->addItem(toQt(term.meaning));
    box->setCurrentText(textOf(key, known));
    return box;
  }

  /// Allows only terms that a step can hold. A new type brings its usual category.
  void check(bool isNewType) {
    QString problem;
    try {
      if ((type() + category()).find('"') != std::string::npos)
        throw UsageError("A term cannot hold a double quote.");
      setSegmentType(coding_, parseTerm(type(), segmentTypes()));
      if (isNewType) category_->setCurrentText(textOf(kCategoryKey, segmentCategories()));
      parseTerm(category(), segmentCategories());
    } catch (const UsageError& error) {
      problem = toQt(error.what());
    }
    problem_->setText(problem);
    buttons_->button(QDialogButtonBox::Ok)->setEnabled(problem.isEmpty());
  }

  SegmentCoding coding_;
  QComboBox* type_ = makeChoice("segment-type", kTypeKey, segmentTypes());
  QComboBox* category_ = makeChoice("segment-category", kCategoryKey, segmentCategories());
  QLabel* problem_ = named("segment-type-problem", plainLabel({}));
  QDialogButtonBox* buttons_ =
      new QDialogButtonBox(QDialogButtonBox::Ok | QDialogButtonBox::Cancel);
};

}  // namespace

void askForSegmentType(
    QWidget* parent, const QString& label, const SegmentCoding& coding,
    const std::function<void(const std::string& category, const std::string& type)>& use) {
  auto* dialog = new SegmentTypeDialog(parent, label, coding);
  ask(dialog, [=] { use(dialog->category(), dialog->type()); });
}

}  // namespace vxs::ui
