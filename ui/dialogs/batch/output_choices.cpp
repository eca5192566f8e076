#include "ui/dialogs/batch/output_choices.hpp"

#include <QCheckBox>
#include <QComboBox>
#include <QGridLayout>

#include "ui/widgets/text.hpp"
#include "volume/pipeline/volume_export.hpp"

namespace vxs::ui {
namespace {

QStringList namesOf(const QString& stem, Role role) {
  QStringList names;
  for (const OutputFormat& format : outputFormats(role))
    names << (format.suffix == "/" ? stem + "-dicom/" : stem + toQt(format.suffix));
  return names;
}

}  // namespace

OutputChoices::OutputChoices(const QString& prefix) {
  constexpr int kRows = 2;
  auto* grid = new QGridLayout(this);
  grid->setContentsMargins({});
  const auto add = [&](const QString& option, const QString& title, const QStringList& names) {
    const Choice choice{"--" + option, new QCheckBox(title), new QComboBox};
    choice.wanted->setObjectName(prefix + option);
    choice.name->setObjectName(prefix + option + "-name");
    choice.name->setAccessibleName(title);
    choice.name->addItems(names);
    choice.name->setEnabled(false);
    connect(choice.wanted, &QCheckBox::toggled, choice.name, &QWidget::setEnabled);
    const int place = static_cast<int>(choices_.size());
    grid->addWidget(choice.wanted, place % kRows, 2 * (place / kRows));
    grid->addWidget(choice.name, place % kRows, 2 * (place / kRows) + 1);
    grid->setColumnStretch(2 * (place / kRows) + 1, 1);
    choices_.push_back(choice);
  };
  add("output", tr("Volume"), namesOf("volume", Role::Intensities));
  add("labels", tr("Labels"), namesOf("labels", Role::Labels));
  add("mesh", tr("Mesh"), {"mesh.stl", "mesh.ply", "mesh.obj"});
  add("table", tr("Table of labels"), {"table.csv"});
  add("components", tr("Table of components"), {"pieces.csv"});
  add("measures", tr("Table of measures"), {"measures.csv"});
}

void OutputChoices::tick(const QString& option, const QString& ending) {
  const Choice& choice = *std::ranges::find(choices_, QString("--" + option), &Choice::option);
  choice.wanted->setChecked(true);
  choice.name->setCurrentIndex(choice.name->findText(ending, Qt::MatchEndsWith));
}

QStringList OutputChoices::names() const {
  QStringList all;
  for (const Choice& choice : choices_) {
    if (choice.wanted->isChecked()) all << choice.name->currentText();
  }
  return all;
}

QStringList OutputChoices::arguments(const QString& folder) const {
  QStringList words;
  for (const Choice& choice : choices_) {
    if (choice.wanted->isChecked()) words << choice.option << folder + choice.name->currentText();
  }
  return words;
}

}  // namespace vxs::ui
