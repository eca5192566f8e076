#include "ui/panels/steps/first_moves.hpp"

#include <QDir>
#include <QMenu>
#include <QScrollArea>

#include "ui/context/app_context.hpp"
#include "ui/widgets/rows.hpp"
#include "ui/widgets/text.hpp"
#include "volume/ops/recipe.hpp"

namespace vxs::ui {
namespace {

struct ShippedRecipe {
  QString name;
  QString title;
  QString purpose;  ///< The comment in the recipe's first line.
  std::function<void()> run;
};

std::vector<ShippedRecipe> shippedRecipes(AppContext& app) {
  std::vector<ShippedRecipe> recipes;
  for (const QFileInfo& entry : QDir(":/recipes").entryInfoList(QDir::Files, QDir::Name)) {
    QFile file(entry.filePath());
    if (!file.open(QFile::ReadOnly)) continue;
    const std::string text = file.readAll().toStdString();
    const QString words = entry.baseName().replace('-', ' ');
    const QString title = words.front().toUpper() + words.mid(1);
    recipes.push_back({"recipe-" + entry.baseName(), title, toQt(text).section('\n', 0, 0).mid(2),
                       [&app, text, title] {
                         app.sources.runRecipe(
                             [text, title] { return parseRecipe(text, title.toStdString()); },
                             tr("Run the recipe %1").arg(title));
                       }});
  }
  return recipes;
}

}  // namespace

QWidget* makeFirstMoves(AppContext& app) {
  QVBoxLayout* column = vbox({}, {8, 6, 8, 6}, 2);
  const auto addHeading = [&](const QString& text) {
    QLabel* heading = wrappedLabel(text);
    heading->setForegroundRole(QPalette::PlaceholderText);
    heading->setContentsMargins(0, 6, 0, 2);
    column->addWidget(heading);
  };
  const auto addMove = [&](const QString& name, const QString& title, const QString& tip,
                           const std::function<void()>& act) {
    QPushButton* button = makeButton(name, title, plainTip(tip), act);
    button->setStyleSheet("text-align: left; padding: 4px 8px");
    column->addWidget(button);
  };
  addHeading(tr("Start with a step"));
  for (const Operation& operation : operations()) {
    if (operation.firstMove.empty()) continue;
    addMove(toQt("first-" + operation.name), toQt(operation.firstMove),
            toQt(operation.help).remove('`'),
            [&app, &operation] { app.tools.startStep(operation); });
  }
  addHeading(tr("Or run a recipe for a whole job"));
  for (const auto& [name, title, purpose, run] : shippedRecipes(app))
    addMove(name, title, purpose, run);
  column->addStretch();
  auto* area = named("first-moves", new QScrollArea);
  area->setWidget(widgetOf(column));
  area->setWidgetResizable(true);
  area->setFrameShape(QFrame::NoFrame);
  area->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
  return area;
}

void addShippedRecipes(QMenu& menu, AppContext& app) {
  menu.setToolTipsVisible(true);
  menu.addSeparator();
  for (const auto& [name, title, purpose, run] : shippedRecipes(app))
    named("menu-" + name, menu.addAction(title, &menu, run))->setToolTip(plainTip(purpose));
}

}  // namespace vxs::ui
