"""Damage saved models at random: each must predict, or get weka-bridge's own error.

    python -m scripts.fuzz_model_file [--seconds 120] [--seed N] [--models PATTERN]

Most are sealed again afterwards, as a crafted file would be, so that they pass the checksum and
reach the learners. A crash or a hang ends the run and leaves the file that caused it.
"""

import argparse
import faulthandler
import json
import logging
import random
import resource
import tempfile
import time
import warnings
from collections import Counter
from pathlib import Path

import numpy as np

import weka_bridge
from scripts.make_model_fixtures import RELEASED, write_models
from weka_bridge.api.predict import predictions
from weka_bridge.errors import InputError, UsageError
from weka_bridge.models import archive
from weka_bridge.models.classes import CLASSES
from weka_bridge.render.predictions import render

NUMBERS = [0, 1, -1, 2, 3, 7, -2, 100, 10**6, -(10**6), 2**31 - 1]
ODD_VALUES = [*NUMBERS, 10**30, 0.5, 1e308, None, True, "", "x", [], {}, {"float": "nan"}]


def damage_bytes(content, rng):
    """Cut the file short, or overwrite, drop or add a few of its bytes."""
    at = rng.randrange(len(content))
    if rng.random() < 0.2:
        return content[:at]
    return content[:at] + rng.randbytes(rng.randrange(2, 6)) + content[at + rng.randrange(8) :]


def damage_json(content, rng):
    document, arrays = archive.unpack(content, "fixture")
    if rng.random() < 0.2:
        document["header"] = None  # as `save` leaves it
    for _ in range(rng.choice([1, 1, 1, 3])):
        places = list(_places(document))
        (parent, key), (other, other_key) = rng.choice(places), rng.choice(places)
        old, chance = parent[key], rng.random()
        if chance < 0.1:
            del parent[key]
        elif isinstance(old, str) and old in CLASSES:
            parent[key] = rng.choice(list(CLASSES))
        elif type(old) is int and chance < 0.7:
            parent[key] = rng.choice([old - 1, old + 1, *NUMBERS])
        else:
            new = other[other_key] if chance < 0.5 else rng.choice(ODD_VALUES)
            parent[key] = json.loads(json.dumps(new))
    return archive.pack(document, arrays, compress=False)


def damage_array(content, rng):
    """Change one array's values or its length, and keep the file well-formed."""
    document, buffer = archive.unpack(content, "fixture")
    arrays, start = [], 0
    for dtype, shape, order in document["arrays"]:
        flat = np.frombuffer(buffer, dtype, int(np.prod(shape)), start)
        arrays.append(flat.reshape(shape, order=order).copy())
        start += flat.nbytes
    k = rng.choice([k for k, a in enumerate(arrays) if a.size and a.ndim])
    array, chance = arrays[k], rng.random()
    if chance < 0.3:
        axis = rng.randrange(array.ndim)
        length = rng.choice([0, 1, array.shape[axis] - 1, array.shape[axis] + 1])
        arrays[k] = array.take(range(length), axis, mode="wrap")
    else:
        odd = [*NUMBERS, np.nan, np.inf] if array.dtype.kind == "f" else NUMBERS
        where = slice(None) if chance < 0.45 else rng.randrange(array.size)
        array.flat[where] = np.array(rng.choice(odd)).astype(array.dtype)
    document["arrays"] = [[a.dtype.str, a.shape, "C"] for a in arrays]
    return archive.pack(document, b"".join(a.tobytes() for a in arrays), compress=False)


DAMAGES = (damage_bytes, damage_json, damage_json, damage_array, damage_array)


def _places(value):
    for key in value if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from _places(value[key])


def outcome(path, data, explain):
    """Any other exception is a fault, and is left to end the run."""
    try:
        with warnings.catch_warnings(action="ignore"):
            render(predictions(path, data, explain=explain, keep=()), "csv")
    except (InputError, UsageError):
        return "refused"
    return "predicted"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=120)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--models", default="*", help="a pattern for the fixtures' names")
    args = parser.parse_args()
    logging.disable()
    resource.setrlimit(resource.RLIMIT_AS, (6 << 30, 6 << 30))
    faulthandler.enable()
    data = weka_bridge.read(RELEASED / "0.1.0" / "sample.arff")
    fresh = tempfile.TemporaryDirectory()
    write_models(Path(fresh.name))
    folders = [Path(fresh.name), *sorted(RELEASED.iterdir())]
    models = [model for folder in folders for model in sorted(folder.glob(f"{args.models}.wbm"))]
    explains = {model: hasattr(weka_bridge.load(model), "explain") for model in models}
    for model in models:
        outcome(model, data, explains[model])  # compiles the kernels, with no time limit
    case = Path(tempfile.mkdtemp()) / "case.wbm"
    print(f"Each case is written to {case}", flush=True)
    rng, counts, end = random.Random(args.seed), Counter(), time.monotonic() + args.seconds
    while time.monotonic() < end:
        model, damage = rng.choice(models), rng.choice(DAMAGES)
        case.write_bytes(damage(model.read_bytes(), rng))
        faulthandler.dump_traceback_later(30, exit=True)
        counts[damage.__name__, outcome(case, data, explains[model])] += 1
    faulthandler.cancel_dump_traceback_later()
    fresh.cleanup()
    case.unlink()
    case.parent.rmdir()
    for (name, result), count in sorted(counts.items()):
        print(f"{name:<13} {result:<10} {count:>7,}")


if __name__ == "__main__":
    main()
