// Three jobs of a micro-CT lab, from a file to a report, and a curve along a skeleton.

#include <QAction>
#include <QComboBox>
#include <QDockWidget>
#include <QLabel>
#include <QTableView>
#include <glm/geometric.hpp>
#include <numbers>

#include "tests/ui/window_in_folder.hpp"
#include "ui/context/app_context.hpp"
#include "ui/widgets/plot.hpp"

namespace vxs::test {
namespace {

class MorphometryTest : public WindowInFolder {
  Q_OBJECT

  static constexpr int kSide = 60;

  /// Opens a cube of voxels of 0.1 mm, which are bright where `isSolid` holds.
  void openSample(const std::function<bool(const glm::dvec3&)>& isSolid) {
    std::string file =
        "NRRD0004\ntype: uint8\ndimension: 3\nsizes: 60 60 60\nspacings: 0.1 0.1 0.1\nencoding: "
        "raw\n\n";
    for (int i = 0; i < kSide * kSide * kSide; ++i)
      file +=
          isSolid(toVector({i % kSide, i / kSide % kSide, i / kSide / kSide})) ? '\x64' : '\x0A';
    writeText("sample.nrrd", file);
    open({path("sample.nrrd")});
  }

  void applyStep(
      const QString& search, const std::function<void()>& edit = [] {}) {
    driver_->addStep(search);
    edit();
    driver_->waitUntilIdle();
    driver_->click("keep");
    driver_->waitUntilIdle();
  }

  double figure(const std::string& name) {
    const auto& figures = driver_->document().measures.back().figures;
    return std::ranges::find(figures, name, &MeasuredFigure::name)->value.value();
  }

  /// Exports the report, and keeps a copy beside the screenshots.
  QString report(const QString& name) {
    const QString file = folder_->filePath(name + ".html");
    driver_->pickPath({"Ctrl+Shift+P"}, file);
    driver_->waitUntilIdle();
    driver_->screenshot(name);
    QFile page(file);
    if (!page.open(QIODevice::ReadOnly)) return message();
    const QString html = page.readAll();
    if (const QString kept = qEnvironmentVariable("VOXELSMITH_TEST_SCREENSHOTS"); !kept.isEmpty())
      page.copy(kept + "/" + name + ".html");
    return html;
  }

 private Q_SLOTS:
  void init() { startAfresh(); }
  void cleanup() { driver_.reset(); }

  void trabecularBone() {
    openSample([](const glm::dvec3& at) { return static_cast<int>(at.x + 17) % 20 >= 14; });
    applyStep("Otsu");
    applyStep("Bone morphometry");
    QCOMPARE(figure("bv_tv"), 0.3);
    QVERIFY(std::abs(figure("anisotropy") - 1) < 0.1);
    driver_->clickCell("measurements", 0);
    QVERIFY(driver_->find<QLabel>("measure-details").text().startsWith("BV/TV: 0.3\nBS/BV"));
    const QString html = report("bone");
    QVERIFY2(html.contains("<th>Tb.Th (mm)</th>") && html.contains("<td>0.3</td>"),
             qPrintable(html.left(200)));
    QVERIFY(html.contains("which chose threshold") &&
            html.contains("0.1 \u00D7 0.1 \u00D7 0.1 mm"));
  }

  void porousSample() {
    openSample([](const glm::dvec3& at) {
      return std::hypot(at.x - 15, at.y - 30) > 8 && glm::distance(at, glm::dvec3(42, 30, 30)) > 9;
    });
    applyStep("Otsu", [this] { driver_->choose("side-field", "below"); });
    applyStep("Porosity and tortuosity");
    QVERIFY(std::abs(figure("closed_porosity") / (4 * std::numbers::pi * 243 / 216000) - 1) < 0.02);
    // The channel is straight, and the closed pore adds only to the porosity.
    QVERIFY(std::abs(figure("tortuosity") - figure("porosity") / figure("open_porosity")) < 1e-4);
    applyStep("Local thickness");
    const QString html = report("pores");
    QVERIFY2(html.contains("Tortuosity factor") && html.contains("thickness (mm)"),
             qPrintable(html.left(200)));
  }

  void touchingParticlesFilteredByShape() {
    openSample([](const glm::dvec3& at) {
      const auto inBall = [&](double x, double y, double radius) {
        return glm::distance(at, glm::dvec3(x, y, 30)) < radius;
      };
      const bool inRod = std::hypot(at.y - 52, at.z - 30) < 2.5 && std::abs(at.x - 30) < 20;
      return inBall(15, 15, 9.5) || inBall(31, 15, 8.5) || inBall(45, 35, 6.5) || inRod;
    });
    applyStep("Otsu");
    applyStep("Watershed");
    driver_->press(QKeySequence("Ctrl+Shift+T"));
    WindowDriver::waitUntil([this] { return driver_->rowCount("pieces") == 4; });
    driver_->choose("piece-plot-y", "Solidity");
    driver_->choose("piece-plot-x", "Longest diameter (mm)");
    auto& plot = driver_->find<ui::Plot>("piece-sizes");
    WindowDriver::waitUntil(
        [&] { return plot.points().size() == 4 && plot.points().back().x() > 3.9; });
    QTest::mouseClick(&plot, Qt::LeftButton, {}, plot.placeOf(plot.points().back()).toPoint());
    QCOMPARE(driver_->find<QTableView>("pieces").currentIndex().row(), 3);
    driver_->find<QAction>("pieces-draw-diameter").trigger();
    driver_->waitUntilIdle();
    QVERIFY(driver_->cellText("measurements", 0, 1).startsWith("3.9"));
    driver_->screenshot("scatter-plot");
    QVERIFY(driver_->window().width() <= 1366 || qEnvironmentVariableIsSet("VOXELSMITH_TEST_SIZE"));

    applyStep("Connected components", [this] { driver_->fill("where-field", "elongation > 0.7"); });
    driver_->findAndRaise("pieces");
    WindowDriver::waitUntil([this] { return driver_->rowCount("pieces") == 3; });
    const QString html = report("particles");
    QVERIFY2(html.contains("have 3 components") && html.contains("elongation &#62; 0.7"),
             qPrintable(html.left(200)));
  }

  void aCurveFollowsTheSkeleton() {
    openSample([](const glm::dvec3& at) {
      return std::hypot(std::hypot(at.x - 30, at.y - 10) - 20, at.z - 30) < 3.5 && at.y > 4;
    });
    applyStep("Otsu");
    applyStep("Skeleton");
    driver_->press(Qt::Key_U);
    for (const double x : {10, 50}) driver_->stroke("view-axial", {{x, 10, 30}});
    driver_->press(Qt::Key_Escape);
    driver_->click("follow-skeleton");
    driver_->waitUntilIdle();
    const double length = driver_->cellText("measurements", 0, 1).section(' ', 0, 0).toDouble();
    QVERIFY2(std::abs(length / (2 * std::numbers::pi) - 1) < 0.03,
             qPrintable(QString::number(length)));
  }
};

}  // namespace
}  // namespace vxs::test

int main(int count, char** arguments) {
  return vxs::test::runWindowTests<vxs::test::MorphometryTest>(count, arguments);
}

#include "morphometry_test.moc"
