"""Real Hadoop, on its local job runner. Needs a JDK and Maven."""

import subprocess
from pathlib import Path

_HERE = Path(__file__).parent


def hadoop_command(folder: Path) -> list[str]:
    """Builds the jobs in `folder`, once. Add: JOB INPUT OUTPUT [WORDLIST]."""
    class_path = f"{folder}:{folder}/*"
    if not (folder / "HadoopJobs.class").exists():
        fetch = ["dependency:copy-dependencies", f"-DoutputDirectory={folder}"]
        subprocess.run(["mvn", "-q", "-B", "-f", _HERE / "pom.xml", *fetch], check=True)
        source = _HERE / "HadoopJobs.java"
        subprocess.run(["javac", "-nowarn", "-cp", class_path, "-d", folder, source], check=True)
    return ["java", "-cp", class_path, "HadoopJobs"]
