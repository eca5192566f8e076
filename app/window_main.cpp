#include "app/options/command_line.hpp"

#include <QApplication>

#include "app/common/process_setup.hpp"
#include "app/common/report.hpp"
#include "ui/shell/application.hpp"
#include "ui/shell/main_window.hpp"

namespace {

/// Throws a clear error if there is no display, as Qt would abort with an unhelpful message.
void requireDisplay() {
  for (const char* variable : {"DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"}) {
    if (!qEnvironmentVariableIsEmpty(variable)) return;
  }
  throw vxs::Error(
      "there is no display to open a window on; voxelsmith-cli does the same work without one");
}

}  // namespace

int main(int count, char** arguments) {
  using namespace vxs;
  app::setUpProcess();
  return app::reportFailures([&] {
    const auto request = app::parseWindowArguments(count, arguments);
    if (!request) return 0;
    requireDisplay();
    ui::Application application(arguments[0]);
    ui::MainWindow window([&] { return app::chooseDrawingEngine(request->engine); });
    window.show();
    window.start({request->input, request->inputOptions, request->steps, request->images});
    return QApplication::exec();
  });
}
