import shutil
import zipfile

from tests.helpers import ROOT, run_python


def test_the_wheel_holds_every_module_and_the_weights(tmp_path):
    source = tmp_path / "source"
    leftovers = shutil.ignore_patterns(".*", "__pycache__", "*.egg-info", "build", "dist", "runs")
    shutil.copytree(ROOT, source, ignore=leftovers)
    run_python("-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path, source)
    (wheel,) = tmp_path.glob("*.whl")
    packed = {name for name in zipfile.ZipFile(wheel).namelist() if ".dist-info/" not in name}
    patterns = ("*.py", "label_embeddings/*.py", "zero_ner/*.py", "zero_ner/weights/*")
    files = (file for pattern in patterns for file in source.glob(pattern))
    assert packed == {file.relative_to(source).as_posix() for file in files}
