"""A model whose licence restricts its use speaks only when asked for, and is listed as such."""

import pytest

from tests.support.fakes import ToneEngine
from tests.support.planning import planned
from tests.support.servers import serving
from vaak.errors import BadInput
from vaak.models.backends import BACKENDS, load_card
from vaak.models.licences import licence_warning
from vaak.models.registry import Registry
from vaak.options import Options
from vaak.settings import Settings
from vaak.synthesis.front_end import FrontEnd
from vaak.synthesis.planner import Planner
from vaak.synthesis.source import WholeText
from vaak.tools.doctor.checks import examine

TAMIL = "வணக்கம் நண்பர்களே"


def registry_of(models):
    return Registry.from_settings(Settings.load(vaak_model=models), BACKENDS)


@pytest.mark.parametrize(
    ("models", "text", "options", "speaks"),
    [
        ("veena,indic-speak", TAMIL, {}, "veena"),
        ("veena,indic-speak", "Hello", {"voice": "alloy", "language": "ta"}, "veena"),
        ("svara,indic-speak", "Hello", {"language": "or"}, "svara"),
        ("indic-speak,svara", "Hello", {"language": "or"}, "indic-speak"),
        ("veena,mms", TAMIL, {}, "veena"),
        ("orpheus,indic-speak", "Hello", {"language": "en-IN"}, "orpheus"),
        ("veena,indic-speak,kokoro", TAMIL, {}, "kokoro"),
        ("indic-speak,svara", TAMIL, {}, "svara"),
        ("indic-speak,svara", "Hello", {"language": "en-IN"}, "svara"),
        ("indic-speak,svara", TAMIL, {"voice": "ta_male"}, "svara"),
        ("indic-speak", TAMIL, {}, "indic-speak"),
        ("indic-speak,veena", TAMIL, {}, "indic-speak"),
        ("svara,indic-speak", TAMIL, {"model": "indic-speak"}, "indic-speak"),
        ("svara,indic-speak", TAMIL, {"voice": "Anitha"}, "indic-speak"),
        ("veena,indic-speak", TAMIL, {"voice": "ta_male"}, "indic-speak"),
    ],
)
async def test_it_speaks_only_for_those_who_ask_for_it(models, text, options, speaks):
    router = FrontEnd(Settings.load(vaak_model=models)).router
    voice, _ = await router.route(Options(**options), text)
    assert voice.model == speaks


@pytest.mark.parametrize(
    ("models", "named", "codes"),
    [
        ("svara,indic-speak", None, ["restricted_model"]),
        ("svara,indic-speak", "indic-speak", []),
        ("indic-speak,svara", None, []),
    ],
)
async def test_a_voice_that_only_it_has_gives_a_warning_unless_it_was_asked_for(
    models, named, codes
):
    front_end = FrontEnd(Settings.load(vaak_model=models))
    request = front_end.request(WholeText("ନମସ୍କାର"), Options(voice="or_female", model=named))
    await Planner(request).all_segments()
    assert [each.code for each in request.report.warnings] == codes


def test_an_unknown_voice_names_the_models_in_a_list():
    with pytest.raises(BadInput, match=r"svara, veena and mms have no voice 'x'\. They have"):
        planned("Hi", model="svara,veena,mms", voice="x")


def test_the_doctor_gives_the_restriction_with_the_licence():
    findings = examine(registry_of("indic-speak"), Settings.load())
    licence = next(each for each in findings if each.subject == "Licence")
    assert licence.status == "note" and "written approval" in licence.remedy


def test_it_never_stands_in():
    registry = registry_of("svara,indic-speak,veena")
    stand_ins = registry.stand_ins(registry.default.catalog.preset("hi_female"))
    assert [voice.model for voice in stand_ins] == ["veena"]


def test_the_operator_is_told_what_is_restricted():
    warning = licence_warning(registry_of("svara,indic-speak"))
    assert "written approval" in warning
    assert "not cleared" not in warning
    assert licence_warning(registry_of("veena")) is None


def test_a_card_like_it_keeps_the_restriction(tmp_path):
    card = tmp_path / "my.toml"
    card.write_text('like = "indic-speak"\nrepository = "me/tuned"\nlayout = "indic-speak"')
    assert all("Robocalls" in voice.restriction for voice in load_card(str(card)).presets())


def test_the_routes_list_the_restriction():
    with serving(ToneEngine(), vaak_model="veena,indic-speak,mms") as server:
        for route in ("/v1/voices", "/v1/audio/voices"):
            listed = {
                v["model_id"]: v["restriction"] for v in server.http.get(route).json()["voices"]
            }
            assert listed["veena"] is None
            assert "Robocalls" in listed["indic-speak"]
            assert listed["mms"] == "Not cleared for commercial use."
