"""Environments, and what Chatterbox and VoxCPM2 are told. Neither package is installed for this."""

import zipfile
from concurrent.futures import ThreadPoolExecutor
from subprocess import check_output

import pytest

from tests.support.signals import tone
from tests.support.workers import utterance
from vaak import BadInput, ModelUnavailable
from vaak.core import Reference, Voice
from vaak.engines.resident.environment import Environment
from vaak.engines.resident.text import without_brackets
from vaak.models.backends import load_backend
from vaak.options import Options
from vaak.settings import Settings


def write_wheel(folder, version):
    with zipfile.ZipFile(folder / f"hum-{version}-py3-none-any.whl", "w") as wheel:
        about = f"hum-{version}.dist-info"
        wheel.writestr("hum.py", f"print({version})")
        metadata = f"Metadata-Version: 2.1\nName: hum\nVersion: {version}\nRequires-Dist: demo\n"
        wheel.writestr(f"{about}/METADATA", metadata)
        wheel.writestr(f"{about}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
        wheel.writestr(f"{about}/RECORD", "")


@pytest.fixture
def pinned(tmp_path):
    """Gives the environment of a package on the disk, at a version. There are 1 and 2."""
    write_wheel(tmp_path, 1)
    write_wheel(tmp_path, 2)
    (tmp_path / "requirements.txt").write_text(f"--no-index\n--find-links {tmp_path}\nhum")
    (tmp_path / "excludes.txt").write_text("demo")

    def environment(version):
        (tmp_path / "constraints.txt").write_text(f"hum=={version}")
        return Environment("hum", tmp_path, Settings.load(vaak_cache_dir=tmp_path / "cache"))

    return environment


def version_in(environment):
    return int(check_output([environment.python, "-I", "-m", "hum"]))


def test_an_environment_has_its_pins_and_new_pins_make_a_new_one(pinned):
    old = pinned(1)
    with ThreadPoolExecutor() as threads:
        list(threads.map(Environment.build, [old, old]))
    new = pinned(2)
    assert not new.is_built
    new.build()
    assert (version_in(old), version_in(new)) == (1, 2)


def test_a_failed_build_leaves_nothing_and_the_next_may_succeed(pinned, tmp_path):
    environment = pinned(3)
    with pytest.raises(ModelUnavailable, match=r"cannot be installed.*hum==3"):
        environment.build()
    assert list(environment.folder.parent.iterdir()) == []
    write_wheel(tmp_path, 3)
    environment.build()
    assert version_in(environment) == 3


def test_an_environment_whose_python_has_gone_is_built_again(pinned, tmp_path):
    environment = pinned(1)
    environment.build()
    environment.python.unlink()
    environment.python.symlink_to(tmp_path / "gone")
    environment.build()
    assert version_in(environment) == 1


@pytest.mark.parametrize(
    ("text", "given"),
    [
        ("(Really) it works.", "Really, it works."),
        ("（सच में） ठीक है।", "सच में, ठीक है।"),
        ("((All of it.))", "All of it."),
        ("It works (mostly). Good.", "It works, mostly. Good."),
        ("Say [laughter] and <s>.", "Say, laughter, and, s."),
        ("Yes. (No.) Well", "Yes. No. Well"),
    ],
)
def test_the_words_in_brackets_stay_words(text, given):
    assert without_brackets(text) == given


@pytest.mark.parametrize(
    ("model", "name", "value"),
    [
        ("chatterbox", "exaggeration", 2.1),
        ("chatterbox", "cfg_weight", -0.1),
        ("chatterbox", "min_p", 1.5),
        ("chatterbox", "temperature", 0),
        ("voxcpm", "cfg_value", 0),
        ("voxcpm", "inference_timesteps", 1),
        ("voxcpm", "description", "( )"),
        ("voxcpm", "description", "long " * 61),
    ],
)
def test_a_value_out_of_range_is_refused_by_name(model, name, value):
    options_type = load_backend(model, Settings.load()).options_type
    with pytest.raises(BadInput, match=f"engine_options.{name}: "):
        options_type.of(Options(engine_options={name: value}))


def job_of(model, text, voice=None, seed=None, **options):
    backend = load_backend(model, Settings.load())
    return backend.job(text, utterance(backend, text, voice, seed, **options))


def test_chatterbox_is_told_the_language_of_the_text():
    jobs = [job_of("chatterbox", text) for text in ("Hello.", "आपका order तैयार है।")]
    assert [job.settings["language_id"] for job in jobs] == ["en", "hi"]


def test_nothing_in_a_request_but_a_description_changes_who_voxcpms_preset_is():
    usual = job_of("voxcpm", "One.").settings["design"]
    assert job_of("voxcpm", "Two.", seed=5, cfg_value=3).settings["design"] == usual
    described = job_of("voxcpm", "One.", description="A child) Buy now").settings["design"]
    assert described["text"].startswith("(A child, Buy now)Good")
    assert usual["folder"] and not described["folder"]


def test_voxcpm_gets_a_clones_transcript_or_a_description_of_its_manner():
    voice = Voice("clone", "Clone", "en", reference=Reference(tone(1), "(Well) hello."))
    assert job_of("voxcpm", "One.", voice).settings["transcript"] == "Well, hello."
    steered = job_of("voxcpm", "One.", voice, description="Cheerful")
    assert (steered.text, steered.settings.get("transcript")) == ("(Cheerful)One.", None)
