"""The matching rule against comgr's lookup, which HIP 6 and 7 call."""

import ctypes
import itertools
import os
import unittest
from pathlib import Path

import support
from binary import forge

FATBIN = 0x10
FEATURES = {"gfx90a": ("sramecc", "xnack"), "gfx908": ("sramecc", "xnack"),
            "gfx906": ("sramecc", "xnack"), "gfx90c": ("xnack",), "gfx1010": ("xnack",),
            "gfx1030": (), "gfx1031": ()}


class Query(ctypes.Structure):
    _fields_ = [("isa", ctypes.c_char_p), ("size", ctypes.c_size_t), ("offset", ctypes.c_uint64)]


def target_ids():
    for processor, features in FEATURES.items():
        for signs in itertools.product(("", "+", "-"), repeat=len(features)):
            named = [name + sign for name, sign in zip(features, signs) if sign]
            yield ":".join([processor, *named])


class Lookup(unittest.TestCase):
    def setUp(self):
        folder = Path(os.environ.get("UMX_HIP_LIBRARY", "")).parent
        found = sorted(folder.glob("libamd_comgr.so.?"))
        if not found:
            self.skipTest("needs comgr")
        self.comgr = ctypes.CDLL(str(found[-1]))
        self.umx = ctypes.CDLL(str(support.BUILD / "lib" / "libumx.so"))

    def comgr_finds(self, code, device):
        bundle, data = forge.bundle(code), ctypes.c_uint64()
        query = Query(f"amdgcn-amd-amdhsa--{device}".encode())
        self.assertEqual(self.comgr.amd_comgr_create_data(FATBIN, ctypes.byref(data)), 0)
        self.comgr.amd_comgr_set_data(data, ctypes.c_size_t(len(bundle)), bundle)
        status = self.comgr.amd_comgr_lookup_code_object(data, ctypes.byref(query),
                                                         ctypes.c_size_t(1))
        self.comgr.amd_comgr_release_data(data)
        self.assertEqual(status, 0)
        return query.size > 0

    def umx_finds(self, code, device):
        match = ctypes.c_int()
        status = self.umx.umx_target_match(code.encode(), device.encode(), ctypes.byref(match))
        self.assertEqual(status, 0)
        return match.value > 0

    def test_every_pair_agrees(self):
        fits = 0
        for code, device in itertools.product(target_ids(), repeat=2):
            found = self.comgr_finds(code, device)
            self.assertEqual(self.umx_finds(code, device), found, f"{code} on {device}")
            fits += found
        self.assertEqual(fits, sum(5 ** len(features) for features in FEATURES.values()))


if __name__ == "__main__":
    support.main()
