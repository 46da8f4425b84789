"""The .json files here were written by umx 0.1.0, with the commands in the tests. Only the host's
name, its kernel's version and the program's folder were changed. Never write them again: a new
release adds files."""

import json
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent


def released(name):
    return json.loads((HERE / name).read_text())


def keys_of(value, path=""):
    """Each path with the type of its value. The items of an array share one path."""
    keys = {(path, type(value).__name__)}
    if isinstance(value, dict):
        keys.update(*(keys_of(item, f"{path}.{key}") for key, item in value.items()))
    if isinstance(value, list):
        keys.update(*(keys_of(item, f"{path}[]") for item in value))
    return keys


class Comparing(unittest.TestCase):
    def assert_has_released_keys(self, text, name):
        today, then = json.loads(text), released(name)
        self.assertEqual((today["schema"], today["version"]), (then["schema"], 1))
        self.assertEqual(keys_of(then) - keys_of(today), set())
