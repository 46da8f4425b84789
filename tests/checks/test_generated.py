"""Seeded stream programs give the races that a plain reference order gives, and no others."""

import itertools
import os
import random
import unittest
from collections import namedtuple

import support
from checking import trace

SEED = int(os.environ.get("SEED", 1))
PROGRAMS = int(os.environ.get("PROGRAMS", 100))
DEVICE, PINNED, MANAGED = range(3)
DEFAULT, BLOCKING = 0, (0, 1, 2)
WAITS = ("await-stream", "await-event", "poll-event", "await-all")
VERBS = {"gpu-write": 5, "gpu-read": 4, "copy": 2, "cpu-write": 1, "cpu-read": 2, "record": 3,
         "follow": 3, "await-stream": 3, "await-event": 1, "poll-event": 1, "await-all": 0.5}
# In ints. They share pages, straddle one, touch, and overlap by a single int.
SPANS = [(0, 8), (8, 8), (15, 4), (1016, 16), (1031, 9)]

Step = namedtuple("Step", "name verb stream event buffer other first count")


def generate(rng, program):
    names = [f"{program}-{kind}" for kind in (DEVICE, PINNED, MANAGED)]
    streams = rng.sample(range(5), rng.choice((2, 2, 3)))
    steps = [Step("-", "begin", 0, 0, "-", "-", 0, 0)]
    steps += [Step("-", "buffer", 0, 0, name, "-", kind, 0) for kind, name in enumerate(names)]
    for number in range(rng.randint(6, 20)):
        verb = rng.choices(list(VERBS), list(VERBS.values()))[0]
        ends = [names[DEVICE], rng.choice(names[PINNED:])]
        rng.shuffle(ends)
        steps.append(Step(f"{program}.{number}", verb, rng.choice(streams), rng.randrange(2), *ends,
                          *rng.choice(SPANS)))
    return steps


def predecessors(steps):
    """For each step, all that end before it starts."""
    before, last, events, host = {}, {}, {}, set()

    def with_itself(step):
        return before[step] | {step}

    def awaited_by(stream, includes_default):
        streams = {stream} | (set(BLOCKING) if stream == DEFAULT else
                              {DEFAULT} if stream in BLOCKING and includes_default else set())
        return set().union(*(with_itself(last[each]) for each in streams if each in last))

    for step in steps:
        if step.verb == "await-all":
            host |= set(before)
        elif step.verb == "await-stream":
            host |= awaited_by(step.stream, includes_default=support.hip_release() < (6, 0))
        elif step.verb in WAITS:
            host |= events.get(step.event, set())
        elif step.verb.startswith("cpu"):
            before[step] = set(host)
            host.add(step)
        else:
            before[step] = host | awaited_by(step.stream, includes_default=True)
            if step.verb == "follow":
                before[step] |= events.get(step.event, set())
            if step.verb == "record":
                events[step.event] = with_itself(step)
            last[step.stream] = step
    return before


def accesses(step):
    """Each buffer that a step uses, and whether it writes it."""
    if step.verb == "copy":
        return [(step.buffer, True), (step.other, False)]
    return [(step.buffer, step.verb.endswith("write"))] if step.verb[1:3] == "pu" else []


def races(steps):
    """The finding, the buffer and the two steps of each race."""
    before = predecessors([step for step in steps if step.name != "-"])
    for earlier, later in itertools.combinations(before, 2):
        overlap = max(earlier.first, later.first) < min(earlier.first + earlier.count,
                                                        later.first + later.count)
        if not overlap or earlier in before[later]:
            continue
        for (buffer, writes), (other, too) in itertools.product(accesses(earlier), accesses(later)):
            if buffer == other and (writes or too):
                kind = "missing-sync" if later.verb.startswith("cpu") else "stream-race"
                yield kind, buffer, later.name, earlier.name


class Generated(unittest.TestCase):
    def test_against_the_reference(self):
        rng = random.Random(SEED)
        programs = [generate(rng, number) for number in range(PROGRAMS)]
        script = "".join(" ".join(map(str, step)) + "\n" for steps in programs for step in steps)
        done, document = trace("checked-player", stdin=script,
                               options=("--emulate", "--check", "races"))
        self.assertEqual(done.returncode, 0, done.stderr)

        expected = [set(races(steps)) for steps in programs]
        self.assertTrue(0.3 < sum(map(bool, expected)) / PROGRAMS < 0.7)
        found = {(finding["id"], finding["tag"], *(side["range"] for side in finding["sides"]))
                 for finding in document["findings"] if finding["severity"] == "error"}
        every_race = set().union(*expected)
        self.assertEqual(found - every_race, set())
        self.assertEqual({race[:2] for race in found}, {race[:2] for race in every_race})


if __name__ == "__main__":
    support.main()
