"""Builds the C kernels and the Cython modules; everything else is in pyproject.toml."""

import os
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

# No -march=native, because wheels must run anywhere; no -ffast-math, because it hides NaN.
FLAGS = ["/O2"] if os.name == "nt" else ["-O3", "-g0", "-fno-math-errno", "-fno-wrapv"]
HEADERS = [path.as_posix() for path in sorted(Path("csrc").rglob("*.h"))]
KERNELS = [path.as_posix() for path in sorted(Path("csrc/targets").glob("*.c"))]
# Cython's memoryview code, compiled once instead of once in each module.
RUNTIME = Extension("fastvec._cython", ["build/cython/_cython.c"], extra_compile_args=FLAGS)


def extension(source: Path) -> Extension:
    """The module that a .pyx file becomes. One of them holds the C kernels."""
    name = ".".join(source.with_suffix("").parts)
    holds_kernels = name == "fastvec._native.simd"
    return Extension(
        name,
        [source.as_posix(), *(KERNELS if holds_kernels else [])],
        include_dirs=["csrc"],
        depends=HEADERS if holds_kernels else ["csrc/kernels.h", "csrc/compiler.h"],
        extra_compile_args=FLAGS,
    )


setup(
    ext_modules=cythonize(
        [*map(extension, sorted(Path("fastvec").rglob("*.pyx"))), RUNTIME],
        shared_utility_qualified_name=RUNTIME.name,
        build_dir="build/cython",
        compiler_directives={
            "language_level": 3,
            "boundscheck": False,
            "wraparound": False,
            "initializedcheck": False,
            "cdivision": True,
            "auto_pickle": False,
        },
    ),
    options={"build_ext": {"parallel": os.cpu_count()}},
)
