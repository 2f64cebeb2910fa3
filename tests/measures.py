"""The measures in their textbook forms: of a cell, its row, its column and the sum of all."""

from mpmath import log, mpf, sqrt


def g2(o, r, c, n):
    cells = (o, r, c), (r - o, r, n - c), (c - o, n - r, c), (n - r - c + o, n - r, n - c)
    value = 2 * sum(cell * log(mpf(cell) * n / row / column) for cell, row, column in cells if cell)
    return -value if o * n < r * c else value


def pmi(o, r, c, n):
    return log(mpf(o) * n / r / c, 2)


MEASURES = {
    "g2": g2,
    "pmi": pmi,
    "npmi": lambda o, r, c, n: 1 if o == n else pmi(o, r, c, n) / -log(mpf(o) / n, 2),
    "t": lambda o, r, c, n: (o - mpf(r) * c / n) / sqrt(o),
    "log_dice": lambda o, r, c, n: 14 + log(mpf(2) * o / (r + c), 2),
    "log_ratio": lambda o, r, c, n: log(mpf(o or 0.5) / r / (mpf(c - o or 0.5) / (n - r)), 2),
}
