#pragma once

class QMenu;
class QWidget;

namespace vxs::ui {

struct AppContext;

/// Makes the buttons that an empty list of steps offers: the usual first steps and the shipped
/// recipes.
QWidget* makeFirstMoves(AppContext& app);
/// Adds a command for each shipped recipe, which appends its steps.
void addShippedRecipes(QMenu& menu, AppContext& app);

}  // namespace vxs::ui
