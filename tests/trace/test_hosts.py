"""The tracer in programs that get HIP in other ways, or that leave it little room."""

import sys
import unittest
from pathlib import Path

import support
from support import BUILD, SOURCE, TEST_BIN, UMX, run, scratch
from tracing import findings, hip_library, only, trace

LOOKUPS = TEST_BIN / "traced-lookups"


class Lookups(unittest.TestCase):
    def test_calls_through_libumx(self):
        untraced = run(UMX, "emulate", "--", TEST_BIN / "example-halo")
        done, document = trace("example-halo")
        self.assertEqual((done.returncode, done.stdout), (0, untraced.stdout), done.stderr)
        block = only(document["allocations"], call="hipMallocManaged", freed=True)
        self.assertRegex(block["site"]["text"], r"^halo\.c:\d+$")
        self.assertEqual(findings(document), [])

    def test_calls_through_the_loader(self):
        for way in ("handle", "version", "default", "next"):
            with self.subTest(way):
                done, document = trace(LOOKUPS, way, hip_library())
                self.assertEqual(done.returncode, 0, done.stderr)
                self.assertEqual(only(document["allocations"], call="hipMalloc")["bytes"], 12345)

    def test_calls_through_ctypes(self):
        script = ("import ctypes as c, sys; hip = c.CDLL(sys.argv[1]); block = c.c_void_p();"
                  "hip.hipMalloc(c.byref(block), c.c_size_t(8)); hip.hipFree(block);"
                  "hip.hipFree(block)")
        done, document = trace(sys.executable, "-c", script, hip_library())
        self.assertEqual(findings(document), ["wrong-free"], done.stderr)

    def test_the_loader_finds_what_it_finds_without_the_tracer(self):
        untraced = run(LOOKUPS, "list", hip_library())
        self.assertIn("0 hipMalloc missing, an error", untraced.stdout)
        self.assertIn("0 hipMalloc found, no error", untraced.stdout)
        self.assertEqual(run(UMX, "trace", "--", LOOKUPS, "list", hip_library()).stdout,
                         untraced.stdout)

    def test_next_still_means_after_the_caller(self):
        self.assertEqual(run(UMX, "trace", "--", LOOKUPS, "next-malloc", "-").stdout,
                         "libumx-trace.so\n")

    # With no per-thread cache, glibc notices at once if its error message is freed twice.
    def test_the_loaders_own_allocations_are_left_intact(self):
        done = run("true", LD_PRELOAD=BUILD / "lib/libumx-trace.so", MALLOC_PERTURB_=165,
                   GLIBC_TUNABLES="glibc.malloc.tcache_count=0")
        self.assertEqual((done.returncode, done.stderr), (0, ""))


class Threads(unittest.TestCase):
    def check(self, program):
        for xnack in (0, 1):
            with self.subTest(xnack=xnack):
                done, document = trace(program, xnack=xnack, TSAN_OPTIONS="report_bugs=0")
                self.assertEqual((done.returncode, done.stdout), (0, "done\n"), done.stderr)
                self.assertEqual(only(document["allocations"], kind="managed")["freed"], True)

    def test_the_smallest_stack(self):
        self.check("traced-small_stack")

    def test_a_build_with_thread_sanitizer(self):
        program, library = scratch(self) / "sanitized", Path(hip_library())
        cache = (BUILD / "CMakeCache.txt").read_text()
        headers = cache.split("UMX_HIP_INCLUDE:PATH=")[1].split("\n")[0]
        built = run("cc", "-fsanitize=thread", "-D__HIP_PLATFORM_AMD__", "-I", headers,
                    SOURCE / "tests/trace/programs/small_stack.c", library,
                    f"-Wl,-rpath,{library.parent}", "-Wl,--allow-shlib-undefined", "-pthread", "-o",
                    program)
        if "tsan" in built.stderr:
            self.skipTest("needs the compiler's ThreadSanitizer library")
        self.assertEqual(built.returncode, 0, built.stderr)
        self.check(program)


if __name__ == "__main__":
    support.main()
