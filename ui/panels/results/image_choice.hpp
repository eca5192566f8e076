#pragma once

#include <QComboBox>

#include "ui/session/session.hpp"
#include "ui/widgets/rows.hpp"
#include "ui/widgets/text.hpp"

namespace vxs::ui {

/// Makes a combo box that shows and sets the chosen image. It is hidden while there is only the
/// scan.
inline QComboBox* makeImageChoice(Session& session, const QString& name) {
  QComboBox* box = makeComboBox(name, {});
  box->setToolTip(tr("The image whose values are measured"));
  box->setSizeAdjustPolicy(QComboBox::AdjustToContents);
  box->hide();
  const auto show = [box, &session, shown = std::vector<std::string>()]() mutable {
    if (const std::vector<std::string> names = session.snapshot().imageNames();
        std::exchange(shown, names) != names) {
      box->clear();
      for (const std::string& image : names) box->addItem(toQt(image));
      box->setVisible(names.size() > 1);
    }
    box->setCurrentText(toQt(session.chosenImage()));
  };
  QObject::connect(&session, &Session::changed, box, show);
  QObject::connect(&session, &Session::imageChosen, box,
                   [box, &session] { box->setCurrentText(toQt(session.chosenImage())); });
  QObject::connect(box, &QComboBox::textActivated, &session,
                   [&session](const QString& text) { session.chooseImage(text.toStdString()); });
  return box;
}

}  // namespace vxs::ui
