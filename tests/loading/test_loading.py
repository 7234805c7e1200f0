"""How our programs and libraries find OpenCL, and what they do without it."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import textwrap
import unittest
from pathlib import Path

REPOSITORY = Path(__file__).parents[2]
BUILT = Path(os.environ["BUILT"])
WORK = Path(tempfile.mkdtemp())
WITHOUT_LOADER = REPOSITORY / "scripts/without-loader"
FALLBACK = BUILT / "examples/fallback"
ADVICE = "ocl-icd-libopencl1"


def run(*command, status=0, **variables):
    environment = {**os.environ, **variables}
    done = subprocess.run(
        command, check=False, cwd=WORK, env=environment, capture_output=True, text=True
    )
    output = done.stdout + done.stderr
    assert done.returncode == status, f"{command} ended with {done.returncode}:\n{output}"
    return output


def python(code):
    imports = "import os, clspectra, numpy as np, scipy.fft\n"
    return sys.executable, "-W", "error::RuntimeWarning", "-c", imports + textwrap.dedent(code)


def setUpModule():
    unittest.addModuleCleanup(shutil.rmtree, WORK)
    run(REPOSITORY / "scripts/install-c", WORK, BUILT)
    shutil.copytree(REPOSITORY / "python/clspectra", WORK / "clspectra")
    shutil.copy(BUILT / "lib_native.so", WORK / "clspectra/_native.abi3.so")
    (WORK / "no-drivers").mkdir()


SCIPY_TAKES_OVER = """
    with scipy.fft.set_backend(clspectra.fft):
        assert scipy.fft.rfft([2, 3, -1, 4]).tolist() == [8, 3 + 1j, -6]
    for call in clspectra.devices, lambda: clspectra.fft.fft([1, 2]):
        try:
            call()
        except clspectra.NoDriverError as error:
            assert isinstance(error, RuntimeError)
            print(error)
"""

ON_PYOPENCLS_QUEUE = """
    import pyopencl as cl, pyopencl.array
    queue = cl.CommandQueue(cl.Context(cl.get_platforms()[0].get_devices()[:1]))
    os.environ.update(OCL_ICD_VENDORS="no-drivers", OCL_ICD_FILENAMES="")
    samples = cl.array.to_device(queue, np.float32([2, 3, -1, 4]))
    print(clspectra.fft.rfft(samples).get().real)
"""


class WithoutLoader(unittest.TestCase):
    def test_the_loader_is_really_absent(self):
        code = "import ctypes; ctypes.CDLL('libOpenCL.so.1')"
        self.assertIn("No such file", run(WITHOUT_LOADER, sys.executable, "-c", code, status=1))

    def test_rust_falls_back(self):
        self.assertRegex(run(WITHOUT_LOADER, FALLBACK), f"with RustFFT.*{ADVICE}")

    def test_the_command_gives_advice(self):
        self.assertIn(ADVICE, run(WITHOUT_LOADER, BUILT / "clspectra", "devices", status=1))

    def test_c_gets_a_status(self):
        compile = "cc", "-Iinclude", REPOSITORY / "capi/tests/no_loader.c", "-o", "program"
        shared = "-Llib", "-lclspectra", f"-Wl,-rpath,{WORK}/lib"
        static = "lib/libclspectra.a", "-Wl,--gc-sections", "-lpthread", "-ldl", "-lm"
        for library in shared, static:
            run(*compile, *library)
            self.assertIn(ADVICE, run(WITHOUT_LOADER, "./program"))

    def test_python_leaves_the_call_to_scipy(self):
        self.assertEqual(run(WITHOUT_LOADER, *python(SCIPY_TAKES_OVER)).count(ADVICE), 2)

    def test_python_borrows_pyopencls_loader_even_after_a_failure(self):
        output = run(WITHOUT_LOADER, *python(SCIPY_TAKES_OVER + ON_PYOPENCLS_QUEUE))
        self.assertIn("[ 8.  3. -6.]", output)


class WithLoader(unittest.TestCase):
    def test_rust_takes_the_device(self):
        self.assertIn("transformed on", run(FALLBACK))

    def test_python_leaves_the_call_to_scipy_if_there_is_no_driver(self):
        output = run(*python(SCIPY_TAKES_OVER), OCL_ICD_VENDORS="no-drivers", OCL_ICD_FILENAMES="")
        self.assertEqual(output.count("no OpenCL driver"), 2)

    def test_python_takes_a_queue_of_a_driver_that_only_pyopencl_knows(self):
        self.assertIn("[ 8.  3. -6.]", run(*python(ON_PYOPENCLS_QUEUE)))

    def test_the_loader_is_not_forced_on_other_plug_ins(self):
        code = """
            import ctypes
            clspectra.devices()
            print(hasattr(ctypes.CDLL(None), "clGetPlatformIDs"))
        """
        self.assertIn("False", run(*python(code)))

    def test_a_preloaded_tracer_sees_the_calls(self):
        run("cc", "-shared", "-fPIC", Path(__file__).with_name("tracer.c"), "-o", "tracer.so")
        self.assertIn("traced a launch", run(FALLBACK, LD_PRELOAD="./tracer.so"))

    def test_a_loader_that_lacks_a_function_is_refused(self):
        (WORK / "old").mkdir()
        run("cc", "-shared", "-xc", os.devnull, "-o", "old/libOpenCL.so.1")
        self.assertRegex(run(FALLBACK, LD_LIBRARY_PATH="old"), "with RustFFT.*lacks clGetPlatform")

    def test_no_library_defines_a_function_of_opencl(self):
        for library in BUILT / "libclspectra_capi.a", *BUILT.glob("*.so"):
            with self.subTest(library.name):
                names = run("readelf", "--wide", "--symbols", library)
                defined = re.findall(r"(?:GLOBAL|WEAK) +\w+ +\d+ (\w+)", names)
                self.assertTrue(defined)
                self.assertEqual([name for name in defined if re.match("cl[A-Z]", name)], [])
