"""Makes an environment with aitboard and the lowest version of each dependency that pyproject.toml allows."""

import subprocess
import sys
import tomllib
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parent.parent


def main(environment: Path) -> None:
    project = tomllib.loads((CHECKOUT / "pyproject.toml").read_text("utf-8"))["project"]
    lowest = [each.partition(",")[0].replace(">=", "==") for each in project["dependencies"]]
    assert all("==" in each for each in lowest), "each dependency must start with its lowest version"
    for_tests = [each for each in project["optional-dependencies"]["dev"] if each.startswith(("pytest", "hypothesis"))]
    subprocess.run([sys.executable, "-m", "venv", environment], check=True)
    pip = [environment / "bin/pip", "install", "--quiet", "--disable-pip-version-check"]
    subprocess.run([*pip, *lowest, *for_tests, "--editable", CHECKOUT], check=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
