# shellcheck shell=bash
# Functions that the scripts share to install dependencies and to build. Each function announces
# what it will install, and does nothing if nothing is missing.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=$root/build/release
python=$root/build/python/bin/python

say() { printf 'voxelsmith: %s\n' "$*" >&2; }

# listed FILE...: the entries of files in scripts/requirements/.
listed() { (cd "$root/scripts/requirements" && grep -hEv '^(#|$)' "$@"); }

# need_packages FILE...: installs the Debian packages that these requirement files list.
need_packages() {
  if ! command -v apt-get >/dev/null; then
    say "no apt here, so nothing is installed; scripts/requirements/ lists what is needed"
    return
  fi
  local package missing=() as_root=()
  for package in $(listed "$@"); do
    dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null | grep -qx installed ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  say "will install with apt: ${missing[*]}"
  if ((EUID != 0)); then
    if ! command -v sudo >/dev/null; then
      say "that needs root, and there is no sudo. As root, run: apt-get install ${missing[*]}"
      return 1
    fi
    as_root=(sudo)
  fi
  "${as_root[@]}" apt-get update -qq >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
}

# need_python FILE...: installs the listed Python packages into build/python.
need_python() {
  local package present missing=()
  present=$("$python" -m pip freeze 2>/dev/null | tr _ - || true)
  for package in $(listed "$@"); do
    grep -qixF "$package" <<<"$present" || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  say "will install with pip, into build/python: ${missing[*]}"
  [[ -n $present ]] || /usr/bin/python3 -m venv --clear "$root/build/python"
  "$python" -m pip install --quiet --disable-pip-version-check "${missing[@]}" >&2
}

# Prints the newest CUDA version that the NVIDIA driver supports, such as 12.2, if there is a driver.
driver_cuda() {
  /usr/bin/python3 - <<'PYTHON' 2>/dev/null || true
import ctypes
version = ctypes.c_int()
if ctypes.CDLL("libcuda.so.1").cuDriverGetVersion(ctypes.byref(version)) == 0:
    print(f"{version.value // 1000}.{version.value % 1000 // 10}")
PYTHON
}

# Prints the compute capability of each GPU that the driver reports, such as 86, one on each line.
driver_capabilities() {
  /usr/bin/python3 - <<'PYTHON' 2>/dev/null || true
import ctypes
COMPUTE_CAPABILITY_MAJOR, COMPUTE_CAPABILITY_MINOR = 75, 76
cuda = ctypes.CDLL("libcuda.so.1")
count, device, major, minor = (ctypes.c_int() for _ in range(4))
if cuda.cuInit(0) == 0 and cuda.cuDeviceGetCount(ctypes.byref(count)) == 0:
    for index in range(count.value):
        if not (
            cuda.cuDeviceGet(ctypes.byref(device), index)
            or cuda.cuDeviceGetAttribute(ctypes.byref(major), COMPUTE_CAPABILITY_MAJOR, device)
            or cuda.cuDeviceGetAttribute(ctypes.byref(minor), COMPUTE_CAPABILITY_MINOR, device)
        ):
            print(10 * major.value + minor.value)
PYTHON
}

# local_architectures NVCC: prints the CMake list of CUDA architectures for this computer's GPUs.
# A GPU that NVCC does not know gets PTX of the nearest older architecture. With no supported GPU,
# the list is the oldest supported architecture, whose PTX runs on every later one.
local_architectures() {
  local gpu nearest list oldest=75
  list=$(for gpu in $(driver_capabilities); do
    ((gpu >= oldest)) || continue
    nearest=$("$1" --list-gpu-arch | sed -n 's/^compute_\([0-9]*\)$/\1/p' | sort -n |
      awk -v gpu="$gpu" -v nearest=$oldest '$1 <= gpu {nearest = $1} END {print nearest}')
    if ((nearest == gpu)); then echo "$gpu-real"; else echo "$nearest-virtual"; fi
  done | sort -uV | paste -sd ';')
  echo "${list:-$oldest}"
}

# fetch_cuda VERSION: installs a toolkit up to VERSION into build/cuda-VERSION, and prints its nvcc.
fetch_cuda() {
  local folder=$root/build/cuda-$1
  if [[ ! -e $folder/complete ]]; then
    say "will install NVIDIA's CUDA $1 compiler from conda-forge, under NVIDIA's licence, into build/cuda-$1"
    need_python cuda.txt && "$python" "$root/scripts/fetch_cuda.py" "$1" "$folder" >&2 || return 1
    touch "$folder/complete"
  fi
  echo "$folder/bin/nvcc"
}

installed_nvccs() { printf '%s\n' "${CUDACXX:-}" "$(command -v nvcc)" /usr/local/cuda/bin/nvcc; }

# Prints an nvcc whose programs the driver can run, fetching one if need be. Nothing if there is none.
find_nvcc() {
  local driver nvcc major
  driver=$(driver_cuda)
  while read -r nvcc; do
    [[ -x $nvcc ]] || continue
    major=$("$nvcc" --version | sed -n 's/.*release \([0-9]*\).*/\1/p')
    if ((major >= 12)) && { [[ -z $driver ]] || ((major <= ${driver%.*})); }; then
      echo "$nvcc"
      return
    fi
  done < <(installed_nvccs)
  [[ -n $driver ]] || return 0
  if ((${driver%.*} < 12)); then
    say "the NVIDIA driver is too old: it supports CUDA $driver, and 12 is needed (driver 525 or newer)"
  else
    fetch_cuda "$driver" || say "could not fetch a CUDA toolkit"
  fi
}

cached() { sed -n "s/^$1:[A-Z]*=//p" "$build/CMakeCache.txt" 2>/dev/null || true; }

# configure [--cuda-if-usable] [SETTING=VALUE...]: creates build/release, or updates the settings
# that differ. With --cuda-if-usable, a computer without an NVIDIA driver compiles no CUDA code.
configure() {
  local nvcc setting architectures settings=() changes=() fresh=()
  if [[ ${1:-} != --cuda-if-usable || -n $(driver_cuda) ]]; then
    nvcc=$(find_nvcc)
  elif [[ $(cached VOXELSMITH_TESTS) == ON && -x $(cached CMAKE_CUDA_COMPILER) ]]; then
    # scripts/test has configured the build folder with CUDA, and turning CUDA off would rebuild it.
    nvcc=$(cached CMAKE_CUDA_COMPILER)
  else
    nvcc=
  fi
  [[ ${1:-} != --cuda-if-usable ]] || shift
  settings=("$@")
  if [[ -n $nvcc ]]; then
    settings+=(VOXELSMITH_CUDA=ON "CMAKE_CUDA_COMPILER=$nvcc")
    [[ $* == *VOXELSMITH_GPUS=* ]] || settings+=("VOXELSMITH_GPUS=$(local_architectures "$nvcc")")
  else
    settings+=(VOXELSMITH_CUDA=OFF)
    say "BUILDING WITHOUT CUDA: filters will run on the CPU. The GPU needs an NVIDIA driver."
  fi
  # MPI is detected here, not by CMake, so that installing it later updates the build folder.
  if mpicxx -E -include mpi.h -xc++ /dev/null &>/dev/null; then
    settings+=(VOXELSMITH_MPI=ON)
  else
    settings+=(VOXELSMITH_MPI=OFF)
  fi
  # CMake cannot change the compiler of a build folder.
  [[ -e $build/build.ninja && $(cached CMAKE_CUDA_COMPILER) == "$nvcc" ]] || fresh=(--fresh)
  # The user's own list of architectures must survive --fresh. A cache entry with the help text
  # "GPU architectures" is not the user's: it is the default that versions up to 0.2.0 stored.
  architectures=$(cached CMAKE_CUDA_ARCHITECTURES)
  if grep -qsx '//GPU architectures' "$build/CMakeCache.txt"; then
    architectures=
    fresh=(--fresh)
  fi
  architectures=${CUDAARCHS:-$architectures}
  [[ -z $architectures ]] || settings+=("CMAKE_CUDA_ARCHITECTURES=$architectures")
  for setting in "${settings[@]}"; do
    if ((${#fresh[@]})) || [[ $(cached "${setting%%=*}") != "${setting#*=}" ]]; then
      changes+=("-D$setting")
    fi
  done
  ((${#changes[@]} == 0)) ||
    cmake -S "$root" --preset release --log-level=WARNING "${fresh[@]}" "${changes[@]}" >&2
}

# compile TARGET...: builds the targets with Ninja, on all cores.
compile() { ninja -C "$build" -j "$(nproc)" "$@" >&2; }

# Prints the options with which pip compiles as build/release does.
pip_settings() {
  local name
  for name in VOXELSMITH_{CUDA,GPUS,WARNINGS_AS_ERRORS} CMAKE_{C,CXX,CUDA}_COMPILER; do
    [[ -z $(cached "$name") ]] || echo "--config-settings=cmake.define.$name=$(cached "$name")"
  done
}

# make_wheel: makes a wheel that carries its libraries, in build/release.
make_wheel() {
  local settings plain=$root/build/plain-wheel
  need_python test.txt wheel.txt
  mapfile -t settings < <(pip_settings)
  # The folder is that of scripts/check-builds, so that ccache serves one from the other.
  settings+=(--config-settings=build-dir=build/other)
  rm -rf "$plain" "$root"/build/other/CMake{Cache.txt,Files} "$build"/voxelsmith-*.whl
  "$python" -m pip wheel --quiet --disable-pip-version-check --no-build-isolation --no-deps \
    --wheel-dir "$plain" "${settings[@]}" "$root"
  PATH=$(dirname "$python"):$PATH "$python" "$root/scripts/bundle_wheel.py" "$plain"/*.whl "$build"
}

# configure_instrumented address|thread|coverage: configures build/KIND with Clang, and selects it.
configure_instrumented() {
  need_packages run.apt test.apt sanitize.apt
  need_python test.txt
  build=$root/build/$1
  [[ -e $build/build.ninja ]] ||
    cmake -S "$root" -B "$build" --preset no-cuda --log-level=ERROR -DVOXELSMITH_INSTRUMENT="$1" \
      -DCMAKE_C_COMPILER=clang-22 -DCMAKE_CXX_COMPILER=clang++-22 -DCMAKE_CXX_FLAGS_RELEASE=-O1 >&2
}

# with_display COMMAND...: runs COMMAND on the real display if there is a GPU, because Xvfb cannot
# use one. Otherwise it runs COMMAND under Xvfb.
with_display() {
  local display=(xvfb-run --auto-servernum --server-args "-screen 0 1920x1200x24")
  [[ -z ${DISPLAY:-} || -z $(driver_cuda) ]] || display=()
  QT_QPA_PLATFORM=xcb "${display[@]}" "$@"
}
