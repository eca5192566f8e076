#include "gl/core/egl_context.hpp"

#include <dlfcn.h>
#include <glad/egl.h>

#include <algorithm>
#include <array>
#include <vector>

#include "gl/core/context.hpp"
#include "volume/core/error.hpp"

namespace vxs::gl {
namespace {

using FindFunction = GLADapiproc (*)(const char*);

/// Loads the few EGL functions that are needed. They are looked up one by one, because glad's own
/// loader first opens the default display, which may connect to an X server.
FindFunction loadEgl() {
  void* library = dlopen("libEGL.so.1", RTLD_NOW);
  if (library == nullptr) throw Error("no OpenGL: libEGL.so.1 was not found; install libegl1");
  const auto find = reinterpret_cast<FindFunction>(dlsym(library, "eglGetProcAddress"));
  const auto load = [&]<typename Function>(Function& function, const char* name) {
    function = reinterpret_cast<Function>(find(name));
    if (function == nullptr) throw Error(std::string("no OpenGL: this EGL lacks ") + name);
  };
  load(eglQueryDevicesEXT, "eglQueryDevicesEXT");
  load(eglQueryDeviceStringEXT, "eglQueryDeviceStringEXT");
  load(eglQueryDeviceAttribEXT, "eglQueryDeviceAttribEXT");
  load(eglGetPlatformDisplayEXT, "eglGetPlatformDisplayEXT");
  load(eglInitialize, "eglInitialize");
  load(eglBindAPI, "eglBindAPI");
  load(eglCreateContext, "eglCreateContext");
  load(eglMakeCurrent, "eglMakeCurrent");
  load(eglDestroyContext, "eglDestroyContext");
  return find;
}

/// Whether `device` is CUDA's device 0. EGL also lists the cards that CUDA_VISIBLE_DEVICES hides.
bool isCudaDeviceZero(EGLDeviceEXT device) {
  constexpr EGLint kCudaDevice = 0x323A;  // EGL_CUDA_DEVICE_NV, from EGL_NV_device_cuda
  EGLAttrib index = -1;
  return eglQueryDeviceAttribEXT(device, kCudaDevice, &index) == EGL_TRUE && index == 0;
}

std::vector<EGLDeviceEXT> devicesByPreference() {
  constexpr int kMaxDevices = 64;
  std::vector<EGLDeviceEXT> devices(kMaxDevices);
  EGLint count = 0;
  eglQueryDevicesEXT(kMaxDevices, devices.data(), &count);
  devices.resize(count);
  std::ranges::stable_sort(devices, {}, [](EGLDeviceEXT device) {
    const char* listed = eglQueryDeviceStringEXT(device, EGL_EXTENSIONS);
    const std::string_view extensions = listed != nullptr ? listed : "";
    if (extensions.find("EGL_NV_device_cuda") != std::string_view::npos)
      return isCudaDeviceZero(device) ? 0 : 1;
    return extensions.find("EGL_MESA_device_software") == std::string_view::npos ? 2 : 3;
  });
  return devices;
}

}  // namespace

EglContext::EglContext() {
  const FindFunction find = loadEgl();
  for (EGLDeviceEXT device : devicesByPreference()) {
    EGLDisplay display = eglGetPlatformDisplayEXT(EGL_PLATFORM_DEVICE_EXT, device, nullptr);
    if (eglInitialize(display, nullptr, nullptr) == EGL_TRUE && start(display, EGL_NO_CONTEXT)) {
      loadFunctions(find);
      return;
    }
  }
  throw Error(
      "no OpenGL: no EGL device offers OpenGL 4.5; install a GPU driver, or libegl-mesa0 and "
      "libgl1-mesa-dri to draw in software");
}

EglContext::EglContext(const EglContext* other) {
  if (!start(other->display_, other->context_))
    throw Error("could not make a shared OpenGL context");
}

// The display is not terminated: EGL does not count references, and other contexts may share it.
EglContext::~EglContext() {
  eglMakeCurrent(display_, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
  eglDestroyContext(display_, context_);
}

bool EglContext::start(void* display, void* shared) {
  constexpr std::array<EGLint, 7> kCore45{EGL_CONTEXT_MAJOR_VERSION,
                                          4,
                                          EGL_CONTEXT_MINOR_VERSION,
                                          5,
                                          EGL_CONTEXT_OPENGL_PROFILE_MASK,
                                          EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT,
                                          EGL_NONE};
  eglBindAPI(EGL_OPENGL_API);
  display_ = display;
  context_ = eglCreateContext(display, nullptr, shared, kCore45.data());
  if (context_ == EGL_NO_CONTEXT) return false;
  if (eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context_) == EGL_TRUE) return true;
  eglDestroyContext(display, context_);
  return false;
}

}  // namespace vxs::gl
