#include "ui/dialogs/batch/output_choices.hpp"

#include <QCheckBox>
#include <QGridLayout>

#include "ui/widgets/rows.hpp"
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
  const auto add = [&](const QString& option, Path OutputOptions::*path, const QString& title,
                       const QStringList& names) {
    const Choice choice{option, path, named(prefix + option, new QCheckBox(title)),
                        makeComboBox(prefix + option + "-name", names)};
    choice.name->setAccessibleName(title);
    choice.name->setEnabled(false);
    connect(choice.wanted, &QCheckBox::toggled, choice.name, &QWidget::setEnabled);
    const int place = static_cast<int>(choices_.size());
    grid->addWidget(choice.wanted, place % kRows, 2 * (place / kRows));
    grid->addWidget(choice.name, place % kRows, 2 * (place / kRows) + 1);
    grid->setColumnStretch(2 * (place / kRows) + 1, 1);
    choices_.push_back(choice);
  };
  add("output", &OutputOptions::volume, tr("Volume"), namesOf("volume", Role::Intensities));
  add("labels", &OutputOptions::labels, tr("Labels"), namesOf("labels", Role::Labels));
  add("mesh", &OutputOptions::mesh, tr("Mesh"),
      {"mesh.stl", "mesh.3mf", "mesh.ply", "mesh.obj", "mesh.glb"});
  add("table", &OutputOptions::table, tr("Table of labels"), {"table.csv"});
  add("components", &OutputOptions::components, tr("Table of components"), {"pieces.csv"});
  add("measures", &OutputOptions::measures, tr("Table of measures"), {"measures.csv"});
}

void OutputChoices::tick(const QString& option, const QString& ending) {
  const Choice& choice = *std::ranges::find(choices_, option, &Choice::option);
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

OutputOptions OutputChoices::outputs(const Path& folder) const {
  OutputOptions all;
  for (const Choice& choice : choices_) {
    if (choice.wanted->isChecked())
      all.*choice.path = folder / choice.name->currentText().toStdString();
  }
  return all;
}

}  // namespace vxs::ui
