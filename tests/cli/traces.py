"""Large traces, shaped as `umx trace` writes them. As a program: traces.py SITES FILE."""

import json
import sys

FRAMES = 16


def site(number):
    """No two sites share a frame, which is the worst case for a reader."""
    stack = [{"function": f"solver::Level<double, {depth}>::refine_{number}(solver::Mesh const&)",
              "file": f"/home/user/solver/src/level{depth}/part{number}.hip", "line": 10 + depth,
              "text": f"part{number}.hip:{10 + depth}", "module": "/home/user/solver/build/solver",
              "offset": hex(0x200000 + 64 * (number * FRAMES + depth))} for depth in range(FRAMES)]
    return {**stack[0], "stack": stack}


def allocation(number):
    size = 4096 * (256 + number)
    return {"id": number + 1, "pid": 1, "kind": ("managed", "device", "pinned")[number % 3],
            "address": hex(0x7f0000000000 + (number << 26)), "bytes": size, "count": 1,
            "grain": "coarse" if number % 3 == 1 else "fine", "freed": False,
            "call": ("hipMallocManaged", "hipMalloc", "hipHostMalloc")[number % 3], "faults": 20,
            "bytes_to_device": 10 * size, "bytes_to_host": 10 * size, "bytes_copied_in": 0,
            "bytes_copied_out": 0,
            "use": {"launches": 20, "steps": 10, "passes": 2.0, "cpu": "readwrite", "fraction": 1.0,
                    "gpu": "readwrite", "atomics": "none"},
            "site": site(number)}


def finding(number):
    return {"id": "leak", "severity": "note", "certainty": "confirmed", "basis": "modelled",
            "summary": "1 block from this call site was never freed.", "count": 1,
            "allocation": number + 1, "site": site(number),
            "evidence": "It was still allocated when the program ended.",
            "fix": "Free it with hipFree."}


def write(file, sites):
    """Each site has an allocation and a finding. They are written one by one, to save memory."""
    head = {"schema": "umx-trace", "version": 1, "basis": "modelled",
            "machine": {"emulated": True, "xnack": "on", "gpu": {"platform": "mi250x"}},
            "program": {"command": ["./solver"], "exit_status": 0},
            "kernels": [{"name": "step", "launches": 20}]}
    with open(file, "w") as stream:
        stream.write(json.dumps(head)[:-1])
        for key, make in (("allocations", allocation), ("findings", finding)):
            stream.write(f',\n"{key}": [')
            for number in range(sites):
                stream.write((",\n" if number else "\n") + json.dumps(make(number)))
            stream.write("]")
        stream.write("}\n")
    return file


if __name__ == "__main__":
    write(sys.argv[2], int(sys.argv[1]))
