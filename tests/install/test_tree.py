"""The tree that `cmake --install` gives, after it has been moved."""

import json
import re
import shutil

import support
from installation import (WithInstalledTree, as_user, attempt, dynamic_entries, need, output_of,
                          succeed)
from support import BUILD, SOURCE


class Tree(WithInstalledTree):
    def test_every_program_and_preloaded_library_is_there(self):
        for built, installed, pattern in ((BUILD / "bin", self.prefix / "bin", "umx*"),
                                          (BUILD / "lib", self.libraries, "libumx*.so*")):
            self.assertEqual({file.name for file in installed.glob(pattern)},
                             {file.name for file in built.glob(pattern)})

    def test_the_manual_is_whole_and_has_nothing_that_the_labs_build(self):
        need("git")
        listed = attempt("git", "-C", SOURCE, "ls-files", "--cached", "--others",
                         "--exclude-standard", "docs", ":!docs/man", ":!*.gitignore")
        if not listed.stdout:
            self.skipTest("the source is not a git checkout")
        manual = self.prefix / "share/doc/umx"
        self.assertEqual({str(file.relative_to(manual)) for file in manual.glob("docs/**/*")
                          if file.is_file()}, set(listed.stdout.splitlines()))

    def test_the_library_exports_the_headers_functions_with_versions(self):
        library = self.libraries / "libumx.so"
        self.assertEqual(dynamic_entries(library, "SONAME"), ["libumx.so.0"])
        self.assertRegex(library.resolve().name, r"^libumx\.so\.0\.\d+\.\d+$")
        exported = re.findall(r" [^A] (\S+)", succeed("nm", "-D", "--defined-only", library))
        self.assertEqual([name for name in exported if not re.search(r"@@UMX_\d", name)], [])
        headers = "".join(file.read_text() for file in (self.prefix / "include").glob("*.h"))
        self.assertEqual({name.split("@")[0] for name in exported},
                         set(re.findall(r"^[a-z][\w ]*[ *](umx_\w+)\(", headers, re.M)))

    def test_the_static_library_keeps_to_its_prefix(self):
        symbols = succeed("nm", "--extern-only", "--defined-only", self.libraries / "libumx.a")
        self.assertIn(" T umx_alloc\n", symbols)
        self.assertEqual(re.findall(r" [A-Z] (?!umx_)(\S+)", symbols), [])

    def test_run_paths_are_absolute_and_yield_to_the_environment(self):
        for file in [*self.prefix.glob("bin/*"), *self.libraries.glob("*.so")]:
            self.assertEqual(dynamic_entries(file, "RPATH"), [], file)
            for run_path in dynamic_entries(file, "RUNPATH"):
                self.assertRegex(run_path, "^/[^:]+(:/[^:]+)*$", file)
                self.assertNotIn(str(BUILD), run_path, file)

    def test_the_survey_runs_through_a_link(self):
        (self.folder / "link").symlink_to(self.umx)
        self.assert_survey_runs(self.folder / "link")

    def test_the_tracer_is_preloaded_from_the_tree(self):
        (self.folder / "out").mkdir()
        (self.folder / "out").chmod(0o777)
        trace = self.folder / "out/trace.json"
        maps = output_of(as_user(self.umx, "trace", "--emulate", "-o", trace, "--",
                                 "cat", "/proc/self/maps"))
        for name in ("libumx-trace.so", "libumx-check.so", "libumx-emu.so"):
            self.assertIn(str(self.libraries / name), maps)
        self.assertEqual(json.loads(trace.read_text())["allocations"], [])

    def test_a_missing_part_is_named(self):
        (self.folder / "alone").mkdir()
        done = as_user(shutil.copy(self.umx, self.folder / "alone"), "emulate", "true")
        self.assertEqual(done.returncode, 3)
        self.assertRegex(done.stderr, "missing: .*/libumx-emu.so")

    def test_the_module_loads_and_unloads(self):
        need("modulecmd", "man", "pkg-config")
        (self.folder / "site").mkdir()
        (self.folder / "site" / "umx").symlink_to(self.prefix / "share/modulefiles/umx")
        for modules, manpath in ((self.prefix / "share/modulefiles", None),
                                 (self.folder / "site", "/usr/share/man")):
            lines = succeed("bash", "-ec", '''
                before=$PATH
                eval "$(modulecmd bash load umx)"
                command -v umx; man -w umx_alloc; pkg-config --modversion umx; umx --version
                eval "$(modulecmd bash unload umx)"
                [ "$PATH" = "$before" ]''', MODULEPATH=modules, MANPATH=manpath).splitlines()
            self.assertEqual(lines, [str(self.umx), f"{self.prefix}/share/man/man3/umx_alloc.3",
                                     lines[2], f"umx {lines[2]}"])


if __name__ == "__main__":
    support.main()
