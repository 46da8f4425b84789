# shellcheck shell=bash
# Gathers a ROCm 6 to build and test with: the 6.3 runtime and the device libraries from conda-forge,
# and HIP 6 headers from Debian's newer suites. `.ci/run` sources this file.

# Unpacks the headers into a prefix. The system's package lists stay as they are.
install_hip_6_headers() {
    local prefix=$1 work mirror suite version status=1
    [ -f "$prefix/include/hip/hip_version.h" ] && return
    mirror=$(debian_mirror) && work=$(mktemp -d) || return
    mkdir "$work/lists" "$work/parts"
    for suite in unstable testing; do
        debian_source "$mirror" "$suite"
    done >"$work/sources.list"
    local apart=(-o "Dir::Etc::SourceList=$work/sources.list" -o "Dir::Etc::SourceParts=$work/parts"
        -o "Dir::State::Lists=$work/lists" -o "Dir::Cache=$work" -o "APT::Sandbox::User=$(id -un)")
    apt-get "${apart[@]}" -qq update
    version=$(apt-cache "${apart[@]}" madison libamdhip64-dev | awk '$3 ~ /^6\./ && !n++ { print $3 }')
    if [ -n "$version" ] && (cd "$work" && apt-get "${apart[@]}" -qq download "libamdhip64-dev=$version"); then
        dpkg-deb -x "$work"/libamdhip64-dev*.deb "$work/unpacked" &&
            mv "$work/unpacked/usr/include/hip" "$prefix/include/" && status=0
    fi
    rm -rf "$work"
    return $status
}
