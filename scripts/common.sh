# shellcheck shell=bash
# Shared by the scripts: what each job needs from Debian, and how a build folder is made.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
# The scripts keep what they build and download under this folder.
work=$(realpath -m "${NESTCHOL_WORK:-$root/build-scripts}")

declare -A packages=(
    [build]="gcc libc6-dev meson ninja-build pkgconf libstarpu-dev libscotch-dev libhwloc-dev
             libopenblas-dev liblapacke-dev libsuitesparse-dev libarchive-dev libjansson-dev
             zlib1g-dev"
    [test]="libcmocka-dev python3-pytest python3-scipy pajeng libopenblas0-serial
            libopenblas0-openmp"
    [bench]="libhypre-dev libmumps-dev libpetsc-real-dev libopenmpi-dev openmpi-bin python3-netgen
             python3-scipy python3-matplotlib"
    [bindings]="gfortran g++ cmake make git xz-utils patchelf python3-dev python3-mesonpy python3-pip
                python3-venv python3-build libpetsc-real-dev libopenmpi-dev openmpi-bin"
    [mpi]="libopenmpi-dev openmpi-bin libptscotch-dev"
    [starpu]="autoconf automake libtool make g++ dpkg-dev libfxt-dev libopenmpi-dev"
    [namespaces]="iproute2"
    [petsc64]="libpetsc64-real-dev"
    [aarch64]="gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user"
    [clang]="clang libclang-rt-dev"
    [lint]="git clang-format clang-tidy mypy shellcheck"
    [coverage]="gcovr"
)

as_root() {
    if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

# need GROUP...: install the packages of these groups that are missing.
need() {
    local group package missing=()
    for group; do
        for package in ${packages[$group]}; do
            [[ $(dpkg-query -Wf '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
                missing+=("$package")
        done
    done
    ((${#missing[@]})) || return 0
    echo "Installing ${missing[*]}" >&2
    as_root apt-get -qq update
    as_root env DEBIAN_FRONTEND=noninteractive \
        apt-get -qq install --no-install-recommends "${missing[@]}" >&2
}

# private_apt deb|deb-src SUITE [APT OPTION...]: set the array `apt` to an apt-get for that suite, on
# the mirror that apt already uses. Its state is in the current folder, so it needs no root and
# leaves the system's alone.
private_apt() {
    local mirror
    # shellcheck disable=SC2016 # apt expands $(REPO_URI)
    mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)
    echo "$1 [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg]" \
        "${mirror:?apt knows no Debian mirror; run apt-get update} $2 main" >sources.list
    mkdir -p lists/partial cache/archives/partial
    apt=(apt-get -qq -o "Dir::Etc::SourceList=$PWD/sources.list" -o Dir::Etc::SourceParts=-
        -o "Dir::State::Lists=$PWD/lists" -o "Dir::Cache=$PWD/cache" "${@:3}")
    "${apt[@]}" update
}

# The most CPU workers that the StarPU in pkg-config's reach can start.
starpu_worker_limit() {
    local name flags
    name=$(pkg-config --list-package-names | grep -x 'starpu-1\.[34]' | sort | tail -n 1)
    read -ra flags <<<"$(pkg-config --cflags "$name")"
    cc -E -dM "${flags[@]}" -include starpu_config.h - </dev/null |
        awk '$2 == "STARPU_MAXCPUS" { print $3 }'
}

# The machine's cores. Hardware threads of one core count once, as in StarPU.
core_count() {
    lscpu --parse=socket,core | grep -v '^#' | sort -u | wc -l
}

# configure FOLDER [MESON OPTION...]: set up a build, with a StarPU that can use every core.
# NESTCHOL_STARPU names the prefix of another StarPU to use.
configure() {
    local folder=$1 options=("${@:2}") prefix=${NESTCHOL_STARPU:-}
    if [[ -z $prefix ]] && (($(starpu_worker_limit) < $(core_count))); then
        prefix=$work/starpu
        [[ -f $prefix/complete ]] || "$root/scripts/build-starpu" "$prefix"
    fi
    if [[ $prefix ]]; then
        options+=("-Dpkg_config_path=$prefix/lib/pkgconfig" "-Dc_link_args=-Wl,-rpath,$prefix/lib")
    fi
    # Meson remembers old options and dependencies, so a change of options starts afresh.
    if [[ ! -f $folder/options || $(<"$folder/options") != "${options[*]}" ]]; then
        rm -rf "$folder"
        meson setup "${options[@]}" "$folder" "$root" >&2 || return
        echo "${options[*]}" >"$folder/options"
    fi
}

# build FOLDER [MESON OPTION...]: configure and compile.
build() {
    configure "$@"
    ninja -C "$1" >&2
}

# configure_everything FOLDER [MESON OPTION...]: set up a build with every optional part.
configure_everything() {
    need build test bench bindings mpi clang
    configure "$@" -D{tests,install_tests,bench,python,petsc,fortran,mpi}=true
}

# run_tests FOLDER [MESON TEST OPTION...]: run a build's tests, and end with their count.
run_tests() {
    local log=$1/meson-logs/testlog.json status=0
    rm -f "$log"
    meson test -C "$1" --no-rebuild --print-errorlogs "${@:2}" || status=$?
    if [[ ! -f $log ]]; then
        echo "No test was run" >&2
        return 1
    fi
    /usr/bin/python3 "$root/scripts/count_tests.py" "$log"
    return $status
}

# run_benchmark PROGRAM BUILD ARGUMENT...: end in one of bench/'s programs, on the shared cache.
run_benchmark() {
    exec /usr/bin/python3 "$root/bench/$1" --build "$2" --cores "$(core_count)" \
        --cache "$work/problems" --output "$work/results" "${@:3}"
}
