"""Writes a HIP program of random functions, which compares each on the host and the device.

The functions mix every width and sign with branches and loops, so that the compiler chooses
instructions that nobody thought to test. Built with -fwrapv, they have no undefined behaviour.
A new seed can still expose a miscompilation, so read a failing function's assembly first."""

import random
import re

INTEGERS = ["u8", "i8", "u16", "i16", "u32", "i32", "u32", "i32", "u64", "i64"]
FLOATS = ["f16", "f32", "f64"]

PRELUDE = """#include "compare.h"
using u16x2 = u16 __attribute__((ext_vector_type(2)));
using i16x2 = i16 __attribute__((ext_vector_type(2)));
using u8x4 = u8 __attribute__((ext_vector_type(4)));
template <class T> BOTH T divisor(T x) { return x == 0 || x == T(-1) ? 3 : x; }
// clang 15 divides a sign-extended u64 as though it had 24 bits.
template <class T> BOTH T dividend(T x) { return std::is_same_v<T, u64> ? x >> 1 : x; }
template <class T> BOTH T tame(T x) { return x > -30000 && x < 30000 ? x : T(0); }
template <class T> BOTH u64 digest(T x) { return x != x ? 1 : as<u64>(x); }
BOTH int first(u64 x) { return x ? __builtin_ctzll(x) : -1; }
BOTH int last(u32 x) { return x ? __builtin_clz(x) : -1; }
"""

# x is an operand of the same type, i an integer and f a float of any type, t a test, n a number of
# bits and k a small constant.
# A product is cast before it is added to, since a host compiler may keep an f16 one as f32.
ANY_FORMS = ["{x} + {x}", "{x} - {x}", "{x} * {x}", "-{x}", "{T}({x} * {x}) + {x}",
             "{t} ? {x} : {x}", "{i}", "{x} * {k}", "{k} - {x}"]
INTEGER_FORMS = ANY_FORMS + [
    "{x} & {x}", "{x} | {x}", "{x} ^ {x}", "~({x} ^ {x})", "{x} & ~{x}", "{x} | ~{x}",
    "{x} << ({i} & {top})", "{x} >> ({i} & {top})", "({x} << {n}) + {x}", "{x} << {n} | {x}",
    "{x} >> {n} & 255", "{T}({x} << {n}) >> {n}", "dividend({x}) / divisor({x})",
    "dividend({x}) % divisor({x})", "dividend({x}) / 7",
    "std::min({x}, {x})", "std::max({x}, std::max({x}, {x}))", "{x} + {t}", "{x} - {t}",
    "std::min(std::max({x}, {T}(3)), {T}(99))", "i32(tame({f}))", "u64({x}) * u64({x}) >> 32",
    "({x} & 0xffffff) * ({x} & 0xffff)", "__builtin_popcountll({x})", "first({x})", "last({x})",
    "__builtin_bswap32({x})", "__builtin_bitreverse32({x})", "__builtin_rotateleft32({x}, {i})",
    "({x} & 0xff00ff) | ({x} & 0xff00ff00)", "__builtin_elementwise_add_sat({x}, {x})",
    "__builtin_elementwise_sub_sat({x}, {x})", "__builtin_elementwise_abs(i32({x}) | 1)",
    "as<u32>(as<u16x2>(u32({x})) * as<u16x2>(u32({x})).yx + as<u16x2>(u32({x})))",
    "as<u32>(__builtin_elementwise_max(as<i16x2>(u32({x})), as<i16x2>(u32({x})) >> 3))",
    "as<u32>(__builtin_elementwise_sub_sat(as<i16x2>(u32({x})), as<i16x2>(u32({x}))))",
    "as<u32>(as<u8x4>(u32({x})).wxzy - as<u8x4>(u32({x})))",
]
FLOAT_FORMS = ANY_FORMS + ["{f}", "__builtin_fabs({x})", "__builtin_fmaf({x}, {x}, {x})",
                           "__builtin_trunc({x})", "{x} * {T}(0.5)", "{x} + {T}(0.3)"]


class Function:
    def __init__(self, rng):
        self.rng = rng
        self.variables = []

    def leaf(self, kind):
        own = [name for name, its_kind in self.variables if its_kind == kind]
        if own and self.rng.random() < 0.5:
            return self.rng.choice(own)
        shift = self.rng.randrange(0, 65 - int(kind[1:]), 8)
        return f"as<{kind}>({self.rng.choice('abc')} >> {shift})"

    def test(self, depth):
        kind = self.rng.choice(INTEGERS + FLOATS)
        relation = self.rng.choice(["<", "<=", "==", "!=", ">", ">="])
        return f"({self.expression(kind, depth)} {relation} {self.expression(kind, depth)})"

    def expression(self, kind, depth):
        if depth == 0 or self.rng.random() < 0.15:
            return self.leaf(kind)
        rng, bits = self.rng, int(kind[1:])
        # The GPU converts to f16 by way of f32, and may fuse the two roundings.
        floats = ["f16"] if kind == "f16" else FLOATS
        fill = {
            "x": lambda: self.expression(kind, depth - 1),
            "i": lambda: self.expression(rng.choice(INTEGERS), depth - 1),
            "f": lambda: self.expression(rng.choice(floats), depth - 1),
            "t": lambda: self.test(depth - 1),
            "n": lambda: rng.randrange(bits),
            "k": lambda: rng.choice([-4, -1, 2, 5, 64, 1000]),
            "T": lambda: kind,
            "top": lambda: bits - 1,
        }
        form = rng.choice(FLOAT_FORMS if kind in FLOATS else INTEGER_FORMS)
        return f"{kind}({re.sub(r'{([a-zT]+)}', lambda match: str(fill[match[1]]()), form)})"

    def statement(self):
        if len(self.variables) < 2 or self.rng.random() < 0.6:
            name, kind = f"v{len(self.variables)}", self.rng.choice(INTEGERS + FLOATS)
            text = f"{kind} {name} = {self.expression(kind, 3)};"
            self.variables.append((name, kind))
            return text
        name, kind = self.rng.choice(self.variables)
        control = self.rng.choice([f"if {self.test(1)}",
                                   f"for (int n = {self.leaf('u8')} % 5; n; n--)"])
        return f"{control} {name} = {self.expression(kind, 2)};"

    def body(self):
        lines = [self.statement() for _ in range(6)]
        total = " + ".join(f"digest({name})" for name, _ in self.variables)
        return "\n    ".join(lines + [f"return {total};"])


def program(seed, count):
    """The text of a program with `count` functions. It prints one line for each."""
    rng = random.Random(seed)
    functions = "".join(
        f"BOTH __forceinline__ u64 mix{i}(u64 a, u64 b, u64 c)\n"
        f"{{\n    {Function(rng).body()}\n}}\n" for i in range(count))
    checks = "".join(f"    {'UNIFORM' if i % 3 == 0 else 'EXACT'}(u64, mix{i}(a, b, c));\n"
                     for i in range(count))
    return f"{PRELUDE}{functions}int main()\n{{\n{checks}}}\n"
