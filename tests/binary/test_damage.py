"""Damage of every kind is an error that names it, and never the verdict `runs`."""

import os
import random
import struct

import support
from binary import forge
from binary.workshop import Workshop

PLAIN = forge.bundle("gfx90a", "gfx942")
IMAGE = forge.offload([("amdgcn-amd-amdhsa", "gfx90a", forge.code_object("gfx90a"))])


def patched(data, offset, form, value):
    data = bytearray(data)
    struct.pack_into(form, data, offset, value)
    return bytes(data)


def bomb(zeros, claim=None):
    """A sound bundle whose last entry really goes on for that many zeros."""
    head = forge.bundle("gfx90a")
    head = patched(head, head.index(b"hipv4") - 16, "<Q", 256 + zeros)
    return forge.compressed(head, 3, claim=claim or len(head) + zeros, hashed=False,
                            stream=forge.zstd_frame(head, zeros))


class Damage(Workshop):
    def assert_both_refuse(self, message, contents):
        path = self.write("damaged", contents)
        self.assert_refused(message, "inspect", path)
        self.assert_refused(message, "doctor", "--device", "mi250x", path)

    def test_each_lie_is_named(self):
        packed = forge.compressed(PLAIN)
        nested = PLAIN
        for _ in range(6):
            nested = forge.archive({"inner.a": nested})
        for message, contents in [
            ("the file is empty", b""),
            ("a script", b"#!/bin/sh\n"),
            ("not a program", b"hello"),
            ("not a 64-bit", patched(forge.library(PLAIN), 4, "B", 1)),
            ("entries, not 1 to 4096", patched(PLAIN, 24, "<Q", 1 << 60)),
            ("a bundle's entry takes", patched(PLAIN, 32, "<Q", (1 << 64) - 1)),
            ("an entry's id", patched(PLAIN, 48, "<Q", 1 << 40)),
            ("no runtime would take", PLAIN.replace(b"hipv4", b"hipv5")),
            ("no runtime would take", PLAIN.replace(b"amdgcn", b"amdgen")),
            ("no runtime would take", PLAIN.replace(b"gfx942", b"gfx:42")),
            ("not ELF, bitcode or SPIR-V", patched(PLAIN, 4096, "<I", 0)),
            ("in a code object", patched(patched(PLAIN, 4096 + 40, "<Q", 999), 4096 + 60, "<H", 9)),
            ("bundle 2 at offset", forge.library(PLAIN, b"junk" + PLAIN[4:])),
            ("zeros in place", forge.library(PLAIN, bytes(len(PLAIN)), PLAIN)),
            ("newer than umx", patched(packed, 4, "<H", 4)),
            ("smaller than its header", patched(packed, 8, "<I", 3)),
            ("its stream ends before", patched(packed + b"x", 8, "<I", len(packed) + 1)),
            ("shorter than its header", forge.compressed(PLAIN, claim=len(PLAIN) + 1)),
            ("longer than its header", forge.compressed(PLAIN + b"\0", claim=len(PLAIN))),
            ("its hash", patched(packed, len(packed) - 1, "B", 0)),
            ("does not start as a bundle", forge.compressed(bytes(4096))),
            ("the limit is 8 GiB", bomb(1 << 30)),
            ("the limit is 8 GiB", forge.compressed(PLAIN, 3, claim=1 << 62)),
            ("the limit is 8 GiB", bomb(1 << 24) * 40),
            ("the record takes", patched(IMAGE, 8, "<Q", 1 << 40)),
            ("impossible", patched(IMAGE, 8, "<Q", 0)),
            ("no offload image starts", IMAGE + b"junk"),
            ("nested past the limit", nested),
            ("form a cycle", forge.archive({"damaged": b""}, thin=True)),
            ("member gone.o: No such file", forge.archive({"gone.o": b""}, thin=True)),
            ("kpack index", forge.kpack("gfx942")[:-12]),
        ]:
            with self.subTest(message):
                self.assert_both_refuse(message, contents)

    def test_a_cut_anywhere_is_refused(self):
        chance = random.Random(4)
        for whole in (PLAIN, IMAGE, forge.library(PLAIN), forge.compressed(PLAIN, 1, "zlib"),
                      forge.compressed(PLAIN, 1), forge.compressed(PLAIN, 3)):
            self.assertEqual(self.inspect(self.write("whole", whole))["bundles"], 1)
            for size in [len(whole) - 1, *chance.sample(range(32, len(whole)), 8)]:
                self.assert_both_refuse("truncated", whole[:size])

    def test_a_changed_bit_in_compressed_code_is_refused(self):
        chance = random.Random(4)
        whole = forge.compressed(PLAIN)
        for at in chance.sample(range(36, len(whole)), 30):
            self.assert_both_refuse("damaged", patched(whole, at, "B", whole[at] ^ 1))

    def test_a_pipe_and_a_loop_of_links_do_not_hang(self):
        os.mkfifo(self.folder / "pipe")
        (self.folder / "loop").symlink_to("loop")
        self.assert_refused("not a regular file", "inspect", self.folder / "pipe")
        self.assert_refused("levels of symbolic links", "doctor", self.folder / "loop")


if __name__ == "__main__":
    support.main()
