"""The queries of the dashboard and of the alert rules."""

import json

import yaml

from tests.support import ROOT

CHART = ROOT / "deploy/helm/vaak"
ALERTS = CHART / "monitoring/alerts.yaml"
DASHBOARD = CHART / "monitoring/dashboard.json"


def alert_rules():
    return [
        rule for group in yaml.safe_load(ALERTS.read_text())["groups"] for rule in group["rules"]
    ]


def panel_targets():
    panels = json.loads(DASHBOARD.read_text())["panels"]
    return [target for panel in panels for target in panel["targets"]]
