"""Real Hadoop, on its local job runner. Needs a JDK and Maven."""

import subprocess
from pathlib import Path

_HERE = Path(__file__).parent


def hadoop_command(folder: Path, program: str = "HadoopJobs") -> list[str]:
    """Builds a program of this package in `folder`, once. Its source gives its arguments."""
    class_path = f"{folder}:{folder}/*"
    if not (folder / f"{program}.class").exists():
        fetch = ["dependency:copy-dependencies", f"-DoutputDirectory={folder}"]
        subprocess.run(["mvn", "-q", "-B", "-f", _HERE / "pom.xml", *fetch], check=True)
        source = _HERE / f"{program}.java"
        subprocess.run(["javac", "-nowarn", "-cp", class_path, "-d", folder, source], check=True)
    return ["java", "-cp", class_path, program]
