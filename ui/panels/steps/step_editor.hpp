#pragma once

#include "ui/viewmodel/step_draft.hpp"

#include <QWidget>

class QLabel;
class QPushButton;
class QScrollArea;

namespace vxs::ui {

class StepForm;

/// Shows the edited step's form, its warnings, and the buttons that keep or discard it.
class StepEditor : public QWidget {
  Q_OBJECT

 public:
  StepEditor(Session& session, StepDraft& draft);

 private:
  void begin();
  void buildForm(const Grid& grid, const IntensitySummary& values);
  void dropForm();
  void keep();
  void takeEdit();
  void review();
  QString draftWarning() const;

  Session& session_;
  StepDraft& draft_;
  QLabel* title_;
  QScrollArea* scroller_;
  QLabel* remark_;
  QLabel* chosen_;
  QPushButton* keep_;
  QPushButton* discard_;
  StepForm* form_ = nullptr;
  Grid grid_;           ///< The grid of the edited step's input.
  LabelStyles styles_;  ///< The label styles of the edited step's input.
};

}  // namespace vxs::ui
