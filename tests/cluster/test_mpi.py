"""The MPI example of docs/guide/clusters.md, by the commands given there, on emulated GPUs."""

import json
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

import support
from support import BUILD, HIPCC, SOURCE, UMX

STEPS = 8

# Shared memory and loopback only, as any user, and on fewer cores than ranks.
OPEN_MPI = {
    "OMPI_MCA_plm": "isolated", "OMPI_MCA_ras": "^slurm", "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,vader", "OMPI_MCA_oob_tcp_if_include": "lo", "HWLOC_COMPONENTS": "-gl",
    "LD_PRELOAD": BUILD / "tests" / "cluster" / "libtest-loopback.so",
    "OMPI_ALLOW_RUN_AS_ROOT": 1, "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": 1, "MPIEXEC_TIMEOUT": 120,
    "OMPI_MCA_rmaps_base_oversubscribe": 1, "OMPI_MCA_hwloc_base_binding_policy": "none",
    "OMPI_MCA_mpi_yield_when_idle": 1,
}


def documented(start):
    """The command in the page's section on MPI that starts so."""
    section = (SOURCE / "docs/guide/clusters.md").read_text().split("## MPI on emulated GPUs")[1]
    return next(line for line in section.splitlines() if line.startswith("    " + start))


def reports(gpus):
    return [f"rank {rank} on GPU {gpu}: 0 of 4096 cells are wrong" for rank, gpu in enumerate(gpus)]


class Halo(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        support.require(HIPCC, "hipcc")
        if not shutil.which("ompi_info"):
            raise unittest.SkipTest("needs Open MPI")
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.folder = Path(folder.name)
        shutil.copy(SOURCE / "docs" / "examples" / "halo-mpi.hip", cls.folder)
        cls.shell(documented("hipcc"))

    @classmethod
    def shell(cls, command):
        env = support.environment(TMPDIR=cls.folder, **OPEN_MPI)
        env["PATH"] = f"{UMX.parent}:{env['PATH']}"
        done = subprocess.run(command, shell=True, cwd=cls.folder, env=env, text=True,
                              stdin=subprocess.DEVNULL, capture_output=True)
        assert done.returncode == 0, f"{command}\n{done.stdout}{done.stderr}"
        return done

    def test_two_ranks_are_traced_and_their_traces_merge(self):
        done = self.shell(documented("mpirun -n 2 umx trace"))
        self.assertEqual(sorted(done.stdout.splitlines()), reports([0, 1]))
        self.assertNotIn("umx-emu:", done.stderr)
        for rank in 0, 1:
            trace = json.loads((self.folder / "traces" / f"{rank}.json").read_text())
            self.assertEqual((trace["findings"], trace["coverage"]["extent"]), ([], "partial"))
            launches = {(gpu["rank"], gpu["index"]): gpu["launches"] for gpu in trace["gpus"]}
            self.assertEqual(launches, {(rank, rank): STEPS, (rank, 1 - rank): 0})
            owners = {(each["call"], each["gpu"]) for each in trace["allocations"]}
            self.assertEqual(owners, {("hipMalloc", rank), ("hipIpcOpenMemHandle", 1 - rank)})
        merged = self.shell(documented("umx report")).stdout
        self.assertIn("Read 2 traces", merged)
        for rank in 0, 1:
            self.assertRegex(merged, rf"(?m)^ +{rank} .* {rank} +{rank} +{STEPS}$")
        self.assertIn("halo-mpi.hip", (self.folder / "traces.html").read_text())

    def test_three_ranks_that_each_see_one_gpu(self):
        done = self.shell("mpirun -n 3 sh -c 'ROCR_VISIBLE_DEVICES=$OMPI_COMM_WORLD_RANK "
                          "exec umx emulate --gpus 4 -- ./halo'")
        self.assertEqual(sorted(done.stdout.splitlines()), reports([0, 0, 0]))
        self.assertEqual(support.without_chatter(done.stderr), "")


if __name__ == "__main__":
    support.main()
