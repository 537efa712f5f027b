"""The loops over bitsets. They allocate nothing, and each call ends in a fraction of a second,
so that Python sees Ctrl-C between two of them.

An *item* is one condition `attribute = value`, numbered by attribute and then by value. `cells`
holds items, or -1 for a gap, in the shape (attributes, rows).
"""

from typing import Any, NamedTuple

import numpy as np
from numba import types
from numba.extending import intrinsic, overload
from numpy.typing import NDArray

from pycore import _kernels
from pycore.schema import Bools, Floats, Ints

Words = NDArray[np.uint64]
Items = NDArray[np.int32]

ZERO, ONE, TOP = np.uint64(0), np.uint64(1), np.uint64(1 << 63)
NODE_COST = 8  # work is counted in words read; a node costs this much before it reads any
CANDIDATE_COST = 200
SAMPLE = 24  # other-class rows that sift the choices for a rule's last item
DEPTH, FOUND, PRUNED = 0, 1, 2  # the fields of Stack.state
FRESH = -2  # the depth of a search that has not begun

# Without reference counts, handing arrays to a helper costs nothing.
kernel = _kernels.kernel(_nrt=False)
helper = _kernels.kernel(
    _nrt=False, cache=False, forceinline=True, no_cpython_wrapper=True, no_cfunc_wrapper=True
)


class Stack(NamedTuple):
    """A depth-first search, one row a depth. Sets of rows keep only their non-zero words."""

    state: Ints  # the depth, the candidates found, and the highest count that was too low
    sample: Words  # room for SAMPLE row numbers
    chosen: Items  # the item taken at each depth
    allowed: Words  # items that may still join the rule
    branches: Words  # those yet to be tried at this depth
    other_size: Ints  # other-class rows that have every item chosen so far
    other_at: Words
    other: Words
    own_size: Ints  # unmarked rows that are compatible with them all...
    own_at: Words
    own: Words
    seeds: Words  # ...and those among them that have them all


# Sets of bits


def popcount(word: Any) -> int:
    return int(word).bit_count()


@intrinsic
def _ctpop(context: Any, word: Any) -> Any:
    return types.intp(types.uint64), lambda context, builder, _, args: builder.ctpop(args[0])


@overload(popcount)
def _compile_popcount(word):  # type: ignore[no-untyped-def]
    return lambda word: _ctpop(word)


@helper
def _lowest(word: Any) -> int:
    return popcount(~word & (word - ONE))


@helper
def _bit(position: int) -> Any:
    return ONE << np.uint64(position & 63)


@helper
def _intersect(sets: Words, items: Items, out: Words) -> bool:
    """Keep in `out` the rows that are in every item's set; say whether any is left."""
    for item in items:
        if item < 0:
            continue
        members, left = sets[item], ZERO
        for w in range(len(out)):
            out[w] &= members[w]
            left |= out[w]
        if not left:
            return False
    return True


@helper
def _common(sets: Words, items: Items, w: int, word: Any) -> Any:
    for k in range(len(items)):
        word &= sets[items[k], w]
    return word


@kernel
def pack(cells: Items, sets: Words, row_items: Words) -> None:
    """Fill `sets` with each item's rows and then each attribute's gaps; `row_items` if wanted."""
    for attribute in range(len(cells)):
        column, gap = cells[attribute], len(sets) - len(cells) + attribute
        for row in range(len(column)):
            sets[np.uint64(gap if column[row] < 0 else column[row]), row >> 6] |= _bit(row)
        for row in range(len(row_items)):
            if column[row] >= 0:
                row_items[row, column[row] >> 6] |= _bit(column[row])


@kernel
def find_contradicted(has: Words, others: Words, rows: Items, scratch: Words, out: Bools) -> None:
    """For each row of items, whether one of `others` has all that it observes."""
    for row in range(len(rows)):
        for w in range(len(others)):
            scratch[w] = others[w]
        out[row] = _intersect(has, rows[row], scratch)


# Listing the valid rules of one size


@kernel
def start(stack: Stack, allowed: Words, others: Words, own: Words, seeds: Words) -> None:
    """Put the empty rule at the root of the stack."""
    stack.state[DEPTH], stack.state[FOUND], stack.state[PRUNED] = FRESH, 0, 0
    for w in range(len(allowed)):
        stack.allowed[0, w] = allowed[w]
    size = 0
    for w in range(len(others)):
        stack.other_at[0, size], stack.other[0, size] = w, others[w]
        size += 1 if others[w] else 0
    stack.other_size[0], size = size, 0
    for w in range(len(own)):
        stack.own_at[0, size], stack.own[0, size] = w, own[w]
        stack.seeds[0, size] = own[w] & seeds[w]
        size += 1 if own[w] else 0
    stack.own_size[0] = size


@helper
def _narrow_others(stack: Stack, depth: int, has: Words) -> int:
    """Pass down the other-class rows that are in `has`, and count them."""
    size = count = 0
    for k in range(stack.other_size[depth]):
        w = stack.other_at[depth, k]
        word = stack.other[depth, k] & has[w]
        stack.other_at[depth + 1, size], stack.other[depth + 1, size] = w, word
        size += 1 if word else 0
        count += popcount(word)
    stack.other_size[depth + 1] = size
    return count


@helper
def _narrow_own(stack: Stack, depth: int, has: Words, fits: Words) -> None:
    size = 0
    for k in range(stack.own_size[depth]):
        w = stack.own_at[depth, k]
        word = stack.own[depth, k] & fits[w]
        stack.own_at[depth + 1, size], stack.own[depth + 1, size] = w, word
        stack.seeds[depth + 1, size] = stack.seeds[depth, k] & has[w]
        size += 1 if word else 0
    stack.own_size[depth + 1] = size


@helper
def _count(
    stack: Stack, depth: int, has: Words, fits: Words, a: int, b: int, enough: int
) -> tuple[int, int]:
    """The rule's count with items a and b too, as far as `enough`, and the words read.

    The count is 0 if no seed has all the items.
    """
    count, seeded = 0, ZERO
    for k in range(stack.own_size[depth]):
        w = stack.own_at[depth, k]
        count += popcount(stack.own[depth, k] & fits[a, w] & fits[b, w])
        seeded |= stack.seeds[depth, k] & has[a, w] & has[b, w]
        if k & 7 == 7 and seeded and count >= enough:
            return count, k
    return count if seeded else 0, stack.own_size[depth]


@helper
def _drop_rare_items(stack: Stack, depth: int, has: Words, fits: Words, threshold: int) -> int:
    """Disallow the items that would leave the rule no seed, or a count under the threshold."""
    work, pruned = 0, stack.state[PRUNED]
    for w in range(stack.allowed.shape[1]):
        word = stack.allowed[depth, w]
        while word:
            item = 64 * w + _lowest(word)
            word &= word - ONE
            count, read = _count(stack, depth, has, fits, item, item, threshold)
            if count < threshold:
                stack.allowed[depth, w] ^= _bit(item)
                pruned = max(pruned, count)
            work += 2 + read
    stack.state[PRUNED] = pruned
    return work


@helper
def _branch_on_hardest_row(stack: Stack, depth: int, row_items: Words) -> int:
    """Some condition must fail each other-class row: take the row with the fewest that can."""
    allowed, width = stack.allowed[depth], row_items.shape[1]
    hardest, fewest, work = -1, 64 * width + 1, 0
    for k in range(stack.other_size[depth]):
        word, base = stack.other[depth, k], 64 * np.intp(stack.other_at[depth, k])
        while word and fewest:
            row, ways = base + _lowest(word), 0
            word &= word - ONE
            for w in range(width):
                ways += popcount(allowed[w] & ~row_items[row, w])
            if ways < fewest:
                hardest, fewest = row, ways
            work += 2 + width
    for w in range(width):
        stack.branches[depth, w] = (
            allowed[w] if hardest < 0 else allowed[w] & ~row_items[hardest, w]
        )
    return work


@helper
def _branch_on_last_item(stack: Stack, depth: int, has: Words, row_items: Words) -> int:
    """The last item must fail every row left, so a few of those rule out most items.

    Most nodes are of this kind. They keep no rows of their own: `has` narrows their parent's.
    """
    k = n_rows = 0
    while depth and k < stack.other_size[depth - 1] and n_rows < SAMPLE:
        w = stack.other_at[depth - 1, k]
        word = stack.other[depth - 1, k] & has[w]
        for _ in range(2):
            stack.sample[n_rows] = 64 * np.intp(w) + _lowest(
                word | TOP
            )  # kept only if there is one
            n_rows += 1 if word else 0
            word &= word - ONE if word else ZERO
        k += 1
    for w in range(row_items.shape[1]):
        ruled_out = ZERO
        for i in range(n_rows):
            ruled_out |= row_items[stack.sample[i], w]
        stack.branches[depth, w] = stack.allowed[depth, w] & ~ruled_out
    return 2 * k + n_rows * row_items.shape[1] // 2


@helper
def _record(found: Items, count: int, chosen: Items, attribute: Items, whole: Words) -> None:
    """Write a candidate as (-count, -count in the whole class, attributes, items).

    Of two such records, the smaller in lexicographic order is the better rule.
    """
    size = len(found) // 2 - 1
    items = found[2 + size :]
    for k in range(size):
        place = 0
        for i in range(size):
            place += chosen[i] < chosen[k]
        found[2 + place], items[place] = attribute[chosen[k]], chosen[k]
    found[0], found[1] = -count, 0
    for w in range(whole.shape[1]):
        found[1] -= popcount(_common(whole, items, w, ~ZERO))


@kernel
def search(
    stack: Stack,
    attribute: Items,
    first_item: Items,
    has: Words,
    row_items: Words,
    own_has: Words,
    own_fits: Words,
    whole: Words,
    threshold: int,
    found: Items,
    allowance: int,
) -> int:
    """Go on listing in `found` the valid rules of its size whose count reaches the threshold.

    Returns the work done, once `found` is full, the allowance is spent or the depth is -1.
    """
    last, width = found.shape[1] // 2 - 2, row_items.shape[1]
    entering = stack.state[DEPTH] == FRESH
    depth, n_found, work = max(stack.state[DEPTH], 0), stack.state[FOUND], 0
    item = 0
    while entering or (depth >= 0 and work < allowance and n_found < len(found)):
        if entering and depth == last:
            work += _branch_on_last_item(stack, depth, has[item], row_items)
        elif entering:
            work += _drop_rare_items(stack, depth, own_has, own_fits, threshold)
            work += _branch_on_hardest_row(stack, depth, row_items)

        # Take this node's next branch, or go back up.
        entering, w = False, 0
        while w < width and not stack.branches[depth, w]:
            w += 1
        work += NODE_COST + w
        if w == width:
            depth -= 1
            continue
        item = 64 * w + _lowest(stack.branches[depth, w])
        stack.chosen[depth] = item
        stack.branches[depth, w] ^= _bit(item)
        stack.allowed[depth, w] ^= _bit(item)  # this branch finds every rule that holds it
        if depth < last:
            if depth + 1 < last:
                _narrow_own(stack, depth, own_has[item], own_fits[item])
                _narrow_others(stack, depth, has[item])
                work += stack.own_size[depth] + stack.other_size[depth]
            for w in range(width):
                stack.allowed[depth + 1, w] = stack.allowed[depth, w]
            for rival in range(first_item[attribute[item]], first_item[attribute[item] + 1]):
                stack.allowed[depth + 1, rival >> 6] &= ~_bit(rival)
                work += 1
            depth, entering, work = depth + 1, True, work + width
            continue

        # The rule is full. It is valid if no other-class row has its last two items as well.
        parent = max(depth - 1, 0)
        before = np.intp(stack.chosen[parent])
        for k in range(stack.other_size[parent]):
            at, work = stack.other_at[parent, k], work + 1
            if stack.other[parent, k] & has[before, at] & has[item, at]:
                break
        else:
            count, read = _count(stack, parent, own_has, own_fits, before, item, len(row_items))
            work += read
            if count < threshold:
                stack.state[PRUNED] = max(stack.state[PRUNED], count)
                continue
            _record(found[n_found], count, stack.chosen, attribute, whole)
            n_found += 1
            work += CANDIDATE_COST + whole.shape[1] * (last + 1)
    stack.state[DEPTH], stack.state[FOUND] = depth, n_found
    return work


# Choosing among them, or growing one greedily


@helper
def _precedes(records: Items, a: int, b: int) -> bool:
    for k in range(records.shape[1]):
        if records[a, k] != records[b, k]:
            return records[a, k] < records[b, k]
    return False


@helper
def _swap(records: Items, a: int, b: int) -> None:
    for k in range(records.shape[1]):
        records[a, k], records[b, k] = records[b, k], records[a, k]


@helper
def _sift_down(heap: Items, size: int, parent: int) -> None:
    while 2 * parent + 1 < size:
        child = 2 * parent + 1
        if child + 1 < size and _precedes(heap, child + 1, child):
            child += 1
        if not _precedes(heap, child, parent):
            return
        _swap(heap, parent, child)
        parent = child


@kernel
def choose(
    heap: Items,
    is_heap: bool,
    has: Words,
    fits: Words,
    unmarked: Words,
    seeds: Words,
    threshold: int,
    rules: Items,
    allowance: int,
) -> tuple[int, int, int]:
    """Move the best candidates to `rules` one by one, marking their rows.

    Counts only fall, so a candidate is counted again only when it comes to the top. Returns
    how many candidates are left, how many rules were written, and the work done.
    """
    left, n_rules, work = len(heap), 0, 0
    top = np.intp(0)  # a literal would have the helpers compiled a second time
    for parent in range(-1 if is_heap else left // 2, -1, -1):
        _sift_down(heap, left, parent)
    while left and work < allowance:
        items, count, seeded = heap[top, 2 + rules.shape[1] :], 0, ZERO
        for w in range(len(unmarked)):
            count += popcount(_common(fits, items, w, unmarked[w]))
            seeded |= _common(has, items, w, unmarked[w] & seeds[w])
        work += CANDIDATE_COST + 2 * len(unmarked) * len(items)
        if seeded and count == -heap[top, 0]:
            for w in range(len(unmarked)):
                unmarked[w] ^= _common(fits, items, w, unmarked[w])
            for k in range(len(items)):
                rules[n_rules, k] = items[k]
            n_rules, count = n_rules + 1, 0
        heap[top, 0] = -count
        if not seeded or count < threshold:
            left -= 1
            _swap(heap, top, left)
        _sift_down(heap, left, top)
    return left, n_rules, work


@kernel
def grow(
    stack: Stack, attribute: Items, has: Words, items: Items, depth: int, allowance: int
) -> tuple[int, bool]:
    """Go on choosing the item that excludes the most other-class rows; used ones become -1.

    Returns the depth reached, and whether to call again. It ends when no item excludes a row.
    """
    work = 0
    while work < allowance and depth + 1 < len(stack.chosen):
        best, fewest = -1, 0 if depth else 1  # a rule needs one item, even with nothing to exclude
        for k in range(stack.other_size[depth]):
            fewest += popcount(stack.other[depth, k])
        for item in items:
            count = _narrow_others(stack, depth, has[item]) if item >= 0 else fewest
            if count < fewest:
                best, fewest = item, count
        if best < 0:
            break
        for k in range(len(items)):
            if attribute[items[k]] == attribute[best]:
                items[k] = -1
        stack.chosen[depth] = best
        _narrow_others(stack, depth, has[best])
        work += len(items) * (2 + stack.other_size[depth])
        depth += 1
    return depth, work >= allowance


# Counting and predicting


@kernel
def count_classes(
    has: Words,
    fits: Words,
    frequency: Floats,
    classes: Ints,
    weights: Floats,
    starts: Ints,
    items: Items,
    scratch: Words,
    counts: Floats,
) -> None:
    """Add to each rule's counts its compatible rows, a gap weighing the value's frequency."""
    for rule in range(len(counts)):
        conditions = items[starts[rule] : starts[rule + 1]]
        for w in range(len(scratch)):
            scratch[w] = ~ZERO
        _intersect(fits, conditions, scratch)
        for w in range(len(scratch)):
            word = scratch[w]
            while word:
                row = 64 * w + _lowest(word)
                word &= word - ONE
                share = weights[row]
                for k in range(len(conditions)):
                    share *= 1.0 if has[conditions[k], w] & _bit(row) else frequency[conditions[k]]
                counts[rule, classes[row]] += share


@kernel
def vote(
    has: Words,
    starts: Ints,
    items: Items,
    counts: Floats,
    scratch: Words,
    votes: Floats,
    first: Ints,
) -> None:
    """Add up the counts of the rules that fire on each row, and note the first of them.

    Nothing is checked here: `Matcher` checks the arrays, which may come from a file.
    """
    for rule in range(len(counts) - 1, -1, -1):
        for w in range(len(scratch)):
            scratch[w] = ~ZERO
        if not _intersect(has, items[starts[rule] : starts[rule + 1]], scratch):
            continue
        for w in range(len(scratch)):
            word = scratch[w]
            while word:
                row = 64 * w + _lowest(word)
                word &= word - ONE
                first[row] = rule
                for k in range(len(votes)):
                    votes[k, row] += counts[rule, k]


@kernel
def add_evidence(cells: Items, evidence: Floats, scores: Floats) -> None:
    """Add to each row's scores its items' evidence. A gap takes the last row of `evidence`."""
    for attribute in range(len(cells)):
        column = cells[attribute]
        for k in range(len(scores)):
            for row in range(len(column)):
                scores[k, row] += evidence[column[row], k]
