from pathlib import Path

from setuptools import setup

ROOT = Path(__file__).parent
PACKAGES = [
    ".".join(module.parent.relative_to(ROOT).parts)
    for top in ("pipelines", "transforms")
    for module in (ROOT / top).rglob("__init__.py")
]

setup(
    name="beamcount",
    version="0.1.0",
    description="Exact, fast counts of words, n-grams, keywords and characters, on Apache Beam",
    long_description=(ROOT / "README.md").read_text(encoding="utf-8"),
    long_description_content_type="text/markdown",
    python_requires=">=3.11",
    # Under one name, because many Beam projects have a `pipelines` or `transforms` of their own.
    packages=[f"beamcount.{package}" for package in PACKAGES],
    package_dir={
        "beamcount.pipelines": "pipelines",
        "beamcount.transforms": "transforms",
    },
    package_data={"": ["py.typed", "*.css", "*.html", "*.js", "*.yaml"]},
    entry_points={"console_scripts": ["beamcount = beamcount.pipelines.cli.main:main"]},
    install_requires=[
        "apache-beam>=2.76,<3",
        "backports.zstd>=1.0; python_version < '3.14'",
        "bm25s>=0.3.18",
        "cramjam>=2.15",
        "fastavro>=1.12",
        "fastwarc>=2.1,<3",
        "icu4py>=1.2,<2",
        "indexed_bzip2>=2.1,<3",
        "isal>=1.8",
        "numba>=0.68,<0.69",  # kernels/compiler uses parts of it that are private.
        "numpy>=2.0",
        "polars>=2.2",
        "pyarrow>=21",
        "pypdfium2>=5,<6",
        "PyStemmer>=3.0",
        "python-calamine>=0.12",
        "resiliparse>=2.1,<3",
        "rich>=14",
        "tokenizers>=1.0,<2",
    ],
    extras_require={
        "gcp": ["apache-beam[gcp]"],
        "aws": ["apache-beam[aws]"],
        "hdfs": ["apache-beam[hadoop]"],
        "deploy-test": [
            "apache-beam[aws,gcp,hadoop]",
            "gcp-storage-emulator",
            "moto[server]",
            "pyyaml",
            "uv",
        ],
        "benchmark": ["chdb", "duckdb", "matplotlib", "nltk", "psutil", "py-spy"],
        "lint": ["mypy>=2.5,<2.6", "ruff>=0.17,<0.18"],
        "test": [
            "duckdb",
            "docstring-parser",
            "hypothesis",
            "jinja2",
            "jsonschema",
            "mpmath",
            "nltk",
            "pandas",
            "pytest",
            "pytest-xdist",
            "scikit-learn",
            "selenium>=4.30",
        ],
    },
)
