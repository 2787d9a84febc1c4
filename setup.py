"""Build description for pip and colcon alike. The name, version and licence come from package.xml."""

from pathlib import Path
from xml.etree import ElementTree

from setuptools import find_packages, setup

MANIFEST = ElementTree.parse("package.xml").getroot()
NAME = MANIFEST.findtext("name")


def shared(*folders):
    """Each file under `folders`, placed at the same relative path in share/."""
    files = sorted(path for folder in folders for path in Path(folder).rglob("*.*") if path.is_file())
    return [
        (f"share/{NAME}/{path.parent.as_posix()}", [str(path)]) for path in files if path.suffix != ".pyc"
    ]


setup(
    name=NAME,
    version=MANIFEST.findtext("version"),
    description=MANIFEST.findtext("description"),
    license=MANIFEST.findtext("license"),
    packages=find_packages(include=[NAME, f"{NAME}.*"]),
    package_data={"": ["py.typed", "**/*.css", "**/*.glsl", "**/*.j2", "**/*.js", "**/*.xml"]},
    data_files=[
        ("share/ament_index/resource_index/packages", [f"resource/{NAME}"]),
        (f"share/{NAME}", ["package.xml"]),
        *shared("config", "launch", "worlds"),
    ],
    entry_points={"console_scripts": ["industrynav = industrynav_ros.cli.main:main"]},
    zip_safe=False,
    python_requires=">=3.10",
    install_requires=[
        "click>=8.1",
        "filelock>=3.12",
        "gymnasium>=1.0",
        "jinja2>=3.1",
        "mcap>=1.1",
        "moderngl>=5.10",
        "numpy>=1.26",
        "openai>=1.55",
        "opencv-python-headless>=4.5",
        "pillow>=10.1",
        "pydantic>=2.7,<3",
        "pyyaml>=6",
        "rich>=13",
        "rosbags>=0.10",
        "scipy>=1.11",
        "shapely>=2.0",
        "transforms3d>=0.4.2",
    ],
    extras_require={
        "ros": ["ros-rclpy[fastrtps]==9.1.2"],
        "local": ["torch>=2.4", "transformers>=5"],
        "dask": ["distributed>=2024.1"],
        "dev": [
            "hypothesis",
            "import-linter",
            "mypy",
            "psutil",
            "pytest",
            "ruff",
            "types-psutil",
            "types-pyyaml",
        ],
    },
)
