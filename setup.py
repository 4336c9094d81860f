"""Compile the kernels in cext/ into the mbsp package and ship models/ as mbsp.models."""

import os
import sys
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, find_packages, setup

# Fused multiply-adds would round distances differently from TiMBL, and so break ties differently.
FLAGS = ["/O2"] if sys.platform == "win32" else ["-O3", "-g0", "-ffp-contract=off"]
# For fuzzing: see .ci/fuzz.
CHECKED = bool(os.environ.get("MBSP_CHECKED"))
SANITIZER = ["-fsanitize=address", "-O1", "-g"] * CHECKED
DIRECTIVES = {
    "language_level": 3,
    "boundscheck": CHECKED,
    "wraparound": False,
    "initializedcheck": False,
    "cdivision": True,
}

# Every kernel has a stub, so a source missing from an sdist fails the build.
kernels = [
    Extension(
        f"mbsp.{stub.stem}",
        [f"cext/{stub.stem}.pyx"],
        extra_compile_args=FLAGS + SANITIZER,
        extra_link_args=SANITIZER,
    )
    for stub in sorted(Path("mbsp").glob("_*.pyi"))
]
setup(
    ext_modules=cythonize(
        kernels,
        include_path=["cext"],
        build_dir=f"build/cython{'-checked' * CHECKED}",
        compiler_directives=DIRECTIVES,
    ),
    options={"build_ext": {"parallel": True}},
    packages=[*find_packages(include=["mbsp", "mbsp.*"]), "mbsp.models"],
    package_dir={"mbsp.models": "models"},
    package_data={"": ["*.mbsp", "*.md", "*.toml", "*.tsv", "*.html", "*.css", "*.js"]},
)
