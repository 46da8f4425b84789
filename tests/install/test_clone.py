"""Installs from a clone of the committed HEAD. To save time, one build folder serves twice: first
with no GPU toolchain, then with a ROCm that is off the loader's path."""

import json
import os
import shutil
import sysconfig
import unittest

import support
from installation import (HIPCC, InScratchFolder, as_user, attempt, dynamic_entries, install,
                          make_rocm, need, need_rocm, output_of, succeed)
from support import SOURCE


class Clone(InScratchFolder):
    @classmethod
    def setUpClass(cls):
        need("git")
        if not (SOURCE / ".git").exists():
            raise unittest.SkipTest("the source is not a git checkout")
        head = attempt("git", "-C", SOURCE, "rev-parse", "HEAD")
        if head.returncode != 0:
            raise unittest.SkipTest(f"git cannot read the checkout: {head.stderr.strip()}")
        super().setUpClass()
        cls.source, cls.build = cls.folder / "source", cls.folder / "build"
        succeed("git", "clone", "--no-checkout", "--depth=1", SOURCE.as_uri(), cls.source)
        succeed("git", "-C", cls.source, "checkout", "--detach", head.stdout.strip())

        multiarch = sysconfig.get_config_var("MULTIARCH") or "x86_64-linux-gnu"
        cls.bare = cls.build_and_install("bare", f"-DCMAKE_INSTALL_LIBDIR=lib/{multiarch}",
                                         "-DUMX_WITH_HIP=OFF")
        if HIPCC:
            cls.rocm = make_rocm(cls.folder / "rocm")
            cls.full = cls.build_and_install("full", "-DCMAKE_INSTALL_LIBDIR=lib64",
                                             "-DUMX_WITH_HIP=ON", ROCM_PATH=cls.rocm)
        shutil.rmtree(cls.source)
        shutil.rmtree(cls.build)

    @classmethod
    def build_and_install(cls, name, *options, **env):
        succeed("cmake", "-S", cls.source, "-B", cls.build, "-DUMX_BUILD_TESTS=OFF",
                "-DUMX_WITH_CUDA=OFF", "-DCMAKE_C_FLAGS_RELWITHDEBINFO=-g1", *options, **env)
        # The bare tree is what ./run builds, and so shows that this target lacks nothing.
        succeed("cmake", "--build", cls.build, "--parallel", min(os.cpu_count(), 4),
                "--target", "umx-programs" if name == "bare" else "all")
        return install(cls.build, cls.folder / name)

    def test_with_no_toolchain_the_commands_that_need_none_work(self):
        def answer(*words):
            return json.loads(as_user(umx, *words, "--json").stdout)

        umx = self.bare / "bin/umx"
        self.assertEqual([file.name for file in umx.parent.iterdir()], ["umx"])
        self.assertNotRegex(" ".join(dynamic_entries(umx, "NEEDED")), "hip|hsa|comgr|cuda")
        self.assertEqual(answer("inspect", umx)["code_objects"], 0)
        log = shutil.copy(SOURCE / "tests/doctor/cases/mi50-module-load.log", self.folder)
        self.assertEqual(answer("doctor", "--log", log)["verdict"], "fails")
        self.assertTrue(answer("advise", "--target", "mi250x", "--xnack", "on", "--size", "1GiB",
                               "--steps", "9", "--cpu", "write", "--gpu", "read")["strategies"])
        succeed(umx, "report", self.bare / "share/doc/umx/docs/examples/survey-nvidia.json",
                "-o", self.folder / "page.html")
        self.assertIn("<svg", (self.folder / "page.html").read_text())

    def test_with_no_toolchain_the_survey_says_what_is_missing(self):
        done = as_user(self.bare / "bin/umx", "survey", "--emulate")
        self.assertEqual(done.returncode, 3)
        self.assertRegex(done.stderr, "without its HIP probes|no libamdhip64")

    def test_the_survey_runs(self):
        need_rocm()
        self.assert_survey_runs(self.full / "bin/umx")

    def test_the_runtime_is_the_one_that_was_configured(self):
        need_rocm()
        for words in (["umx", "info", "--emulate"], ["umx-probe-placement-xnack+", "--help"]):
            done = as_user("env", "LD_DEBUG=libs", self.full / "bin" / words[0], *words[1:])
            output_of(done)
            self.assertIn(f"calling init: {self.rocm}/lib/libamdhip64", done.stderr)

    def test_find_package_searches_where_the_package_is(self):
        for prefix in [self.bare, self.full] if HIPCC else [self.bare]:
            succeed("cmake", "-S", SOURCE / "tests/install/consumer", "-B", f"{prefix}-consumer",
                    f"-DCMAKE_PREFIX_PATH={prefix}", "-DUMX_WITH_HIP=OFF", "-DUMX_WITH_CUDA=OFF")

    def test_nothing_names_the_source_or_the_build_folder(self):
        self.assert_no_trace_of(self.full if HIPCC else self.bare, self.source, self.build)


if __name__ == "__main__":
    support.main()
