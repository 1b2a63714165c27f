#!/usr/bin/env python3
"""Writes the constants of the math library. Needs mpmath, and takes a minute."""

import textwrap
from pathlib import Path

from mpmath import (asin, atan, atanh, cos, cosh, erf, erfc, exp, expm1, floor, frexp, ldexp, log,
                    log1p, log10, mp, mpf, nstr, pi, sin, sinh, sqrt, workprec)

from remez import fit, rounded

OUTPUT = Path(__file__).parent / "../src/front/library/source/math/constants.rs"
mp.prec = 256

# The rounding of a quotient can leave a reduced argument a little outside its interval.
SLACK = mpf("1.005")


class Format:
    def __init__(self, name, bits, digits):
        self.name, self.bits, self.digits = name, bits, digits

    def pick(self, single, double):
        return single if self.bits == 32 else double

    def round(self, number):
        return rounded(number, self.digits)

    def literal(self, number):
        return nstr(self.round(number), self.pick(9, 17), min_fixed=0, max_fixed=0)

    def scalar(self, name, meaning, number):
        return [f"// {meaning}", f"const __{name}: {self.name} = {self.literal(number)};"]

    def array(self, name, meaning, numbers):
        head = f"const __{name}: [{self.name}; {len(numbers)}] = ["
        return [f"// {meaning}", head, *wrapped(map(self.literal, numbers)), "];"]

    def polynomial(self, name, form, terms, target, weight, low, high):
        coefficients, error = fit(target, weight, mpf(low), mpf(high), terms, self.digits)
        return self.array(name, f"{form}, to 2^{float(log(error, 2)):.1f}", coefficients)

    def series(self, name, form, terms, function, head, power, high):
        """`function(x) = head(x) + x^power p(x^2)`, for `x` up to `high`."""
        target = lambda z: (function(sqrt(z)) - head(sqrt(z))) / sqrt(z) ** power
        weight = lambda z: sqrt(z) ** power / function(sqrt(z))
        return self.polynomial(name, form, terms, target, weight, 0, high**2)

    def odd(self, name, terms, function, high):
        form = f"{name.lower()}(x) = x + x^3 p(x^2)"
        return self.series(name, form, terms, function, lambda x: x, 3, high)

    def even(self, name, terms, function, high):
        form = f"{name.lower()}(x) = 1 + x^2 p(x^2)"
        return self.series(name, form, terms, function, lambda x: 1, 2, high)

    def short_and_rest(self, name, number):
        unit = ldexp(1, frexp(number)[1] - (2 * self.digits - self.bits - 1))
        short = floor(number / unit) * unit
        meaning = "A part whose product with any exponent is exact, and the positive rest."
        return self.array(name, meaning, [short, number - short])


def wrapped(items):
    return textwrap.wrap(", ".join(items) + ",", 104, initial_indent="    ", subsequent_indent="    ")


def exponentials(f):
    reach = log(2) / 2 * SLACK

    def beyond_linear(name, terms, size):
        target, weight = lambda x: (expm1(x) - x) / x**2, lambda x: x**2 / size(x)
        return f.polynomial(name, "e^x = 1 + x + x^2 p(x)", terms, target, weight, -reach, reach)

    yield f.short_and_rest("LN_2", log(2))
    yield beyond_linear("EXP", f.pick(5, 10), exp)
    yield beyond_linear("EXP_FAST", f.pick(4, 9), exp)
    yield beyond_linear("EXP_M1", f.pick(5, 11), expm1)
    target, weight = lambda x: (2**x - 1) / x, lambda x: x / 2**x
    yield f.polynomial("EXP2", "2^x = 1 + x p(x)", f.pick(6, 11), target, weight, -0.5, 0.5)
    yield f.odd("SINH", f.pick(2, 5), sinh, reach)
    yield f.even("COSH", f.pick(3, 5), cosh, reach)


def logarithms(f):
    yield f.short_and_rest("LOG10_2", log10(2))
    for name, terms in [("LN", f.pick(8, 8)), ("LN_FAST", f.pick(7, 7))]:
        if f.bits == 32:
            target, weight = lambda x: (log1p(x) - x) / x**2, lambda x: x**2 / log1p(x)
            yield f.polynomial(name, "ln(1 + x) = x + x^2 p(x)", terms, target, weight, -0.25, 0.5)
        else:
            form = "2 atanh(x) = 2 x + x^3 p(x^2)"
            yield f.series(name, form, terms, lambda x: 2 * atanh(x), lambda x: 2 * x, 3, mpf(1) / 5)
    twelfth, reach = f.round(mpf(1) / 12), 2 * (sqrt(2) - 1) / (sqrt(2) + 1)
    form = "2 atanh(x / 2) = x + x^3 (round(1 / 12) + p(x^2))"
    function, head = lambda x: 2 * atanh(x / 2), lambda x: x + twelfth * x**3
    yield f.series("LN_PRECISE", form, f.pick(4, 8), function, head, 3, reach * SLACK)
    target = lambda z: (function(sqrt(z)) - sqrt(z)) / sqrt(z) ** 3
    form, weight = "2 atanh(x / 2) - x = x^3 p(x^2)", lambda z: 1 / target(z)
    yield f.polynomial("LN_TAIL", form, f.pick(4, 8), target, weight, 0, (reach * SLACK) ** 2)


def circular(f):
    words = []
    for _ in range(3):
        words.append(f.round(pi / 2 - sum(words)))
    yield f.array("HALF_PI", "Their sum.", words)
    yield f.odd("SIN", f.pick(4, 7), sin, pi / 4 * SLACK)
    yield f.even("COS", f.pick(4, 7), cos, pi / 4 * SLACK)
    yield f.odd("ASIN", f.pick(5, 12), asin, mpf(1) / 2)
    yield f.odd("ATAN", f.pick(8, 20), atan, mpf(1))


def error_functions(f):
    yield f.series("ERF", "erf(x) = x + x p(x^2)", f.pick(7, 12), erf, lambda x: x, 1, mpf(1))
    pivot, end = f.pick(2, 4), mpf(f.pick(10.125, 27.25))
    yield f.scalar("ERFC_END", "From here on erfc rounds to zero.", end)
    yield f.scalar("ERFC_PIVOT", "The k below.", mpf(pivot))
    scaled = lambda x: (1 + 2 * x) * exp(x * x) * erfc(x)
    target = lambda q: scaled(pivot * (1 + q) / (1 - q)) - 1
    form = "(1 + 2 x) e^(x^2) erfc(x) = 1 + p((x - k) / (x + k))"
    weight, high = lambda q: 1 / (1 + target(q)), (end - pivot) / (end + pivot)
    yield f.polynomial("ERFC", form, f.pick(10, 22), target, weight, -1, high)


def cube_root(f):
    """The bits of a float are nearly its logarithm. This finds the offset that does best."""
    ramp = lambda logarithm: ldexp(1 + logarithm - floor(logarithm), int(floor(logarithm)))
    logarithms = [mpf(step) / 64 for step in range(3 * 64)]
    error = lambda offset: max(abs(ramp(l) * ramp(offset - l / 3) ** 3 - 1) for l in logarithms)
    offset = min((mpf(-step) / 1024 for step in range(128)), key=error)
    bias = 2 ** (f.bits - f.digits - 1) - 1
    bits = int(ldexp(mpf(4 * bias) / 3 + offset, f.digits - 1))
    yield [
        f"// Less a third of the bits of x, the bits of a y with |x y^3 - 1| < {float(error(offset)):.3f}",
        f"const __INVERSE_CBRT: u{f.bits} = {bits:#x};",
    ]


def two_over_pi(count=20):
    with workprec(64 * count + 64):
        words = [int(ldexp(2 / pi, 64 * word)) % 2**64 for word in range(count)]
    return [
        "// 2 / pi, the most significant word first. The binary point follows that one.",
        f"static TWO_OVER_PI: [u64; {count}] = [",
        *wrapped(f"{word:#018x}" for word in words),
        "];",
    ]


def main():
    lines = ["// Written by spmd-core/fit/constants.py. Errors are relative, and without rounding.", ""]
    for f in [Format("f32", 32, 24), Format("f64", 64, 53)]:
        groups = [exponentials, logarithms, circular, error_functions, cube_root]
        body = [line for group in groups for constant in group(f) for line in constant]
        lines += [f"impl {f.name} {{", *(f"    {line}" for line in body), "}", ""]
    OUTPUT.write_text("\n".join(lines + two_over_pi()) + "\n")


if __name__ == "__main__":
    main()
