"""The arithmetic behind the verdicts, and the recovery from a peer's crash.

Run with `python3 -m unittest discover -s benches/peers -t benches`.
"""

import os
import tempfile
import unittest
from dataclasses import replace
from pathlib import Path

from ..isolation import Job
from ..results import (
    CLFFT,
    CUDA,
    CUFFT,
    OURS,
    PORTABLE,
    RUST,
    RUSTFFT,
    STAND_IN,
    TORCH,
    VKFFT,
    WITH_TABLE,
    WITHOUT_TABLE,
    Record,
    Results,
)
from ..targets import targets


def timed(section, name, library, seconds, **fields):
    return Record(section, name, library, **fields).timed({"median": seconds})


def target(records, words):
    results = Results(Path(), {}, records)
    return next(found for found in targets(results) if words in found.figure)


SUITE = [
    timed("copy", "copy", OURS, 3.0, bytes=200),
    timed("copy", "copy", CUDA, 2.0, bytes=200),
    timed("suite", "c32:8", OURS, 1.0, bytes=100),
    timed("suite", "c32:8", CUFFT, 8.0),
    timed("suite", "c32:8", VKFFT, 3.0, variant=WITHOUT_TABLE),
    timed("suite", "c32:8", VKFFT, 2.0, variant=WITH_TABLE),
    timed("suite", "c32:9", OURS, 2.0, bytes=100),
    timed("suite", "c32:9", CUFFT, 1.0),
    timed("suite", "c32:9", VKFFT, 4.0, variant=WITHOUT_TABLE),
    timed("suite", "c32:9", VKFFT, 0.1, variant=WITH_TABLE).failed("a wrong result"),
]


class Verdicts(unittest.TestCase):
    def test_means_take_each_peers_fastest_right_run(self):
        for peer in (CUFFT, VKFFT):
            mean = target(SUITE, f"speed over {peer}")
            self.assertAlmostEqual(mean.value, 2.0)
            self.assertEqual(mean.verdict(), "met")

    def test_the_worst_row_is_set_against_the_faster_peer(self):
        worst = target(SUITE, "worst row (c32:9)")
        self.assertEqual((worst.value, worst.verdict()), (0.5, "MISSED"))

    def test_a_peer_that_is_wrong_leaves_the_other_but_an_absent_one_leaves_a_gap(self):
        records = [replace(record, section="programs") for record in SUITE[2:]]
        records[-2] = records[-2].failed("a wrong result")
        mean = target(records, "programs: speed over the faster peer's, geometric")
        self.assertEqual((round(mean.value, 9), mean.verdict()), (1.0, "MISSED"))
        self.assertIn("INCOMPLETE: 1", target(records[:-2], "the faster peer's").verdict())

    def test_portable_plans_have_their_own_target_and_bound_the_default_ones(self):
        records = [*SUITE, *(timed("suite", name, PORTABLE, 2.0) for name in ("c32:8", "c32:9"))]
        mean = target(records, "suite, portable: speed over cuFFT")
        self.assertEqual((round(mean.value**2, 9), mean.limit), (2.0, 1.29))
        worst = target(records, "portable plan's, worst row (c32:9)")
        self.assertEqual((worst.value, worst.verdict()), (1.0, "met"))

    def test_the_stand_in_is_set_against_clfft_on_the_rows_that_clfft_takes(self):
        records = [*SUITE, *(timed("suite", name, STAND_IN, 2.0) for name in ("c32:8", "c32:9"))]
        records += [timed("suite", "c32:8", CLFFT, 10.0)]
        records += [Record("suite", "c32:9", CLFFT).failed("a prime factor", "skipped")]
        mean = target(records, "stand-in: speed over clFFT's, geometric")
        self.assertEqual((round(mean.value, 9), mean.verdict()), (5.0, "met"))
        self.assertEqual(target(records, "stand-in: speed over clspectra's").verdict(), "MISSED")

    def test_copies_use_the_fastest_copy_and_the_rows_size(self):
        self.assertEqual(target(SUITE, "c32:8: copies").value, 1.0)

    def test_a_failed_row_of_ours_leaves_a_mean_incomplete(self):
        records = [*SUITE, Record("suite", "c32:10", OURS).failed("no plan")]
        self.assertTrue(target(records, "speed over").verdict().startswith("INCOMPLETE"))

    def test_python_is_set_against_rust_and_an_absent_peer_is_not_beaten(self):
        rows = [(OURS, 1.04), (RUST, 1.0)]
        records = [timed("python", "pyopencl:plan", *row) for row in rows]
        self.assertEqual(target(records, "over Rust's").verdict(), "MISSED")
        self.assertEqual(target(records, "CuPy").verdict(), "not measured")

    def test_a_lattice_is_set_against_the_peers_box_with_and_without_transfers(self):
        name = "c64:hexagon:2048"
        records = [
            timed("lattice", name, OURS, 3.0),
            timed("lattice", f"{name}:pinned", OURS, 30.0),
            timed("lattice", name, CUFFT, 2.0),
            timed("lattice", name, RUSTFFT, 300.0),
            Record("lattice", "c64:hexagon:8192", OURS).failed("a wrong result"),
        ]
        found = [target(records, it) for it in ("2048: time", "2048: speed", "pinned", "8192")]
        self.assertEqual([it.value for it in found], [1.5, 100, 10, 0])
        self.assertEqual([it.verdict() for it in found], ["MISSED", "met", "MISSED", "MISSED"])

    def test_signals_are_set_against_pytorch_and_against_our_plainer_rows(self):
        times = {"stft:r32": 1.0, "power:r32": 2.0, "mel:r32": 3.1, "fft:c32": 4.0, "bank:c32": 6.2}
        records = [timed("signals", f"{kind}:1024", OURS, time) for kind, time in times.items()]
        self.assertEqual(target(records, "stft").verdict(), "not measured")
        records.append(timed("signals", "stft:r32:1024", TORCH, 3.4))
        found = [target(records, it) for it in ("stft", "mel", "bank")]
        self.assertEqual([it.value for it in found], [3.4, 1.55, 1.55])
        self.assertEqual([it.verdict() for it in found], ["MISSED", "MISSED", "met"])


class Crashes(unittest.TestCase):
    def statuses(self, module):
        def work(_module, rows):
            for row in rows:
                if row.name == "crash":
                    os._exit(3)
                yield row.timed({"median": 1.0})

        with tempfile.TemporaryDirectory() as folder:
            results = Results(Path(folder, "results.json"), {"format_version": 1})
            rows = [Record("rows", name, CUFFT) for name in ("before", "crash", "after")]
            Job(module, rows, work).run(results)
            return [record.status for record in Results.load(results.path).records]

    def test_a_crash_costs_one_row(self):
        self.assertEqual(self.statuses("results"), ["ok", "failed", "ok"])

    def test_a_peer_that_cannot_be_imported_is_missing(self):
        self.assertEqual(self.statuses("absent"), ["missing"] * 3)
