"""VDT and its neighbour searches, one row at a time, as plainly as they can be written."""

import math
from collections import Counter

import numpy as np

from pycore.discretize import Discretizer
from pycore.strays import stray_limits, without_strays


def scaled(table, values):
    result, usual = values.copy(), without_strays(table.values, stray_limits(table))
    for j in np.flatnonzero(~table.nominal):
        seen = [x for x in usual[:, j] if not math.isnan(x)] or [0]
        low, high = min(seen), max(seen)
        result[:, j] = (values[:, j] - low) / (high - low) if high > low else values[:, j] * 0
    return result


def square(table, j, a, b):
    return float(a != b) if table.nominal[j] else (a - b) ** 2


def nearest(distances, k):
    """The keys of the k smallest distances, and of all that tie with the last."""
    last = sorted(distances.values())[:k][-1]
    return [row for row, distance in distances.items() if distance <= last + 1e-12]


def knn_fills(table, weights, new, k):
    """`new` filled from `table`; NaN stays where no row shares a feature."""
    points, filled = scaled(table, table.values), new.copy()
    for i, query in enumerate(scaled(table, new)):
        for j in np.flatnonzero(np.isnan(query)):
            distances = {}
            for row, point in enumerate(points):
                shared = np.flatnonzero(~np.isnan(point) & ~np.isnan(query))
                if len(shared) and not math.isnan(point[j]):
                    distances[row] = np.mean([square(table, s, point[s], query[s]) for s in shared])
            if distances:
                donors = nearest(distances, k)
                cells = table.values[donors, j]
                if table.nominal[j]:
                    filled[i, j] = np.bincount(cells.astype(int), weights[donors]).argmax()
                else:
                    filled[i, j] = np.average(cells, weights=weights[donors])
    return filled


def entropy(keys, weights):
    totals = Counter()
    for key, weight in zip(keys, weights, strict=True):
        totals[key] += weight
    shares = [total / sum(weights) for total in totals.values()]
    return -sum(share * math.log2(share) for share in shares)


def symmetric_uncertainty(a, b, weights):
    both = ~np.isnan(a) & ~np.isnan(b)
    a, b, weights = a[both].tolist(), b[both].tolist(), weights[both].tolist()
    apart = entropy(a, weights) + entropy(b, weights)
    together = entropy(zip(a, b, strict=True), weights)
    return round(2 * (apart - together) / apart, 10) if apart > 1e-12 else 0


class LiteralVDT:
    def __init__(self, n_neighbors, min_rows, min_entropy, min_view_share, smoothing, gap_vote):
        self.k, self.n, self.delta = n_neighbors, min_rows, min_entropy
        self.share, self.smoothing = min_view_share, smoothing
        self.gap_vote = gap_vote

    def fit(self, table, target):
        self.table, self.target = table, target
        self.points = scaled(table, table.values)
        self.discrete = Discretizer.fit(table, target).transform(table).values
        self.root = self.grow(list(range(len(table))), list(range(len(table.columns))), None)
        return self

    def counts(self, rows):
        counts = np.zeros(self.target.n_classes)
        for row in rows:
            counts[self.target.codes[row]] += self.target.weights[row]
        return counts

    def complete(self, rows, features):
        return [row for row in rows if not np.isnan(self.points[row, features]).any()]

    def select(self, rows, allowed):
        cells, weights = self.discrete[rows], self.target.weights[rows]
        classes = self.target.codes[rows]
        relevance = {j: symmetric_uncertainty(cells[:, j], classes, weights) for j in allowed}
        queue = sorted((j for j in allowed if relevance[j] > 0), key=lambda j: -relevance[j])
        view = []
        while queue:
            taken = queue.pop(0)
            kept = len(self.complete(rows, [*view, taken]))
            if kept < self.k or (view and kept < self.share * len(rows)):
                continue
            view.append(taken)
            queue = [
                j
                for j in queue
                if symmetric_uncertainty(cells[:, taken], cells[:, j], weights) < relevance[j]
            ]
        return view

    def vote(self, node, query):
        distances = {
            row: sum(square(self.table, j, self.points[row, j], query[j]) for j in node["view"])
            for row in node["rows"]
        }
        votes = self.counts(nearest(distances, self.k))
        return votes / votes.sum()

    def grow(self, rows, allowed, parent):
        counts = self.counts(rows)
        if parent is not None:
            counts += self.smoothing * self.target.weights.mean() * parent
        node = {"distribution": counts / counts.sum(), "view": []}
        mixed = entropy(self.target.codes[rows], self.target.weights[rows]) >= self.delta
        if len(rows) >= self.n and mixed:
            node["view"] = self.select(rows, allowed)
        if node["view"]:
            node["rows"] = self.complete(rows, node["view"])
            parts = {}
            for row in rows:
                known = row in node["rows"]
                branch = self.vote(node, self.points[row]).argmax() if known else "unknown"
                parts.setdefault(branch, []).append(row)
            left = [j for j in allowed if j not in node["view"]]
            node["children"] = {
                branch: self.grow(part, left, node["distribution"])
                for branch, part in parts.items()
            }
        return node

    def distribution(self, values):
        values = values.copy()
        for j in np.flatnonzero(self.table.nominal):
            values[~np.isin(values[:, j], self.table.values[:, j]), j] = np.nan
        return np.array([self.answer(query) for query in scaled(self.table, values)])

    def answer(self, query):
        self.lost_a_view = False
        given = self.descend(self.root, query)
        share = self.gap_vote * self.lost_a_view
        return (1 - share) * given + share * self.partial_vote(query) if share else given

    def partial_vote(self, query):
        distances = dict.fromkeys(range(len(self.points)), 0.0)
        for j in np.flatnonzero(~np.isnan(query)):
            cells = self.points[:, j]
            if factor := symmetric_uncertainty(
                self.discrete[:, j], self.target.codes, self.target.weights
            ):
                seen = cells[~np.isnan(cells)].clip(0, None if self.table.nominal[j] else 1)
                for_gap = np.mean([square(self.table, j, x, query[j]) for x in seen])
                for row, x in enumerate(cells):
                    distances[row] += factor * (
                        for_gap if math.isnan(x) else square(self.table, j, x, query[j])
                    )
        votes = self.counts(nearest(distances, 7))
        return votes / votes.sum()

    def descend(self, node, query):
        if not node["view"]:
            return node["distribution"]
        if np.isnan(query[node["view"]]).any():
            branch, otherwise = "unknown", node["distribution"]
            self.lost_a_view = True
        else:
            otherwise = self.vote(node, query)
            branch = otherwise.argmax()
        child = node["children"].get(branch)
        return otherwise if child is None else self.descend(child, query)
