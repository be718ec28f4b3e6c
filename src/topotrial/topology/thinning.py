"""Thinning, 64 pixels at a time.

Both methods repeat a cycle of passes, each of which removes at once every pixel whose eight neighbours
fit a rule. So an image is packed into bits, and a rule is Boolean algebra on whole words. Lee's method
is defined with a second, sequential check of every candidate, but in 2D that check never fails: the
candidates of one side can always go together (Rosenfeld, 1975).

Words are stored strip by strip. A strip is 64 pixels wide and runs from the top to the bottom, so the
words above and below are adjacent in memory, and the compiler handles several with each instruction.
Strips are cut into blocks, and a block sleeps unless something in or beside it changed in the last
cycle. The work thus grows with the area, however thick the objects are.
"""

from typing import Literal

import numpy as np
from numba import njit, uint64, uintp
from numpy.typing import ArrayLike

from topotrial.topology.checks import check_choice
from topotrial.topology.compiling import kernel
from topotrial.topology.images import as_ids, as_labels

_BLOCK = 32
# The first and last rule of each method's cycle: Lee's four sides, and Zhang and Suen's two passes.
_NORTH, _SOUTH, _EAST, _WEST, _FIRST, _SECOND = range(6)
_RULES = {"lee": (_NORTH, _WEST), "zhang": (_FIRST, _SECOND)}
# Row and column steps to the neighbours, clockwise from the north.
_RING = ((-1, 0), (-1, 1), (0, 1), (1, 1), (1, 0), (1, -1), (0, -1), (-1, -1))

Ring = tuple[int, int, int, int, int, int, int, int]


def skeletonize(labels: ArrayLike, method: Literal["lee", "zhang"] = "lee") -> np.ndarray:
    """Thin a mask, or each label alone, to lines one pixel wide.

    Parameters
    ----------
    labels : H×W array
        A mask, or ids with 0 as the background. Objects with different ids do not see each other.
    method : "lee" or "zhang"
        Lee, Kashyap and Chu (1994), or Zhang and Suen (1984). Each object's result equals that of
        scikit-image's ``skeletonize`` with the same method.

    Returns
    -------
    H×W bool array

    Examples
    --------
    >>> skeletonize(np.ones((3, 7), bool)).astype(int)
    array([[0, 0, 0, 0, 0, 0, 0],
           [1, 1, 1, 1, 1, 1, 1],
           [0, 0, 0, 0, 0, 0, 0]])
    """
    check_choice("method", method, _RULES)
    image = as_ids(labels)
    skeleton = np.empty(image.shape, bool)
    _skeletonize(as_labels(image), image.dtype != bool, *_RULES[method], skeleton)
    return skeleton


@kernel
def _skeletonize(ids: np.ndarray, several: bool, first: int, last: int, skeleton: np.ndarray) -> None:
    """Pack, thin and unpack in one call, so that threads do not queue for the GIL in between."""
    height, width = ids.shape
    strips, blocks = -(-width // 64), -(-height // _BLOCK)
    # An empty word lies beyond each edge.
    words = np.zeros((strips + 2, blocks * _BLOCK + 2), np.uint64)
    # For each direction, whether a pixel's neighbour has its id.
    kin = np.full((strips, blocks, len(_RING), _BLOCK), ~uint64(0))
    _pack(ids, several, words, kin)
    _thin(words.reshape(-1), kin.reshape(-1), strips, blocks, first, last)
    for row in range(height):
        for strip in range(strips):
            word = words[strip + 1, row + 1]
            for bit in range(min(64, width - strip * 64)):
                skeleton[row, uintp(strip * 64 + bit)] = word >> uint64(bit) & uint64(1)


@njit
def _pack(ids: np.ndarray, several: bool, words: np.ndarray, kin: np.ndarray) -> None:
    """Fill ``words``, and ``kin`` if there may be ``several`` ids, from a rolling window of three rows."""
    height, width = ids.shape
    strips = len(kin)
    # The fourth row stays zero. Each has a margin, so that whole words can be read at any offset.
    # Below the last row the window is stale, which is harmless: ``words`` has no pixel there.
    window = np.zeros((4, strips * 64 + 2), np.int32)
    for row in range(-1, height):
        for column in range(width if row + 1 < height else 0):
            window[uintp((row + 1) % 3), column + 1] = ids[row + 1, column]
        for strip in range(strips if row >= 0 else 0):
            here, start = row % 3, strip * 64 + 1
            words[strip + 1, row + 1] = ~_equal_bits(window, here, start, 3, start)
            for direction in range(len(_RING) if several else 0):
                down, right = _RING[direction]
                kin[strip, row // _BLOCK, direction, row % _BLOCK] = _equal_bits(
                    window, here, start, (row + down) % 3, start + right
                )


@njit(forceinline=True)
def _equal_bits(window: np.ndarray, row: int, start: int, other_row: int, other_start: int) -> np.uint64:
    """Where two stretches of 64 ids agree, with the leftmost in the lowest bit."""
    word = uint64(0)
    for bit in range(64):
        equal = window[uintp(row), uintp(start + bit)] == window[uintp(other_row), uintp(other_start + bit)]
        word |= uint64(equal) << uint64(bit)
    return word


@njit(inline="always")
def _with_sides(words: np.ndarray, at: int, stride: int) -> tuple[int, int, int]:
    """The western neighbours of a word's pixels, the word itself, and their eastern neighbours."""
    word = words[uintp(at)]
    west = word << uint64(1) | words[uintp(at - stride)] >> uint64(63)
    east = word >> uint64(1) | words[uintp(at + stride)] << uint64(63)
    return west, word, east


@njit(forceinline=True)
def _neighbours(words: np.ndarray, at: int, stride: int, kin: np.ndarray, kin_at: int) -> Ring:
    """For each direction, which of a word's pixels have a neighbour there in their own object."""
    nw, n, ne = _with_sides(words, at - 1, stride)
    w, _, e = _with_sides(words, at, stride)
    sw, s, se = _with_sides(words, at + 1, stride)
    return (
        n & kin[uintp(kin_at)],
        ne & kin[uintp(kin_at + _BLOCK)],
        e & kin[uintp(kin_at + 2 * _BLOCK)],
        se & kin[uintp(kin_at + 3 * _BLOCK)],
        s & kin[uintp(kin_at + 4 * _BLOCK)],
        sw & kin[uintp(kin_at + 5 * _BLOCK)],
        w & kin[uintp(kin_at + 6 * _BLOCK)],
        nw & kin[uintp(kin_at + 7 * _BLOCK)],
    )


@njit(forceinline=True)
def _spare(ring: Ring) -> int:
    """Pixels that are neither a bridge nor the end of a line: their neighbours are connected, and several.

    The neighbours are connected if just one group of them begins after an open side (Hilditch's crossing
    number), and then they are several if two of them touch.
    """
    n, ne, e, se, s, sw, w, nw = ring
    a, b, c, d = ~n & (ne | e), ~e & (se | s), ~s & (sw | w), ~w & (nw | n)
    connected = ((a ^ b) & ~(c | d)) | ((c ^ d) & ~(a | b))
    several = (n & (nw | ne | e)) | (e & (ne | se | s)) | (s & (se | sw | w)) | (w & (sw | nw | n))
    return connected & several


@njit(forceinline=True)
def _lee(ring: Ring, side: int) -> int:
    """Spare pixels that are open to ``side``."""
    n, _, e, _, s, _, w, _ = ring
    return _spare(ring) & ~(n if side == _NORTH else s if side == _SOUTH else e if side == _EAST else w)


@njit(forceinline=True)
def _zhang(ring: Ring, rule: int) -> int:
    """Spare pixels that a pass removes, by which of their sides are covered: one, two, or three.

    This is scikit-image's variant, which is not symmetric and differs from the paper at corners.
    """
    n, ne, e, se, s, sw, w, nw = ring
    first = rule == _FIRST
    return _spare(ring) & (
        (n & ~e & ~w & (n if first else nw & ne))
        | (e & ~n & ~s & (ne if first else se))
        | (s & ~e & ~w & (se & sw if first else sw))
        | (w & ~n & ~s & (sw & nw if first else sw))
        | (n & e & ~s & ~w & (ne | ~se if first else (ne & (nw | se)) | ~(ne | nw)))
        | (e & s & ~w & ~n & (~se ^ (ne | sw) if first else se | sw | ~ne))
        | (s & w & ~n & ~e & ((sw & (nw | se)) | ~(sw | se) if first else sw | ~nw))
        | (w & n & ~e & ~s & (n if first else ~nw ^ (ne | sw)))
        | (w & nw & n & ne & e & ~(se & sw) if first else e & se & s & sw & w & ~(nw & ne))
        | (s & sw & w & nw & n & ~(ne & se) if first else n & ne & e & se & s & ~(nw & sw))
    )


@njit(forceinline=True)
def _mark(
    words: np.ndarray, at: int, stride: int, kin: np.ndarray, kin_at: int, rule: int, marks: np.ndarray
) -> np.uint64:
    """Mark the pixels of one block that ``rule`` removes, and return the union of the marks' words."""
    union = uint64(0)
    if rule <= _WEST:
        for row in range(_BLOCK):
            ring = _neighbours(words, at + row, stride, kin, kin_at + row)
            marked = marks[uintp(at + row)] = words[uintp(at + row)] & _lee(ring, rule)
            union |= marked
    else:
        for row in range(_BLOCK):
            ring = _neighbours(words, at + row, stride, kin, kin_at + row)
            marked = marks[uintp(at + row)] = words[uintp(at + row)] & _zhang(ring, rule)
            union |= marked
    return union


@njit
def _thin(words: np.ndarray, kin: np.ndarray, strips: int, blocks: int, first: int, last: int) -> None:
    """Cycle through the rules from ``first`` to ``last`` until a whole cycle removes nothing."""
    stride, cycle = blocks * _BLOCK + 2, last - first + 1
    marks = np.empty(words.size, np.uint64)
    changed = np.empty((strips * blocks, 3), np.int64)
    sleeps_at = np.full((strips + 2, blocks + 2), cycle, np.int32)
    step, end = 0, cycle
    while step < end:
        rule, count = first + step % cycle, 0
        for strip in range(strips):
            for block in range(blocks):
                if step < sleeps_at[strip + 1, block + 1]:
                    at = (strip + 1) * stride + block * _BLOCK + 1
                    kin_at = (strip * blocks + block) * len(_RING) * _BLOCK
                    union = _mark(words, at, stride, kin, kin_at, rule, marks)
                    if union:
                        changed[count, 0], changed[count, 1], changed[count, 2] = strip, block, union
                        count += 1

        step += 1
        for index in range(count):
            strip, block, columns = changed[index, 0], changed[index, 1], changed[index, 2]
            at = (strip + 1) * stride + block * _BLOCK + 1
            for row in range(_BLOCK):
                words[uintp(at + row)] ^= marks[uintp(at + row)]
            # A change on the block's rim also wakes the blocks across that rim.
            left, right = columns & 1, columns >> 63 & 1
            top, bottom = marks[at] != 0, marks[at + _BLOCK - 1] != 0
            end = step + cycle
            for near_strip in range(strip + 1 - left, strip + 2 + right):
                for near_block in range(block + 1 - top, block + 2 + bottom):
                    sleeps_at[near_strip, near_block] = end
