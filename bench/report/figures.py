"""How numbers are written, on the page and in the chart."""

import numpy as np


def significant(number, digits):
    rounded = float(f"{number:.{digits}g}")
    return f"{rounded:,.{max(digits - 1 - int(np.floor(np.log10(rounded))), 0)}f}"


def duration(seconds):
    unit, scale = ("s", 1) if seconds >= 1 else ("ms", 1e3) if seconds >= 1e-3 else ("µs", 1e6)
    return f"{significant(scale * seconds, 3)} {unit}"


def times(ratio):
    """Write a ratio with two digits, or with three where two would hide a loss."""
    return f"{min(ratio, 0.999):.3f}×" if 0.99 < ratio < 1 else f"{significant(ratio, 2)}×"


def error(value):
    if 0.001 <= value < np.inf:
        return significant(value, 3)
    return f"{value:.0e}" if value else "0"
