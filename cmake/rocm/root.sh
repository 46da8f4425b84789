# shellcheck shell=bash
# The private root folder of `./run --rocm 7`: a small Debian unstable with ROCm 7, which mmdebstrap
# makes and bubblewrap enters. `run` sources this file, and provides say().

rocm_root=${UMX_ROCM7_ROOT:-${XDG_CACHE_HOME:-${HOME:-/var/tmp}/.cache}/umx/rocm7}

rocm_packages=(
    hipcc libamdhip64-dev libhsa-runtime-dev libamd-comgr-dev rocminfo librocprim-dev librocrand-dev
    hipify-perl libzydis-dev
    build-essential cmake pkg-config libjansson-dev libnuma-dev libzstd-dev zlib1g-dev numactl
    check python3 gdb git file man-db bash-completion environment-modules procps
)

# The folders at the top of the file system that come from the private root and not from the host.
rocm_own_folders=(bin etc lib lib32 lib64 libx32 opt sbin usr var)

# Settings that would point the private root's programs at the host's compilers and libraries.
rocm_host_settings=(
    ROCM_PATH ROCM_HOME HIP_PATH HIP_CLANG_PATH HIP_DEVICE_LIB_PATH HIP_PLATFORM DEVICE_LIB_PATH
    CUDA_HOME CUDA_PATH CC CXX CPATH LIBRARY_PATH LD_LIBRARY_PATH PKG_CONFIG_PATH CMAKE_PREFIX_PATH
    PYTHONHOME
)

# Prints the address of the Debian mirror that this system's apt uses.
debian_mirror() {
    local release
    release=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)
    {
        echo "${UMX_DEBIAN_MIRROR:-}"
        # shellcheck disable=SC2016 # apt expands these.
        if grep -qx ID=debian /etc/os-release; then
            apt-get indextargets --format '$(REPO_URI)' 'Label: Debian'
            apt-get indextargets --format '$(REPO_URI)' --no-release-info "Release: $release"
        fi
    } | sed -n '/./{p;q}'
}

# debian_source MIRROR SUITE: prints a line for apt's list of sources. Signatures are checked. The
# index's date is not, since that of unstable runs out in a week and a site's mirror is often older.
debian_source() {
    local keyring=/usr/share/keyrings/debian-archive-keyring.gpg
    echo "deb [signed-by=$keyring check-valid-until=no] $1 $2 main"
}

# Prints the system's apt settings for reaching a mirror, such as its proxy.
apt_network_settings() {
    apt-config dump Acquire::http Acquire::https Acquire::Retries Acquire::Check-Date |
        grep -v '"";$' || true
}

# Writes a Debian root folder with rocm_packages to standard output, as a tar file. ROCm is chosen
# by its version, so it is found whether Debian keeps it in experimental or in unstable.
bootstrap_rocm() {
    local mirror=$1 work=$2
    apt_network_settings >"$work/apt.conf"
    printf '%s\n' 'Package: src:roc* src:hip*' 'Pin: version 7.*' 'Pin-Priority: 900' >"$work/pins"
    mmdebstrap --variant=apt --format=tar --include="${rocm_packages[*]}" \
        --aptopt="$work/apt.conf" --setup-hook="upload ${work@Q}/pins /etc/apt/preferences.d/rocm" \
        unstable - "$(debian_source "$mirror" unstable)" "$(debian_source "$mirror" experimental)"
}

has_rocm_root() {
    grep -qsxF "${rocm_packages[*]}" "$rocm_root/etc/umx-rocm7"
}

# Makes the root folder beside its final place, so that one which is there is always complete.
# Unpacking a tar file leaves every file to the user, who can then remove the folder.
install_rocm_root() {
    local mirror work=$rocm_root.new log=$rocm_root.log
    mirror=$(debian_mirror) || true
    if [ -z "$mirror" ]; then
        say "apt knows no Debian mirror here; set UMX_DEBIAN_MIRROR to the address of one"
        return 1
    fi
    if [ -n "$(ls -A "$rocm_root" 2>/dev/null)" ] && [ ! -f "$rocm_root/etc/umx-rocm7" ]; then
        say "$rocm_root holds other files; set UMX_ROCM7_ROOT to a new folder"
        return 1
    fi
    say "installing ROCm 7 into $rocm_root; this takes a few minutes and about 2 GB"
    rm -rf "$work" && mkdir -p "$work/root" || return 1
    if ! { bootstrap_rocm "$mirror" "$work" |
        tar -x -C "$work/root" --no-same-owner --exclude='./dev/*' &&
        ls "$work"/root/usr/lib/*/libamdhip64.so.7; } >"$log" 2>&1 </dev/null; then
        tail -n 20 "$log" >&2
        rm -rf "$work"
        say "ROCm 7 could not be installed from Debian's packages; the whole log is $log"
        return 1
    fi
    echo "${rocm_packages[*]}" >"$work/root/etc/umx-rocm7"
    rm -rf "$rocm_root" && mv "$work/root" "$rocm_root" && rm -rf "$work"
}

# Succeeds once the root folder is there. Of several callers at once, one installs it.
ensure_rocm_root() {
    has_rocm_root && return
    mkdir -p "$(dirname "$rocm_root")" || return 1
    (
        flock 9 || true
        has_rocm_root || install_rocm_root
    ) 9>"$rocm_root.lock"
}

is_rocm_own_folder() {
    local top=${1#/}
    [[ " ${rocm_own_folders[*]} " == *" ${top%%/*} "* ]]
}

# Adds to `mounts` what keeps a host folder at its path, although that is under /var or /opt, say.
keep_folder() {
    local folder
    folder=$(readlink -f "$1") || return 0
    [ -d "$folder" ] && is_rocm_own_folder "$folder" || return 0
    if [[ $folder =~ ^/(usr|etc)(/|$) && ! $folder =~ ^/usr/(local|src)(/|$) &&
        -d $rocm_root$folder ]]; then
        say "$folder is ROCm 7's own in the private root, so the host's files there are not seen"
    else
        mounts+=(--bind "$folder" "$folder")
    fi
}

# Sets `mounts` to bubblewrap's options for the private root. The arguments are folders to keep.
rocm_mounts() {
    local path
    mounts=()
    for path in "${rocm_own_folders[@]}"; do
        if [ -L "$rocm_root/$path" ]; then
            mounts+=(--symlink "$(readlink "$rocm_root/$path")" "/$path")
        else
            mounts+=(--bind-try "$rocm_root/$path" "/$path")
        fi
    done
    for path in /*; do
        [ -d "$path" ] && ! is_rocm_own_folder "$path" && mounts+=(--dev-bind-try "$path" "$path")
    done
    for path in /etc/{passwd,group,hosts,resolv.conf}; do
        mounts+=(--ro-bind-try "$path" "$path")
    done
    for path in "$@"; do
        keep_folder "$path"
    done
}

# exec_in_rocm_root CHECKOUT COMMAND...: replaces this shell with a command in the private root.
# Ctrl-C is for the command alone: bubblewrap waits for it, and passes its exit status on.
exec_in_rocm_root() {
    local mounts
    rocm_mounts /var/tmp "${HOME:-/}" "${TMPDIR:-/tmp}" "$PWD" "$1"
    if ! bwrap "${mounts[@]}" true; then
        say "bubblewrap cannot enter $rocm_root; it needs root, or unprivileged user namespaces"
        exit 3
    fi
    unset "${rocm_host_settings[@]}"
    exec env --ignore-signal=INT,QUIT bwrap "${mounts[@]}" --die-with-parent --chdir "$(pwd -P)" \
        --setenv PATH /usr/local/bin:/usr/bin:/usr/sbin --setenv LC_ALL C.UTF-8 \
        env --default-signal=INT,QUIT "${@:2}"
}
