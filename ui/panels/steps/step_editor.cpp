#include "ui/panels/steps/step_editor.hpp"

#include <QScrollArea>
#include <QScrollBar>

#include "ui/panels/steps/choices.hpp"
#include "ui/panels/steps/fields.hpp"
#include "ui/panels/steps/play_button.hpp"
#include "ui/panels/steps/step_form.hpp"
#include "ui/session/document_host.hpp"
#include "ui/tools/region_shape.hpp"
#include "ui/viewmodel/step_draft.hpp"
#include "ui/widgets/rows.hpp"
#include "ui/widgets/text.hpp"

namespace vxs::ui {
namespace {

/// A scroll area that grows to the height of its form, and no further.
class FormScroller final : public QScrollArea {
 public:
  FormScroller() {
    setWidgetResizable(true);
    setFrameShape(QFrame::NoFrame);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Maximum);
  }

  QSize sizeHint() const override {
    if (widget() == nullptr) return {};
    // A scroll bar that has once appeared narrows the form, which must then still fit.
    return {width(), widget()->heightForWidth(parentWidget()->width() -
                                              verticalScrollBar()->sizeHint().width())};
  }
};

/// Returns a locked label that the step would change, if there is one.
std::optional<Level> lockedTargetOf(const Step& step, const LabelStyles& styles) {
  const Operation& operation = step.operation();
  if (operation.writes != Role::Labels || operation.editor == Editor::LabelStyle)
    return std::nullopt;
  LabelList targets;
  for (const Parameter& parameter : operation.parameters) {
    if (parameter.name != "label" &&
        (parameter.name != "from" || operation.editor != Editor::LabelMerge))
      continue;
    if (const auto one = step.find<Level>(parameter.name)) targets.push_back(*one);
    if (const auto many = step.find<LabelList>(parameter.name))
      targets.insert(targets.end(), many->begin(), many->end());
  }
  for (const Level label : targets) {
    if (isLocked(label, styles)) return label;
  }
  return std::nullopt;
}

class StepEditor final : public QWidget {
 public:
  StepEditor(Session& session, StepDraft& draft) : session_(session), draft_(draft) {
    title_->setStyleSheet("font-weight: bold");
    remark_->setStyleSheet("color: #FFC266");
    keep_->setDefault(true);
    // The editor is anchored at the panel's bottom, so a warning at its top can appear and
    // disappear without moving the controls.
    setLayout(
        vbox({remark_, chosen_, title_, scroller_, hbox({keep_, play_, discard_})}, kNoMargins));
    review();

    connect(&draft, &StepDraft::opened, this, &StepEditor::begin);
    connect(&draft, &StepDraft::closed, this, &StepEditor::dropForm);
    connect(&draft, &StepDraft::changed, this, &StepEditor::review);
    connect(&session, &Session::changed, this, &StepEditor::review);
    // Strokes and renaming change the labels that an open form offers.
    connect(&session, &Session::changed, this, [this] {
      const Snapshot& document = session_.snapshot();
      if (form_ != nullptr && draft_.takesStrokes() && session_.isChanging() &&
          (input_.labels != document.knownLabels() ||
           input_.styles != document.shown.labelStyles)) {
        input_.labels = document.knownLabels();
        input_.styles = document.shown.labelStyles;
        buildForm(input_);
        review();
      }
    });
  }

 private:
  void begin() {
    const Snapshot& document = session_.snapshot();
    styles_ = draft_.isNew() ? document.shown.labelStyles : LabelStyles{};
    image_ = draft_.step().input();
    // Label steps work on the scan's grid, whichever image they read.
    const std::string gridOf = draft_.step().operation().writes == Role::Intensities &&
                                       draft_.step().operation().move == nullptr
                                   ? image_
                                   : kScanName;
    const StepInput assumed{document.shown.imageNamed(gridOf).grid, document.valuesOf(image_),
                            document.imageNames(), document.knownLabels(),
                            document.shown.labelStyles};
    buildForm(assumed);

    // An earlier step's input may differ in grid or unit from what the views show, so fetch it.
    session_.postQuery(
        this,
        [=, this, form = QPointer(form_), position = draft_.position(), image = image_,
         wantsHistogram = form_->wantsHistogram()](DocumentHost& host,
                                                   Progress& progress) -> Session::QueryCallback {
          constexpr int kBins = 200;
          const State before = host.document().stateBefore(position, progress);
          const auto has = [&](const State& state) {
            return image == kScanName || state.otherImages.contains(image);
          };
          if (!has(before)) return {};
          const State input = before.focusedOn(image);
          const bool sameQuantity = has(host.state()) &&
                                    input.derivation == host.state().imageNamed(image).derivation &&
                                    input.unit == assumed.values.info.unit;
          const StepInput met{
              before.imageNamed(gridOf).grid,
              sameQuantity ? assumed.values : intensitySummaryOf(host.engine(), input, progress),
              before.imageNames(), assumed.labels, assumed.styles};
          return
              [=, this, styles = input.labelStyles,
               histogram = wantsHistogram ? binnedHistogramOf(host.engine(), input, kBins, progress)
                                          : BinnedHistogram{}] {
                if (form.isNull() || form != form_) return;
                styles_ = styles;
                if (!sameQuantity || met.grid != assumed.grid || met.images != assumed.images)
                  buildForm(met);
                if (wantsHistogram) form_->setHistogram(histogram);
                review();
              };
        });
  }

  void buildForm(const StepInput& input) {
    dropForm();
    input_ = input;
    form_ = new StepForm(draft_.step(), input);
    if (draft_.isRegion()) form_->showOnly({"from", "to"});
    scroller_->setWidget(form_);
    scroller_->updateGeometry();
    connect(form_, &StepForm::edited, this, &StepEditor::takeEdit);
    connect(form_, &StepForm::pickingAsked, &draft_, &StepDraft::setPicking);
  }

  void dropForm() {
    if (form_ != nullptr)
      form_->disconnect(this);  // a spin box emits an edit as it loses the focus
    delete std::exchange(form_, nullptr);
  }

  void keep() {
    form_->takeTypedText();
    draft_.keep();
  }

  void takeEdit() {
    Step step = form_->step();
    // Each region shape has its own parameters, so convert the extent when the shape changes.
    if (step.operation().editor == Editor::RegionHandles &&
        step.argument("shape") != draft_.step().argument("shape")) {
      const Grid source = session_.snapshot().scan->wholeGrid();
      step = RegionShape(step, input_.grid, source).appliedTo(step, source);
    }
    // A crop takes either corners or a label, so the one that was just given wins.
    if (step.operation().editor == Editor::CropBox && !isCropBox(step)) {
      if (step.argument("label") != draft_.step().argument("label")) {
        for (const char* corner : {"from", "to"}) step.set(corner, {});
      } else if (step.find<glm::dvec3>("from") || step.find<glm::dvec3>("to")) {
        step.set("label", {});
      }
    }
    draft_.update(step, form_->errorMessage());
    // Another image needs other ranges. The form is still handling its edit, so it is replaced
    // later.
    if (step.input() == image_) return;
    QMetaObject::invokeMethod(
        this,
        [this] {
          if (!draft_.isOpen()) return;
          begin();
          review();
        },
        Qt::QueuedConnection);
  }

  void review() {
    const bool open = form_ != nullptr && draft_.isOpen();
    QString remark;
    QString chosen;
    if (open) {
      const QString title = toQt(draft_.step().operation().title);
      title_->setText(draft_.isRegion() ? tr("The region to open")
                      : draft_.isNew()  ? tr("New step: %1").arg(title)
                                        : title);
      form_->display(draft_.step(), draft_.picking());
      form_->setEnabled(!draft_.isBeingKept());
      keep_->setText(draft_.isRegion() ? tr("&Open") : tr("&Apply"));
      keep_->setEnabled(draft_.errorMessage().isEmpty() && !draft_.isBeingKept());
      discard_->setText(draft_.isModified() ? tr("&Discard") : tr("&Close"));
      remark = draftWarning();
      chosen = describeChoices(session_.snapshot(), draft_.position(), draft_.step());
    }
    chosen_->setText(tr("This step chose: %1").arg(chosen));
    chosen_->setVisible(!chosen.isEmpty());
    if (!awaitsStrokes()) {
      remark += "\n" + toQt(session_.snapshot().lackOfInput);
      for (const std::string& notice : session_.snapshot().notices) remark += "\n" + toQt(notice);
    }
    // Long text is cut off, because a notice may quote all the points of a brush stroke.
    constexpr qsizetype kLongest = 400;
    remark = remark.trimmed();
    remark_->setText(remark.size() > kLongest ? remark.left(kLongest) + QChar(u'\u2026') : remark);
    remark_->setVisible(!remark.isEmpty());
    for (QWidget* widget : std::initializer_list<QWidget*>{title_, scroller_, keep_, discard_})
      widget->setVisible(open);
  }

  bool awaitsStrokes() const {
    const Snapshot& document = session_.snapshot();
    return draft_.takesStrokes() && (document.labels.size() < 2 || !document.lackOfInput.empty());
  }

  QString draftWarning() const {
    const Step& step = draft_.step();
    const std::string& picking = draft_.picking();
    if (!picking.empty() && !step.find<glm::dvec3>(picking))
      return tr("Click in a slice to set '%1'.").arg(toQt(picking));
    if (step.operation().editor == Editor::LandmarkPairs && step.input() != kScanName &&
        !step.find<Points>("fixed"))
      return tr("Click a landmark of the scan in a slice, and then the same landmark of %1.")
          .arg(toQt(step.input()));
    if (QString errorMessage = draft_.errorMessage(); !errorMessage.isEmpty()) return errorMessage;
    if (!step.isOn()) return tr("This step is switched off.");
    if (const auto locked = lockedTargetOf(step, styles_)) {
      return tr("%1 is locked, so this step cannot change it. Unlock it under Labels.")
          .arg(toQt(nameOf(*locked, styles_)));
    }
    try {
      if (step.footprint(input_.grid).changesNothing)
        return tr("This changes nothing, as it does not reach the next voxel.");
    } catch (const UsageError& error) {
      return toQt(error.what());
    }
    if (!session_.isBusy() && !draft_.isShown())
      return tr("The views do not show these values, as the work did not finish.");
    if (awaitsStrokes())
      return tr(
          "Paint a stroke on each part that you want, and one on the background. Give each its own "
          "label: press Add under Labels, or a number key.");
    if (step.operation().editor == Editor::MoveHandles)
      return tr("In a slice, drag the white handle to shift the image, or the ring to turn it.");
    if (step.operation().editor == Editor::LandmarkPairs)
      return tr(
          "Click more pairs, the scan first. A click on a numbered landmark removes its pair.");
    if (isCropBox(step) && !draft_.isRegion())
      return tr("The views show the whole volume until you apply the crop.");
    return {};
  }

  Session& session_;
  StepDraft& draft_;
  QLabel* title_ = plainLabel();
  QScrollArea* scroller_ = new FormScroller;
  QLabel* remark_ = named("remark", wrappedLabel());
  QLabel* chosen_ = named("chosen", selectableLabel());
  QPushButton* keep_ = makeButton("keep", {}, [this] { keep(); });
  QPushButton* play_ = makePlayButton(session_, draft_);
  QPushButton* discard_ = makeButton("discard", {}, [this] { draft_.discard(); });
  StepForm* form_ = nullptr;
  std::string image_;  ///< The image that the form was made for.
  StepInput input_;
  LabelStyles styles_;  ///< The label styles of the edited step's input.
};

}  // namespace

QWidget* makeStepEditor(Session& session, StepDraft& draft) {
  return new StepEditor(session, draft);
}

}  // namespace vxs::ui
