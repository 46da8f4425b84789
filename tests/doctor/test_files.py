"""Verdicts and fixes for files and folders, by device and by release."""

import re

import support
from binary import forge
from binary.forge import bundle, compressed, library
from binary.workshop import Workshop

SPIRV = forge.bundle_of([("hip-spirv64-amd-amdhsa--amdgcnspirv", forge.SPIRV)])
GENERIC = bundle("gfx11-generic", version=6)


class Files(Workshop):
    def ask(self, contents, *arguments, **env):
        return self.doctor(self.write("libapp.so", contents), *arguments, **env)

    def test_each_release_has_its_own_rule(self):
        plain = bundle("gfx1100")
        for contents, cause, verdicts in [
            (bundle("gfx1100", version=5), "code-object-too-new", {"5.1": "fails", "5.4": "runs"}),
            (bundle("gfx1100", version=6), "code-object-too-new",
             {"6.1.2": "fails", "6.2": "unknown", "6.3": "runs"}),
            (bundle("gfx1100", version=7), "code-object-too-new", {"6.4": "fails", "7": "unknown"}),
            (compressed(plain, 1), "bundle-format-too-new", {"6.2": "fails"}),
            (compressed(plain, 2), "bundle-format-too-new", {"6.1": "fails", "6.2": "runs"}),
            (compressed(plain, 3), "bundle-format-too-new",
             {"6.3": "fails", "6.4": "unknown", "7.0": "runs"}),
            (GENERIC, "processor-missing", {"6.3": "fails", "6.4": "runs"}),
            (compressed(GENERIC), "processor-missing", {"6.4": "fails", "7.2": "runs"}),
            (SPIRV, "processor-missing", {"6.3": "fails", "7.0": "runs"}),
        ]:
            for release, verdict in verdicts.items():
                with self.subTest(cause=cause, release=release):
                    answer = self.ask(library(contents), "--device", "gfx1100", "--rocm", release)
                    self.assert_answer(answer, verdict, "none" if verdict == "runs" else cause)

    def test_a_space_in_the_path_earns_a_note_on_rocm_6(self):
        file = self.write("my app/libapp.so", library(bundle("gfx90a")))
        for release, count in [("5.2", 0), ("6.3", 1)]:
            notes = self.doctor(file, "--device", "mi250x", "--rocm", release).get("notes", [])
            self.assertEqual(sum("has a space" in note for note in notes), count)

    def test_an_unknown_release_is_said_to_matter(self):
        answer = self.ask(library(GENERIC), "--device", "gfx1151")
        self.assertIn("needs ROCm 6.4 or later", answer["notes"][0])
        self.write(".info/version", "6.3.3-74\n")
        self.assert_answer(self.ask(library(GENERIC), "--device", "gfx1151"),
                           "fails", "processor-missing", "Run with ROCm 6.4")

    def test_each_bundle_needs_its_own_match(self):
        both = bundle("gfx90a", "gfx942")
        answer = self.ask(library(both, bundle("gfx906"), both), "--device", "mi300a")
        self.assert_answer(answer, "fails", "processor-missing", "--offload-arch=gfx942")
        finding, = answer["findings"]
        self.assertEqual((finding["holds"], finding["bundles"], finding["bundles_in_file"]),
                         (["gfx906"], 1, 3))
        self.assertIn("the compiler's default", answer["summary"])

    def test_a_rebuild_names_the_release_that_the_gpu_needs(self):
        for device, release, said in [
            ("mi300a", "5.2", ["gfx942 from release 6.0"]), ("mi300a", "6.0", []),
            ("mi300x,mi355x", "5.7", ["gfx950 from release 7.0"]), ("mi355x", "7.0", []),
            ("mi250x", "5.2", []),
        ]:
            answer = self.ask(library(bundle("gfx908")), "--device", device, "--rocm", release)
            self.assertEqual(re.findall(r"supports (.*?) on,", " ".join(answer["fixes"])), said)

    def test_a_mode_is_offered_only_if_it_cures_everything(self):
        on, off = bundle("gfx90a:xnack+"), bundle("gfx90a:xnack-")
        for contents, device, fix in [
            ([on], "mi250x", "export HSA_XNACK=1"), ([off], "mi250x:xnack+", "export HSA_XNACK=0"),
            ([on, off], "mi250x", "--offload-arch=gfx90a "),
            ([bundle("gfx90c:xnack-")], "gfx90c", "--offload-arch=gfx90c "),
        ]:
            self.assert_answer(self.ask(library(*contents), "--device", device),
                               "fails", "xnack-mismatch", fix)

    def test_a_rebuild_keeps_the_gpus_that_work_and_has_other_spellings(self):
        answer = self.ask(library(bundle("gfx90a")), "--device=mi250x,mi300x", "--spellings")
        commands = [piece.get("command") for piece in answer["advice"]]
        for command in ("hipcc --offload-arch=gfx90a --offload-arch=gfx942 ...",
                        "cmake -DCMAKE_HIP_ARCHITECTURES='gfx90a;gfx942' ...",
                        "CC -x hip --offload-arch=gfx90a --offload-arch=gfx942 ...",
                        "hipcc --amdgpu-target=gfx90a,gfx942 ..."):
            self.assertIn(command, commands)

    def test_devices_as_people_write_them(self):
        contents = library(bundle("gfx90a"))
        for text, target in {
            "MI250X": "gfx90a:sramecc+:xnack-", "AMD Instinct MI-250x": "gfx90a:sramecc+:xnack-",
            "GFX90A:xnack+:sramecc-": "gfx90a:sramecc-:xnack+", "rx 7900 xtx": "gfx1100",
            "amdgcn-amd-amdhsa--gfx942": "gfx942:sramecc+:xnack-", "gfx1399": "gfx1399",
        }.items():
            self.assertEqual(self.ask(contents, "--device", text)["devices"], [target])
        self.assertEqual(self.ask(contents, "--device", "mi210", HSA_XNACK=1)["devices"],
                         ["gfx90a:sramecc+:xnack+"])
        for message, option in [("neither a target id", "--device=h100"),
                                ("does not have", "--device=gfx1030:xnack+"),
                                ("not a GPU", "--device=gfx11-generic"),
                                ("a release such as", "--rocm=new")]:
            self.assert_refused(message, "doctor", option, self.folder)

    def test_with_no_device_it_says_where_it_would_run(self):
        answer = self.ask(library(bundle("gfx90a:xnack+", "gfx90a:xnack-", "gfx942", "gfx1030"),
                                  bundle("gfx90a", "gfx942:xnack+", "gfx908")))
        self.assert_answer(answer, "unknown", "not-enough-information", "--device")
        self.assertEqual(answer["runs_on"], ["gfx90a", "gfx942:xnack+"])

    def test_files_that_cannot_run_on_any_amd_gpu(self):
        rdc = "__CLANG_OFFLOAD_BUNDLE__hip-amdgcn-amd-amdhsa--gfx90a"
        wrong = [("hipv4-amdgcn-amd-amdhsa--gfx90a", forge.code_object("gfx90a:xnack+"))]
        for sections, verdict, cause in [
            ({}, "unknown", "no-device-code"),
            ({".nv_fatbin": b"x"}, "fails", "no-device-code"),
            ({".hipFatBinSegment": b"FPIH"}, "fails", "no-device-code"),
            ({".hip_fatbin": bundle()}, "fails", "no-device-code"),
            ({".hip_fatbin": None}, "unknown", "not-enough-information"),
            ({rdc: forge.BITCODE}, "unknown", "not-enough-information"),
            ({".hip_fatbin": forge.bundle_of(wrong)}, "fails", "xnack-mismatch"),
        ]:
            self.assert_answer(self.ask(forge.host(sections), "--device=mi250x"), verdict, cause)

    def test_a_python_environment(self):
        self.write("env/torch/lib/libtorch_hip.so", library(bundle("gfx90a", "gfx942", "gfx1100")))
        self.write("env/torch/__init__.py", "")
        self.write("env/tuned/gfx942/gemm.co", forge.code_object("gfx942"))
        for target in ("gfx90a", "gfx942"):
            self.write(f"env/torch/lib/rocblas/library/{target}.hsaco", forge.code_object(target))
        answer = self.doctor(self.folder / "env", "--device=mi250x")
        self.assert_answer(answer, "runs", "none")
        self.assertIn("tuned/gfx942", answer["notes"][0])
        self.assert_answer(self.doctor(self.folder / "env", "--device=gfx1100"),
                           "fails", "library-data-missing", "gfx1100")
        self.write("env/ext/_C.so", library(bundle("gfx90a"))[:-1])
        self.assertEqual(self.doctor(self.folder / "env", "--device=mi250x")["verdict"], "unknown")

    def test_kpack_archives_are_looked_for(self):
        split = forge.split_library(".kpack/blas_@GFXARCH@.kpack")
        self.write(".kpack/blas_gfx942.kpack", forge.kpack("gfx942"))
        self.assert_answer(self.ask(split, "--device=mi300a"), "runs", "none")
        self.assert_answer(self.ask(split, "--device=mi250x"),
                           "fails", "library-data-missing", "device package for gfx90a")
        elsewhere = self.write("other.kpack", forge.kpack("gfx90a"))
        self.assert_answer(self.ask(split, "--device=mi250x", ROCM_KPACK_PATH=elsewhere),
                           "runs", "none")

    def test_many_faults_still_fit_one_screen(self):
        for number in range(30):
            self.write(f"env/lib{number}.so", library(bundle("gfx90a:xnack+")))
        screen = support.run(support.UMX, "doctor", "--device=mi250x", self.folder / "env").stdout
        self.assertLessEqual(len(screen.splitlines()), 24, screen)
        self.assertIn("and 28 more", screen)

    def test_a_suggested_command_gives_the_name_back(self):
        for name in ("a b", "it's $(touch x)", "new\nline\x1b[2J\\"):
            path = self.write(name, bundle("gfx90a"))
            command = self.doctor(path)["advice"][0]["command"]
            self.assertTrue(command.isprintable())
            echoed = support.run("bash", "-c", 'umx() { printf %s "$4"; }; ' + command)
            self.assertEqual(echoed.stdout, str(path))


if __name__ == "__main__":
    support.main()
