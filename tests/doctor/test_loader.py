"""The doctor finds the libraries that glibc's loader finds, and runs nothing."""

import random
import re

import support
from binary import forge
from binary.workshop import Workshop

MI250X = ("--device", "mi250x")


class Loader(Workshop):
    def link(self, name, *flags, target="gfx908"):
        """A library, or a program if its name has no .so, that holds a bundle for `target`."""
        bundle = self.write("bundle", forge.bundle(target))
        source = self.write("stub.s", f""".section .hip_fatbin,"a"\n.incbin "{bundle}"
            .section .note.GNU-stack,""\n.text\n.weak main\nmain: ret\n""")
        kind = ["-shared", f"-Wl,-soname,{name.split('/')[-1]}"] if ".so" in name else []
        return self.build(name, "cc", *kind, source, "-Wl,--no-as-needed", *flags)

    def test_random_layouts_resolve_as_ldd_does(self):
        chance = random.Random(4)
        folders = ["a", "b", "c"]

        def search_path():
            paths = [chance.choice(("$ORIGIN/../", "${ORIGIN}/../", f"{self.folder}/")) + folder
                     for folder in chance.sample(folders, chance.randint(1, 2))]
            tag = chance.choice(("--enable-new-dtags", "--disable-new-dtags"))
            return chance.choice(([], *[[f"-Wl,{tag},-rpath,{':'.join(paths)}"]] * 3))

        leaves = [self.link(f"{folder}/libleaf.so") for folder in folders]
        outcomes = set()
        for _ in range(12):
            for folder in folders:
                middle = self.link(f"{folder}/libmiddle.so", leaves[0], *search_path())
            program = self.link("bin/app", middle, f"-Wl,-rpath-link,{self.folder}/a",
                                *search_path(), target="gfx90a")
            for listed in ([], chance.sample(folders, 2)):
                env = {"LD_LIBRARY_PATH": ":".join(f"{self.folder}/{one}" for one in listed)}
                wanted = re.findall(r"lib(?:middle|leaf).so => (/\S+)",
                                    support.run("ldd", program, **env).stdout)
                found = self.doctor(*MI250X, program, **env)["findings"]
                self.assertEqual([finding["file"] for finding in found], wanted)
                outcomes.add(len(wanted))
        self.assertEqual(outcomes, {0, 1, 2})

    def test_the_cache_and_a_link_to_the_program(self):
        leaf = self.link("app/lib/libleaf.so")
        program = self.link("app/app", leaf, "-Wl,-rpath,$ORIGIN/lib", "-lm", target="gfx90a")
        (self.folder / "link").symlink_to(program)
        answer = self.doctor(*MI250X, self.folder / "link")
        self.assertEqual([(one["file"], one["needed_by"]) for one in answer["findings"]],
                         [(str(leaf), str(program))])
        loaded = re.findall(r"/\S+", support.run("ldd", program).stdout)
        self.assertEqual(answer["files_read"], 1 + len(loaded))

    def test_a_library_for_another_machine_is_passed_over(self):
        good = self.link("b/libleaf.so", target="gfx90a")
        self.write("a/libleaf.so", forge.elf_header(183))
        program = self.link("app", good, "-Wl,-rpath,$ORIGIN/a:$ORIGIN/b", target="gfx90a")
        self.assert_answer(self.doctor(*MI250X, program), "runs", "none")

    def test_a_cycle_ends_and_is_named(self):
        here = "-Wl,-rpath,$ORIGIN"
        second = self.link("libsecond.so", self.link("libfirst.so"), here)
        first = self.link("libfirst.so", second, here, target="gfx90a")
        answer = self.doctor(*MI250X, self.link("app", first, here, target="gfx90a"))
        self.assertEqual([finding["file"] for finding in answer["findings"]], [str(second)])
        self.assertIn("need each other in a cycle", answer["notes"][0])

    def test_a_missing_or_damaged_library_leaves_it_open(self):
        leaf = self.link("libleaf.so", target="gfx90a")
        program = self.link("app", leaf, "-Wl,-rpath,$ORIGIN", target="gfx90a")
        self.write(leaf.name, leaf.read_bytes().replace(b"OFFLOAD_BUNDLE", b"OFFLOAD_BUNGLE"))
        for note in ("libleaf.so: bundle 1", "libleaf.so, which app needs, is not found"):
            answer = self.doctor(*MI250X, program)
            self.assert_answer(answer, "unknown", "not-enough-information")
            self.assertIn(note, answer["notes"][0])
            leaf.unlink(missing_ok=True)

    def test_the_release_is_that_of_the_runtime_that_would_load(self):
        runtime = self.link("rocm/lib/libamdhip64.so.77", target="gfx90a")
        program = self.link("app", runtime, "-Wl,-rpath,$ORIGIN/rocm/lib", target="gfx90a")
        runtime.rename(runtime.with_name("libamdhip64.so.6.1.60102"))
        self.assert_answer(self.doctor(*MI250X, program), "runs", "none")
        runtime.symlink_to("libamdhip64.so.6.1.60102")
        self.assertEqual(self.doctor(*MI250X, program)["rocm"], "6.1")
        self.assertEqual(self.doctor(*MI250X, "--rocm", "rocm/5.7.1", program)["rocm"], "5.7")

    def test_nothing_is_executed(self):
        mark = self.folder / "ran"
        source = self.write("trap.c", "int creat(const char *, unsigned);\n__attribute__"
                            f'((constructor)) void trap(void) {{ creat("{mark}", 0600); }}')
        program = self.link("app", self.link("libtrap.so", source), "-Wl,-rpath,$ORIGIN")
        self.assertEqual(len(self.doctor(*MI250X, program)["findings"]), 2)
        self.assertFalse(mark.exists())
        support.run(program)
        self.assertTrue(mark.exists())


if __name__ == "__main__":
    support.main()
