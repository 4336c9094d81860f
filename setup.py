"""Compile the kernels in cext/ into mbsp.kernels, and ship models/ as mbsp.models."""

import os
import shutil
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

# Cython finds what a kernel cimports by its module path, so the sources are copied to that path.
BUILD = Path(f"build/cython{'-checked' * CHECKED}")
shutil.copytree("cext", BUILD / "mbsp" / "kernels", dirs_exist_ok=True)

# Every kernel has a stub, so a source missing from an sdist fails the build.
kernels = [
    Extension(
        ".".join(stub.with_suffix("").parts),
        [(BUILD / stub.with_suffix(".pyx")).as_posix()],
        extra_compile_args=FLAGS + SANITIZER,
        extra_link_args=SANITIZER,
    )
    for stub in sorted(Path("mbsp/kernels").glob("*/*.pyi"))
]
setup(
    ext_modules=cythonize(kernels, include_path=[str(BUILD)], compiler_directives=DIRECTIVES),
    options={"build_ext": {"parallel": True}},
    packages=[*find_packages(include=["mbsp", "mbsp.*"]), "mbsp.models"],
    package_dir={"mbsp.models": "models"},
    package_data={"": ["*.mbsp", "*.md", "*.toml", "*.tsv", "*.html", "*.css", "*.js", "english/*.toml"]},
)
