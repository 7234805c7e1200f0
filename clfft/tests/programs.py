"""Runs programs that were built for clFFT on the original and on ours. scripts/test-clfft starts it."""

import os
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import numpy as np

PREFIX = Path(os.environ["STAND_IN"])
ORIGINAL = next(Path("/usr/lib").glob("*/libclFFT.so.2"))
OURS = PREFIX / "lib/libclFFT.so.2"
INSTALL = Path(__file__).parents[2] / "scripts/install-clfft"

DECONVOLVE = """
import sys
import numpy as np
from clij2fft.richardson_lucy import richardson_lucy
np.save(sys.argv[2], richardson_lucy(*np.load(sys.argv[1]), 5))
"""


class Case(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def run_on(self, library, command, *further_folders):
        """Gives what the program prints, once the linker's log shows that it ran on `library`."""
        logs = Path(tempfile.mkdtemp(dir=self.folder))
        (logs / library.name).symlink_to(library)
        settings = {
            "LD_LIBRARY_PATH": os.pathsep.join(map(str, [logs, *further_folders])),
            "LD_DEBUG": "libs",
            "LD_DEBUG_OUTPUT": logs / "log",
            "UFO_DEVICE_TYPE": "cpu",
        }
        done = subprocess.run(
            command,
            cwd=self.folder,
            env=os.environ | settings,
            capture_output=True,
            text=True,
            check=False,
        )
        self.assertEqual(done.returncode, 0, f"on {library}:\n{done.stdout}{done.stderr}")
        log = "".join(path.read_text() for path in logs.glob("log.*"))
        self.assertEqual(set(re.findall(r"calling init: (.*)/libclFFT", log)), {str(logs)})
        return done.stdout

    def assert_close(self, found, expected):
        self.assertLess(np.linalg.norm(found - expected) / np.linalg.norm(expected), 1e-6)

    def assert_same_tests_pass(self, *arguments):
        command = [
            sys.executable,
            "-m",
            "pytest",
            "-rA",
            "-p",
            "no:cacheprovider",
            "--pyargs",
            *arguments,
        ]
        printed = [self.run_on(library, command) for library in (ORIGINAL, OURS)]
        theirs, ours = (re.findall(r"^PASSED .*", text, re.MULTILINE) for text in printed)
        self.assertTrue(theirs)
        self.assertEqual(ours, theirs)
        print("", *(text.splitlines()[-1] for text in printed), sep="\n")

    def assert_client_passes(self, options):
        for library in (ORIGINAL, OURS):
            printed = self.run_on(library, ["clFFT-client", "-c", *options.split()])
            self.assertEqual(re.findall("PASS|FAIL", printed), ["PASS"], f"{options} on {library}")


class Quick(Case):
    def test_the_library_exports_the_originals_functions_and_none_of_opencls(self):
        def exports(library):
            listing = subprocess.check_output(["nm", "-Dj", "--defined-only", library], text=True)
            return set(listing.split())

        theirs = {name for name in exports(ORIGINAL) if name.startswith("clfft")}
        self.assertEqual(exports(OURS), theirs | {"clfftInitSetupData"})
        declared = re.findall(
            r"^clfftStatus (\w+)", (PREFIX / "include/clFFT.h").read_text(), re.MULTILINE
        )
        self.assertEqual(set(declared), exports(OURS))

    def test_installing_overwrites_only_its_own_files_unless_it_is_told_to(self):
        def install(*arguments):
            settings = {"PATH": f"{self.folder}:{os.environ['PATH']}"}
            return subprocess.run(
                [INSTALL, *arguments], env=settings, capture_output=True, text=True, check=False
            )

        (self.folder / "libclspectra_clfft.so").symlink_to(OURS)
        (self.folder / "lib").mkdir()
        theirs, link = self.folder / "lib/libclFFT.so.2.12.2", self.folder / "lib/libclFFT.so.2"
        theirs.write_text("another library")
        link.symlink_to(theirs)
        self.assertIn("another clFFT's", install(self.folder, self.folder).stderr)
        self.assertEqual(link.resolve(), theirs)
        ldconfig, system = self.folder / "ldconfig", self.folder / "system"
        ldconfig.write_text(f"#!/bin/sh\necho '{system}/lib: (from <builtin>:0)'\n")
        ldconfig.chmod(0o755)
        self.assertIn("the system looks", install(system, self.folder).stderr)
        self.assertFalse(system.exists())
        self.assertEqual(install("--replace", self.folder, self.folder).returncode, 0)
        self.assertEqual(install(self.folder, self.folder).returncode, 0)
        self.assertEqual(link.read_bytes(), OURS.read_bytes())
        self.assertEqual(theirs.read_text(), "another library")

    def test_the_client(self):
        self.assert_client_passes("-x 32 -y 16 --inLayout 2 --outLayout 2")

    def test_ufo(self):
        image = np.random.default_rng(1).standard_normal((16, 32), np.float32)
        image.tofile(self.folder / "image.raw")
        read = "read path=image.raw raw-width=32 raw-height=16 raw-bitdepth=32"
        for steps, expected in [
            ("fft dimensions=2", np.fft.fft2(image).ravel().view(float)),
            # It scales once more after clFFT has.
            ("fft dimensions=1 ! ifft dimensions=1", image.ravel() / 32),
        ]:
            for library in (ORIGINAL, OURS):
                self.run_on(
                    library, f"ufo-launch {read} ! {steps} ! write filename=out.raw".split()
                )
                self.assert_close(np.fromfile(self.folder / "out.raw", np.float32), expected)
                (self.folder / "out.raw").unlink()


class Slow(Case):
    def test_the_client(self):
        self.assert_client_passes("-x 8192 -b 3 --double")
        self.assert_client_passes("-x 16 -y 8 -z 4 -o --inLayout 5 --outLayout 3")

    def test_gpyfft(self):
        self.assert_same_tests_pass("gpyfft.test")

    def test_silx(self):
        self.assert_same_tests_pass("silx.math.fft.test.test_fft", "-k", "test_opencl")

    def test_clij2_fft(self):
        environment = Path(os.environ["CLIJ2_FFT"])
        image, blur = np.random.default_rng(1).uniform(1, 2, (2, 8, 12, 20))
        blur = blur**8 / np.sum(blur**8)
        np.save(self.folder / "given.npy", [image, blur])
        spectrum, estimate = np.fft.fftn(np.fft.ifftshift(blur)), image
        for _ in range(5):
            ratio = image / np.fft.ifftn(np.fft.fftn(estimate) * spectrum).real
            estimate = estimate * np.fft.ifftn(np.fft.fftn(ratio) * spectrum.conj()).real
        for number, library in enumerate((ORIGINAL, OURS)):
            command = [environment / "bin/python", "-c", DECONVOLVE, "given.npy", f"{number}.npy"]
            self.run_on(library, command, environment / "lib")
            self.assert_close(np.load(self.folder / f"{number}.npy"), estimate)


if __name__ == "__main__":
    unittest.main()
