"""Whatever the dashboard, the alert rules and the autoscaler name is on a running server."""

import re
from collections import defaultdict

import pytest
from prometheus_client.parser import text_string_to_metric_families

from tests.support.fakes import ScriptedTokens, frames_for, spoken
from tests.support.monitoring import CHART, DASHBOARD, alert_rules, panel_targets
from tests.support.servers import serving
from vaak.errors import GenerationFailed

SELECTOR = re.compile(r"(\w+)\{([^}]*)\}")
MATCHER = re.compile(r'(\w+)(=|!=|=~|!~)"([^"]*)"')
GROUPING = re.compile(r"\bby \(([^)]*)\)")
FROM_PROMETHEUS = {"job", "instance"}


@pytest.fixture(scope="module")
def series(tmp_path_factory):
    """By metric and label, the values after a retry, a failure and a refusal."""
    takes = iter([[], frames_for(0, 3)])

    def script(*_):
        frames = next(takes, None)
        return [GenerationFailed("It broke.")] if frames is None else spoken(frames)

    voices = tmp_path_factory.mktemp("voices")
    with serving(ScriptedTokens(script), vaak_api_key="secret", vaak_voice_dir=voices) as server:
        server.http.headers["authorization"] = "Bearer secret"
        assert server.speak().status_code == 200
        assert server.speak().status_code >= 500
        server.server.service.is_draining = True
        assert server.speak().status_code == 503
        server.server.service.is_draining = False
        for route in ("/health", "/livez", "/readyz", "/metrics"):
            server.http.get(route)
        shown = server.http.get("/metrics").text
    found = {"up": {}}
    for family in text_string_to_metric_families(shown):
        for sample in family.samples:
            values = found.setdefault(sample.name, defaultdict(set))
            for label, value in sample.labels.items():
                values[label].add(value)
    return found


def unknown_in(query, caption, series):
    """The metrics, labels and values that the server lacks. Every metric must have its braces."""
    unknown, labels = [], set(FROM_PROMETHEUS)
    for metric, matchers in SELECTOR.findall(query):
        if metric not in series:
            return [metric]
        labels |= series[metric].keys()
        for label, operator, pattern in MATCHER.findall(matchers):
            values = series[metric].get(label, ())
            pattern = pattern if "~" in operator else re.escape(pattern)
            if label != "job" and not any(re.fullmatch(pattern, each) for each in values):
                unknown.append(f"{label}={pattern}")
    grouped = set(re.findall(r"\w+", " ".join(GROUPING.findall(query))))
    captioned = set(re.findall(r"\{\{ *(?:\$labels\.)?(\w+)", caption))
    rest = re.sub(r"\[[^]]*\]", "", GROUPING.sub("", SELECTOR.sub("", query)))
    bare = set(re.findall(r"\b[a-z_]\w*\b(?!\()", rest)) - {"sum", "avg", "max", "or"}
    return [*unknown, *(grouped - labels), *(captioned - (grouped or labels)), *bare]


@pytest.mark.parametrize("rule", alert_rules(), ids=lambda rule: rule["alert"])
def test_an_alert_names_only_what_the_server_has(rule, series):
    assert unknown_in(rule["expr"], " ".join(rule["annotations"].values()), series) == []


def test_the_dashboard_names_only_what_the_server_has(series):
    for target in panel_targets():
        assert unknown_in(target["expr"], target["legendFormat"], series) == [], target
    (metric,) = re.findall(r"label_values\((\w+), job\)", DASHBOARD.read_text())
    assert metric in series


def test_the_autoscaler_names_only_what_the_server_has(series):
    template = (CHART / "templates/autoscaler.yaml").read_text()
    named = set(re.findall(r"metric: \{ name: (\w+) \}", template))
    assert named == {"vaak_queued_streams", "vaak_live_streams"}
    assert named <= series.keys()


@pytest.mark.parametrize(
    ("query", "caption", "unknown"),
    [
        ("rate(vaak_request_total{}[5m])", "", "vaak_request_total"),
        ("sum(vaak_streams)", "", "vaak_streams"),
        ('vaak_requests_total{outcome="error"}', "", "outcome=error"),
        ('vaak_requests_total{status="ok"}', "", "status=ok"),
        ("sum by (voice) (vaak_requests_total{})", "", "voice"),
        ("sum by (route) (vaak_requests_total{})", "{{outcome}}", "outcome"),
    ],
)
def test_a_wrong_name_would_be_found(query, caption, unknown, series):
    assert unknown_in(query, caption, series) == [unknown]
