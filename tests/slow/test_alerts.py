"""Prometheus's own tool reads the dashboard's queries, and runs the alert rules on made-up data."""

import subprocess

import pytest
import yaml

from tests.support.monitoring import ALERTS, alert_rules, panel_targets

pytestmark = pytest.mark.slow

SPEECH = 'route="/v1/audio/speech"'
FIRST_AUDIO = "vaak_time_to_first_audio_seconds_bucket"
# What each series grows by in a minute. Files are slow and probes are many, and neither matters.
HEALTHY = {
    ("vaak_requests_total", f'{SPEECH}, outcome="ok"'): 10,
    ("vaak_requests_total", f'{SPEECH}, outcome="failed"'): 0,
    ("vaak_requests_total", f'{SPEECH}, outcome="rejected"'): 0,
    ("vaak_requests_total", 'route="/readyz", outcome="ok"'): 1000,
    (FIRST_AUDIO, 'kind="live", model="piper", le="1.0"'): 10,
    (FIRST_AUDIO, 'kind="live", model="piper", le="2.0"'): 10,
    (FIRST_AUDIO, 'kind="live", model="piper", le="+Inf"'): 10,
    (FIRST_AUDIO, 'kind="file", model="piper", le="1.0"'): 0,
    (FIRST_AUDIO, 'kind="file", model="piper", le="2.0"'): 10,
    (FIRST_AUDIO, 'kind="file", model="piper", le="+Inf"'): 10,
    ("vaak_late_chunks_total", ""): 1,
    ("vaak_queued_streams", ""): 0,
    ("up", ""): 1,
}
TROUBLES = {
    "VaakDown": {("up", ""): 0},
    "VaakRequestsFail": {("vaak_requests_total", f'{SPEECH}, outcome="failed"'): 1},
    "VaakRequestsRejected": {("vaak_requests_total", f'{SPEECH}, outcome="rejected"'): 1},
    "VaakQueueStaysFull": {("vaak_queued_streams", ""): 3},
    "VaakFirstAudioSlow": {(FIRST_AUDIO, 'kind="live", model="piper", le="1.0"'): 8},
    "VaakAudioLate": {("vaak_late_chunks_total", ""): 30},
}


@pytest.fixture
def promtool(program, tmp_path):
    def run(*command, content):
        (tmp_path / "input.yaml").write_text(yaml.safe_dump(content))
        subprocess.run([program("promtool"), *command, tmp_path / "input.yaml"], check=True)

    return run


def half_an_hour_of(levels, firing):
    series = [
        {
            "series": f'{name}{{job="speech/vaak", instance="a", {labels}}}',
            "values": f"0+{level}x30" if name.endswith(("total", "bucket")) else f"{level}+0x30",
        }
        for (name, labels), level in levels.items()
    ]
    check = {
        "expr": 'count by (alertname) (ALERTS{alertstate="firing"})',
        "eval_time": "30m",
        "exp_samples": [{"labels": f'{{alertname="{name}"}}', "value": 1} for name in firing],
    }
    return {"interval": "1m", "input_series": series, "promql_expr_test": [check]}


def test_each_alert_fires_for_its_own_trouble_and_no_other(promtool):
    assert TROUBLES.keys() == {rule["alert"] for rule in alert_rules()}
    cases = [half_an_hour_of(HEALTHY | trouble, [name]) for name, trouble in TROUBLES.items()]
    cases += [half_an_hour_of(HEALTHY, []), half_an_hour_of({}, ["VaakDown"])]
    promtool("test", "rules", content={"rule_files": [str(ALERTS)], "tests": cases})


def test_the_dashboards_queries_are_valid(promtool):
    queries = [target["expr"].replace("$__rate_interval", "1m") for target in panel_targets()]
    rules = [{"record": f"query{n}", "expr": query} for n, query in enumerate(queries)]
    promtool("check", "rules", content={"groups": [{"name": "dashboard", "rules": rules}]})
