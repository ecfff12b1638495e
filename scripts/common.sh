# shellcheck shell=bash
# Installs what is missing, and builds. Everything here prints to standard error.

root=$(cd "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")/.." && pwd)
build=$root/build

# Each need is a Debian package, and the program, /file, <header> or python:module that shows that it is there.
# shellcheck disable=SC2034
{
  program_needs=(
    'g++ c++' 'meson meson' 'ninja-build ninja' 'pkg-config pkg-config'
    'libboost-dev <boost/graph/adjacency_list.hpp>' 'libcli11-dev <CLI/CLI.hpp>'
    'libfmt-dev <fmt/format.h>' 'librandom123-dev <Random123/philox.h>'
    'libyaml-cpp-dev <yaml-cpp/yaml.h>' 'nlohmann-json3-dev <nlohmann/json.hpp>'
    'libhwy-dev <hwy/highway.h>' 'libtbb-dev <tbb/parallel_for.h>' 'libpugixml-dev <pugixml.hpp>'
    'libeigen3-dev <eigen3/Eigen/Cholesky>' 'libre2-dev <re2/re2.h>'
  )
  mpi_needs=('openmpi-bin mpirun' 'libopenmpi-dev mpicxx')
  test_needs=('doctest-dev <doctest/doctest.h>' 'librapidcheck-dev <rapidcheck.h>')
  report_needs=(
    'chromium chromium' 'fonts-dejavu-core /usr/share/fonts/truetype/dejavu/DejaVuSans.ttf'
    'python3-jsonschema /usr/lib/python3/dist-packages/jsonschema'
    'python3-yaml /usr/lib/python3/dist-packages/yaml'
  )
  python_needs=('python3-venv python:ensurepip' 'python3-dev python:headers')
  clang_needs=(
    'clang-19 clang++-19' 'llvm-19 llvm-symbolizer-19'
    'libclang-rt-19-dev /usr/lib/llvm-19/lib/clang/19/include/sanitizer/asan_interface.h'
  )
  simgrid_needs=('libsimgrid-dev <simgrid/s4u.hpp>')
}

is_present() {
  if [[ $1 == \<* ]]; then
    # shellcheck disable=SC2086  # CXX and the flags may be several words.
    printf '#if !__has_include(%s)\n#error\n#endif\n' "$1" |
      ${CXX:-c++} ${CPPFLAGS:-} ${CXXFLAGS:-} -E -x c++ - &>/dev/null
  elif [[ $1 == /* ]]; then
    [[ -e $1 ]]
  elif [[ $1 == python:headers ]]; then
    [[ -e $(python3 -c 'import sysconfig; print(sysconfig.get_path("include"))' 2>/dev/null)/Python.h ]]
  elif [[ $1 == python:* ]]; then
    python3 -c "import ${1#*:}" &>/dev/null
  elif [[ $1 == c++ && -n ${CXX:-} ]]; then
    command -v "${CXX%% *}" >/dev/null
  else
    command -v "$1" >/dev/null
  fi
}

# Fails if something is missing and cannot be installed.
install() {
  local need packages=() apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq)
  for need in "$@"; do
    is_present "${need#* }" || packages+=("${need%% *}")
  done
  ((${#packages[@]})) || return 0
  echo "Missing packages: ${packages[*]}"
  if ! command -v apt-get >/dev/null; then
    echo "Those are Debian's names. Install your system's equivalents, and run this again."
    return 1
  fi
  if ((EUID != 0)); then
    if ! command -v sudo >/dev/null; then
      echo "As root, run: apt-get install ${packages[*]}"
      return 1
    fi
    apt=(sudo "${apt[@]}")
  fi
  echo "Installing them with apt-get."
  # One unreachable source fails the update, though the others may serve.
  "${apt[@]}" update || true
  "${apt[@]}" install -y --no-install-recommends "${packages[@]}"
} >&2

install_optional() {
  install "$@" || echo "Going on without them." >&2
}

# Makes the tests' Python environment in $python_env. It is large, so checkouts share it.
make_python_env() {
  local packages=(numpy ml_dtypes 'nanobind>=3,<4' pytest 'transformers>=5' triton mypy ruff)
  python_env=${XDG_CACHE_HOME:-$HOME/.cache}/tokenyard/python-$(cksum <<<"${packages[*]}" | cut -d' ' -f1)
  mkdir -p "${python_env%/*}"
  (
    flock 8
    [[ ! -f $python_env/ready ]] || exit 0
    echo "Making a Python environment for the tests in $python_env"
    rm -rf "$python_env"
    if command -v micromamba >/dev/null; then
      # PyPI's torch brings several GB of CUDA libraries.
      micromamba create -q -y -p "$python_env" -c conda-forge python=3.12 pip pytorch-cpu numpy
    else
      install "${python_needs[@]}" && python3 -m venv "$python_env" && packages+=(torch)
    fi && "$python_env/bin/python" -m pip install -q "${packages[@]}" && touch "$python_env/ready"
  ) 8>"$python_env.lock"
} >&2

# The project's own files whose names match.
sources() {
  local pattern
  for pattern; do find . \( -path './build*' -o -path ./.venv \) -prune -o -type f -name "$pattern" -printf '%P\n'; done
}

# Held until `unlock`, as mpirun may start many copies of a script at once.
lock() {
  mkdir -p "$build"
  exec 9>"$build/.lock"
  flock 9
}

unlock() {
  exec 9>&-
}

# Configures if something has changed. Takes Meson's options, and adds those in MESON_ARGS.
configure() {
  local state options
  read -ra options <<<"$* ${MESON_ARGS:-}"
  state="mpicxx: $(command -v mpicxx || true), nvcc: $(command -v nvcc || true), options: ${MESON_ARGS:-}"
  if [[ -f $build/.state && $state != "$(<"$build/.state")" ]]; then
    # Meson would keep the options that are no longer given.
    rm -rf "$build/meson-private" "$build/build.ninja"
  fi
  if [[ ! -f $build/build.ninja ]]; then
    meson setup "${options[@]}" "$build" "$root"
  elif (($#)); then
    meson setup --reconfigure "${options[@]}" "$build" "$root"
  fi >"$build/configure.log" || {
    cat "$build/configure.log"
    return 1
  }
  echo "$state" >"$build/.state"
} >&2

# With the tests, and the Python package for their environment.
configure_tests() {
  make_python_env && configure -Dtests=true "-Dpython=$python_env/bin/python"
}

# Puts the package, as a wheel has it, into the folder.
stage_package() {
  rm -rf "$1/tokenyard"
  mkdir -p "$1"
  cp -r "$root/python/tokenyard" "$1"
  find "$build" "$build/python" -maxdepth 1 -type f \( -name tokenyard -o -name 'tokenyard-*.so' -o -name '_core*.so' \) \
    -exec cp -t "$1/tokenyard" {} +
}

# Says nothing if there is nothing to do.
compile() {
  [[ $(ninja -C "$build" -n "$@") == *'no work to do'* ]] || ninja -C "$build" "$@"
} >&2

# Builds the targets by Clang, in build/address, build/fuzz or build/thread, and makes that $build.
sanitized_build() {
  local options=(-Dtests=true -Db_lundef=false -Doptimization=1)
  local flags='-gline-tables-only -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS'
  case $1 in
    address) options+=('-Db_sanitize=address,undefined') ;;
    fuzz) options+=('-Db_sanitize=address,undefined') flags+=' -fsanitize=fuzzer-no-link' ;;
    # Open MPI's own threads would be reported.
    thread) options+=(-Db_sanitize=thread -Dmpi=disabled -Dcuda=disabled) ;;
    *) echo "Name a sanitizer: address or thread." >&2 && return 1 ;;
  esac
  install "${program_needs[@]}" "${test_needs[@]}" "${clang_needs[@]}" || return
  build=$root/build/$1
  mkdir -p "$build"
  # Open MPI leaks.
  export ASAN_OPTIONS=detect_leaks=0 TSAN_OPTIONS=halt_on_error=1
  CXX=${CXX:-clang++-19} CXXFLAGS=$flags configure "${options[@]}" && compile "${@:2}"
}
