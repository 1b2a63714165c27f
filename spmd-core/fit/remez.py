"""Weighted minimax polynomials whose coefficients are floats."""

from mpmath import cos, lu_solve, matrix, mpf, pi, polyval, workprec

GRID_POINTS = 600
MAX_EXCHANGES = 60


def rounded(number, digits):
    """The nearest number of so many binary digits."""
    with workprec(digits):
        return +number


def fit(target, weight, low, high, terms, digits):
    """Gives the coefficients, the constant term first, and the largest `weight * (p - target)`.

    They are rounded one at a time, and those that are left are fitted again to make up for it.
    """
    angles = ((point + mpf(1) / 3) * pi / GRID_POINTS for point in range(GRID_POINTS))
    xs = [(low + high - (high - low) * cos(angle)) / 2 for angle in angles]
    weights, rest, coefficients = [abs(weight(x)) for x in xs], [target(x) for x in xs], []
    for left in range(terms, 0, -1):
        coefficients.append(rounded(minimax(xs, rest, weights, left)[0], digits))
        rest = [(y - coefficients[-1]) / x for x, y in zip(xs, rest)]
        weights = [w * abs(x) for x, w in zip(xs, weights)]
    return coefficients, max(abs(w * y) for w, y in zip(weights, rest))


def minimax(xs, ys, weights, terms):
    """Remez's exchange algorithm, on a grid."""
    nodes = [(2 * node + 1) * len(xs) // (2 * terms + 2) for node in range(terms + 1)]
    for _ in range(MAX_EXCHANGES):
        rows = [
            [xs[node] ** power for power in range(terms)] + [(-1) ** row / weights[node]]
            for row, node in enumerate(nodes)
        ]
        coefficients = list(lu_solve(matrix(rows), [ys[node] for node in nodes]))[:terms]
        errors = [w * (polyval(coefficients[::-1], x) - y) for x, y, w in zip(xs, ys, weights)]
        earlier, nodes = nodes, alternating_peaks(errors, terms + 1)
        if nodes == earlier:
            break
    return coefficients


def alternating_peaks(errors, count):
    """The positions of `count` large errors of alternating sign, with the largest among them."""
    peaks = []
    for position, error in enumerate(errors):
        if not peaks or (error > 0) != (errors[peaks[-1]] > 0):
            peaks.append(position)
        elif abs(error) > abs(errors[peaks[-1]]):
            peaks[-1] = position
    size = lambda position: abs(errors[position])
    while len(peaks) > count:
        least = peaks.index(min(peaks, key=size))
        if 0 < least < len(peaks) - 1 and len(peaks) > count + 1:
            # Its neighbours have one sign, so only one of them can stay.
            peaks[least - 1 : least + 2] = [max(peaks[least - 1], peaks[least + 1], key=size)]
        else:
            peaks.remove(min(peaks[0], peaks[-1], key=size))
    return peaks
