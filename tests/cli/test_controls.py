"""No text of a user's carries a control character to the terminal."""

import json

import support
from binary import forge
from inputs import WithInputs
from support import TEST_BIN

CONTROLS = "\x1b[2J\x07\x7f\x85\x9b\u202e\u2066\u200f"
TEXT = f"grün{CONTROLS}end"
RAW = TEXT + "\udc9b"  # With a C1 byte that is not UTF-8.
UNSAFE = "[\x00-\x09\x0b-\x1f\x7f-\x9f\u200e\u200f\u2028-\u202e\u2066-\u2069\udc80-\udcff]"


def marked(value, keep, key=None):
    """A document with TEXT in every string, but for the keys to keep."""
    if isinstance(value, dict):
        return {name: marked(item, keep, name) for name, item in value.items()}
    if isinstance(value, list):
        return [marked(item, keep, key) for item in value]
    return value + TEXT if isinstance(value, str) and key not in keep else value


class Controls(WithInputs):
    def assert_safe(self, line, shown=True, **env):
        with self.subTest(line):
            done = self.shell(line, RAW, **env)
            screen = (done.stdout + done.stderr).replace("\r\n", "\n")
            self.assertIn(done.returncode, range(4))
            self.assertNotRegex(screen, UNSAFE)
            if shown:
                self.assertRegex(screen, r"gr(ün|\\+xc3)")

    def test_arguments(self):
        for line in ('"$1"', 'info "--$1"', 'info --sysroot "$1"', 'advise --target "$1"',
                     'advise --trace "$1"', 'doctor "$1"', 'doctor --device "$1" app',
                     'doctor --log "$1"', 'inspect "$1"', 'report "$1"', 'survey --kinds "$1"',
                     'report log --format "$1"', 'emulate -- "$1"', 'trace -- "$1"',
                     'trace --fail-on "$1" true', 'trace --json -- true "$1"',
                     'info -o "missing/$1"', 'trace --timeline "missing/$1" true'):
            self.assert_safe(f"umx {line}")

    def test_variables(self):
        for variable, line in [("UMX_BACKEND", "umx info"), ("UMX_KINDS", "umx survey"),
                               ("UMX_EMU_PLATFORM", "umx emulate true"),
                               ("UMX_EMU_MEMORY", "umx survey --emulate"),
                               ("UMX_REPORT", f'"{TEST_BIN}/library-reader" dump tag')]:
            self.assert_safe(line, **{variable: f"missing/{RAW}"})

    def test_names_of_files(self):
        for name, command in [("trace.json", "advise --trace"), ("trace.json", "report"),
                              ("survey.json", "advise --size 1M --profile"), ("app", "inspect"),
                              ("app", "doctor --device gfx908"), ("log", "report")]:
            self.save(RAW, (self.folder / name).read_bytes())
            self.assert_safe(f'umx {command} "$1"', shown=command != "report")
            self.assert_safe(f'umx {command} "$1" --json')

    def test_contents_of_documents(self):
        words = ("schema", "kind", "cpu", "gpu", "atomics", "platform", "probe", "status", "build")
        for name in ("trace.json", "survey.json"):
            document = marked(json.loads((self.folder / name).read_text()), words)
            self.save(name, json.dumps(document).encode())
        for form in ("text", "html", "markdown", "csv", "json"):
            self.assert_safe(f"umx report survey.json trace.json --format {form}")
        for option in ("", "--all", "--json"):
            self.assert_safe(f"umx advise --trace trace.json {option}")

    def test_json_gives_the_text_back(self):
        answer = self.shell('umx trace --json -- true "$1"', TEXT).stdout
        self.assertEqual(json.loads(answer)["program"]["command"], ["true", TEXT])
        self.assert_safe(f'"{TEST_BIN}/library-reader" dump "{TEXT}"')

    def test_contents_of_logs_and_binaries(self):
        log = (support.SOURCE / "tests/doctor/cases/rocblas-tensile.log").read_text()
        self.save("log", log.replace("/rocblas/", f"/{RAW}/rocblas/")
                  .encode(errors="surrogateescape"))
        self.save("lib.a", forge.archive({f"{TEXT}.o": forge.library(forge.bundle("gfx90a"))}))
        for command in ("doctor --log log", "inspect --all lib.a", "doctor --device gfx908 lib.a"):
            self.assert_safe(f"umx {command}")
            self.assert_safe(f"umx {command} --json")


if __name__ == "__main__":
    support.main()
