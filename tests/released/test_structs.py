"""A program built with the released header runs on today's library, and on one whose structs have
grown."""

import re
import unittest

import support
from kept import HERE
from support import BUILD, SOURCE, UMX, run, scratch

HEADERS = SOURCE / "lib/include"
SIZED = re.compile(r"(typedef struct (\w+) {\n    size_t size;\n.*?)(} \2;)", re.DOTALL)
SAID = """alloc: ok query: ok observe: ok grid 5000 1 1 machine: ok device: ok counters: ok
          hip 1 mi250x 1 choose: ok 1 1""".split()


def layout(header):
    """Each sized struct's fields, in order, without their comments."""
    text = re.sub(r"/\*.*?\*/", "", header.read_text(), flags=re.DOTALL)
    return {name: body.split() for body, name, _ in SIZED.findall(text)}


class Structs(unittest.TestCase):
    def setUp(self):
        self.folder = scratch(self)

    def compile(self, *words):
        built = run("cc", "-D_GNU_SOURCE", *words)
        self.assertEqual(built.returncode, 0, built.stderr)

    def check_caller(self, libraries):
        program = self.folder / "caller"
        self.compile(HERE / "caller.c", f"-I{HERE}", f"-L{libraries}", f"-Wl,-rpath,{libraries}",
                     "-lumx", "-o", program)
        # The library looks for HIP where the build found it.
        hip = re.search(r"libamdhip64\S* => (\S+)/lib",
                        run("ldd", support.TEST_BIN / "traced-calls").stdout)[1]
        done = run(UMX, "emulate", "--", program, LD_LIBRARY_PATH=hip, UMX_BACKEND="hip")
        self.assertEqual((done.returncode, done.stdout.split()), (0, SAID), done.stderr)

    def test_fields_are_only_added_at_the_end(self):
        released, today = layout(HERE / "umx.h"), layout(HEADERS / "umx.h")
        self.assertEqual(len(released), 7)
        for name, fields in released.items():
            self.assertEqual(today[name][:len(fields)], fields)

    def test_todays_library(self):
        self.check_caller(BUILD / "lib")

    def test_a_library_whose_structs_have_grown(self):
        grown = SIZED.sub(r"\1    uint64_t later[4];\n\3", (HEADERS / "umx.h").read_text())
        (self.folder / "umx.h").write_text(grown)
        sources = [file for folder in ("core", "base", "binary", "gpus")
                   for file in (SOURCE / "lib" / folder).rglob("*.c")]
        flags = run("pkg-config", "--cflags", "--libs", "jansson", "numa", "libzstd", "zlib").stdout
        self.compile("-shared", "-fPIC", '-DUMX_VERSION="0"', f"-I{self.folder}", f"-I{HEADERS}",
                     f"-I{SOURCE}/lib", *sources, *flags.split(), "-lm", "-o",
                     self.folder / "libumx.so")
        self.check_caller(self.folder)


if __name__ == "__main__":
    support.main()
