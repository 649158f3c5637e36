"""Reading beside pandas.read_csv: large tables, many small files, and writing.

    python benchmarks/reading.py

Times are processor time, the best of three fresh processes. Memory is the rise in the peak.
"""

import multiprocessing
import resource
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from wavesift.io.csv_writer import write_csv
from wavesift.io.readers import CHUNK_VALUES, read


def write_table(path, n, p):
    line = ",%.7f" * (p + 1) + "\n"
    lines = [line % tuple(row) for row in np.random.default_rng(0).random((50, p + 1)).tolist()]
    with path.open("w") as file:
        file.write("id,oil," + ",".join(str(400 + 2 * k) for k in range(p)) + "\n")
        file.writelines(f"s{k}{lines[k % 50]}" for k in range(n))


def with_wavesift(path):
    return read(path).X[:, -1].sum()


def with_pandas(path):
    return pd.read_csv(path).iloc[:, -1].sum()


def with_pandas_in_blocks(path):
    """The plain way to stream a table, in blocks of as many values as `predict` holds."""
    with path.open() as file:
        rows = CHUNK_VALUES // file.readline().count(",")
    return sum(block.iloc[:, -1].sum() for block in pd.read_csv(path, chunksize=rows))


def with_loadtxt(path):
    with path.open() as file:
        return np.loadtxt(file, delimiter=",", usecols=range(1, file.readline().count(",") + 1))[
            :, -1
        ].sum()


def timed(job, path):
    before, start = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss, time.process_time()
    total = job(path)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return time.process_time() - start, (peak - before) / 1e3, total


def measure(job, path):
    with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
        return min(pool.apply(timed, (job, path)) for _ in range(3))


def compare(path, n, p):
    write_table(path, n, p)
    peer, _, expected = measure(with_pandas, path)
    print(f"{n:,} x {p:,} ({path.stat().st_size / 1e6:.0f} MB), pandas {peer:.2f} s")
    for job in with_wavesift, with_pandas_in_blocks, with_loadtxt:
        seconds, memory, total = measure(job, path)
        assert np.isclose(total, expected)
        held = memory / (8e-6 * n * p)
        print(f"  {job.__name__}: {seconds:.2f} s, {seconds / peer:.2f}x; {held:.1f}x the array")


def many_files(folder):
    folder.mkdir()
    rng = np.random.default_rng(0)
    for k in range(2000):
        rows = "".join(f"{1100 + 2 * n},{y:.6f}\n" for n, y in enumerate(rng.random(700).tolist()))
        (folder / f"{k}.csv").write_text(f"Operator,me\n\nWavelength (nm),Absorbance\n{rows}")
    print(f"2,000 files of 700 channels: {measure(with_wavesift, folder)[0]:.1f} s")


def writing(path):
    y = np.random.default_rng(0).random(1_000_000)
    table = pd.DataFrame({"id": [f"s{k}" for k in range(len(y))], "y": y, "low": y, "high": y})
    with path.open("w") as file:
        start = time.process_time()
        write_csv(table, file)
        middle = time.process_time()
        table.to_csv(file, index=False)
    ratio = (middle - start) / (time.process_time() - middle)
    plain = timed(lambda values: list(map(repr, values)), 3 * y.tolist())[0]
    print(f"spelling their numbers with repr alone: {plain:.2f} s")
    print(f"writing a million predictions: {middle - start:.2f} s, {ratio:.2f}x pandas")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch) / "table.csv"
        for n, p in (200_000, 100), (20_000, 1000), (2000, 10_000):
            compare(path, n, p)
        many_files(Path(scratch) / "scans")
        writing(path)
