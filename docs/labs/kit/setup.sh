# shellcheck shell=bash
# Source this from bash or zsh. It chooses between this machine's GPU and the emulator, and gives:
#
#   GPU_ARCH                      the processor to build for
#   LAB_BASIS                     measured (a real GPU) or modelled (the emulator)
#   gpu PROGRAM...                runs a program on the one that was chosen
#   trace OPTION... -- PROGRAM    is `umx trace` on the one that was chosen
#   emulate OPTION... -- PROGRAM  is `umx emulate`, also where there is a GPU
#   ompcc FILE...                 compiles C with OpenMP offload for that processor
#
# LAB_GPU=emulated or LAB_GPU=real overrides the choice.

# lab_find COMMAND FOLDER: adds FOLDER to PATH if only it has the command.
lab_find() {
    command -v "$1" >/dev/null && return
    [ -x "$2/$1" ] && PATH=$(cd "$2" >/dev/null && pwd):$PATH && return
    echo "The labs need $1 on PATH. See \"Set-up\" in the labs' README.md." >&2
    return 1
}

# Prints the processor of the GPU that a HIP program would get, which is the runtime's device 0, or
# "unusable" if the machine has AMD GPUs and the runtime sees none.
lab_own_gpu() {
    umx info --json 2>/dev/null | awk -F '"' '
        /"emulated": *true/ { exit }
        $2 == "target" && $4 ~ /^gfx/ { split($4, id, ":"); found = "unusable" }
        $2 == "device" && $3 ~ /^: *0,?$/ { found = id[1]; exit }
        END { print found }'
}

# The labs need both XNACK modes, so a laptop's own Radeon is passed over.
lab_choose() {
    local found=
    # Slurm writes a task's GPUs to both, and HIP would apply the list twice.
    if [ -n "${ROCR_VISIBLE_DEVICES:-}" ] && [ "$ROCR_VISIBLE_DEVICES" = "${CUDA_VISIBLE_DEVICES:-}" ]
    then
        unset CUDA_VISIBLE_DEVICES
    fi
    [ "${LAB_GPU:-}" = emulated ] || found=$(lab_own_gpu)
    if [ "$found" = unusable ]; then
        echo "This shell cannot use the machine's AMD GPU; \`umx info\` says why." >&2
        found=
    fi
    case ${LAB_GPU:-auto}:$found in
    real:gfx* | auto:gfx90a | auto:gfx9[45]?)
        export GPU_ARCH=$found LAB_BASIS=measured
        echo "Using this machine's $found. Figures are measured."
        ;;
    auto:* | emulated:*)
        export GPU_ARCH=gfx90a LAB_BASIS=modelled
        echo "Using the emulated MI250X (gfx90a). Figures are modelled."
        ;;
    real:)
        echo "LAB_GPU is real, but \`umx info\` finds no AMD GPU here." >&2
        return 1
        ;;
    *)
        echo "LAB_GPU must be real or emulated, not '$LAB_GPU'." >&2
        return 1
        ;;
    esac
}

# Some programs are meant to crash, and should leave no core file.
lab_run() (
    ulimit -c 0
    "$@"
)

# A batch job's choice among real GPUs would hide the emulated one.
lab_run_apart() {
    lab_run env -u ROCR_VISIBLE_DEVICES -u HIP_VISIBLE_DEVICES -u CUDA_VISIBLE_DEVICES \
        -u HSA_OVERRIDE_GFX_VERSION "$@"
}

emulate() {
    lab_run_apart umx emulate "$@"
}

gpu() {
    if [ "$LAB_BASIS" = measured ]; then lab_run "$@"; else emulate -- "$@"; fi
}

trace() {
    if [ "$LAB_BASIS" = measured ]; then
        lab_run umx trace "$@"
    else
        lab_run_apart umx trace --emulate "$@"
    fi
}

# Debian's clang 19 needs -O2, and has to be told where its runtime is.
ompcc() {
    local llvm=/usr/lib/llvm-19/lib options=(-g -O2 -fopenmp --offload-arch="$GPU_ARCH")
    if command -v amdclang >/dev/null; then
        amdclang "${options[@]}" "$@"
    elif [ -f $llvm/libomptarget.devicertl.a ]; then
        clang-19 "${options[@]}" "$@" -nogpulib -L$llvm -lomptarget.devicertl -Wl,-rpath,$llvm
    else
        echo "Lab 9 needs amdclang, or Debian's clang-19 with libomp-19-dev. See docs/guide/openmp.md." >&2
        return 1
    fi
}

lab_find umx "$(dirname "${BASH_SOURCE[0]:-$0}")/../../../build/bin" &&
    lab_find hipcc "${ROCM_PATH:-/opt/rocm}/bin" &&
    lab_choose
