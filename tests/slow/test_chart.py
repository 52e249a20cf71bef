"""What the Helm chart renders. No cluster runs it."""

import base64
import json
import os
import re
import shlex
import shutil
import subprocess

import pytest
import yaml

from tests.manual import pages
from tests.support import CACHE, ROOT
from tests.support.fakes import ToneEngine
from tests.support.monitoring import CHART, DASHBOARD, alert_rules
from vaak.server.exposure import refuse_if_exposed
from vaak.settings import Settings

pytestmark = pytest.mark.slow

IMAGE = {"image": {"repository": "registry.example.com/vaak", "tag": "cpu"}}
LEAST = IMAGE | {"keys": {"existingSecret": "keys"}}
SHARED = {"voices": {"accessMode": "ReadWriteMany", "storageClass": "nfs"}}
GPU = yaml.safe_load((CHART / "values-gpu.yaml").read_text())
EVERYTHING = SHARED | {
    "image": IMAGE["image"] | {"pullSecrets": ["registry"]},
    "keys": {"file": "3f9c1d0a name=prometheus metrics=all\n", "metricsKey": "3f9c1d0a\n"},
    "settings": {"VAAK_CACHE_MB": 1000000, "VAAK_LOG_JSON": True, "VAAK_MODEL": "piper,kokoro"},
    "settingsSecret": "hub",
    "replicas": 2,
    "autoscaling": {"enabled": True, "queuedStreams": 0.5},
    "drainSeconds": 300,
    "models": {"storageClass": "fast"},
    "service": {"type": "LoadBalancer", "port": 80, "annotations": {"a": "b"}},
    "monitoring": {"podMonitor": True, "alerts": True, "dashboard": True, "labels": {"a": "b"}},
    "runtimeClassName": "nvidia",
    "nodeSelector": {"pool": "speech"},
    "podAnnotations": {"a": "b"},
    "extraVolumes": [{"name": "words", "configMap": {"name": "words"}}],
    "extraVolumeMounts": [{"name": "words", "mountPath": "/config"}],
}
VALUES = {
    "cpu": LEAST,
    "gpu": LEAST | GPU,
    "gateway": IMAGE | {"keys": {"behindGateway": True}, "voices": {"existingClaim": "mine"}},
    "replicas": LEAST | SHARED | {"replicas": 3},
    "everything": EVERYTHING,
}
each_set_of_values = pytest.mark.parametrize("values", VALUES.values(), ids=VALUES)


@pytest.fixture
def helm(program):
    """The one that is installed, or else conda-forge's, which is kept between runs."""
    binary = shutil.which("helm") or CACHE / "helm/bin/helm"
    if not shutil.which(binary):
        create = [program("micromamba", "mamba", "conda"), "create", "-qyp", CACHE / "helm"]
        subprocess.run([*create, "-c", "conda-forge", "kubernetes-helm"], check=True)

    def run(values, *command):
        return subprocess.run(
            [binary, *command, CHART, "-n", "speech", "-f", "-"],
            input=json.dumps(values),
            env=os.environ | {"KUBECONFIG": os.devnull},
            capture_output=True,
            text=True,
            check=False,
        )

    return run


@pytest.fixture
def render(helm):
    def render(values):
        done = helm(values, "template", "tts")
        assert done.returncode == 0, done.stderr
        return {each["kind"]: each for each in yaml.safe_load_all(done.stdout) if each}

    return render


def pod_of(objects):
    pod = objects["StatefulSet"]["spec"]["template"]["spec"]
    (container,) = pod["containers"]
    return pod, container, {each["name"]: each["value"] for each in container["env"]}


@each_set_of_values
def test_it_passes_the_linter_and_the_schemas_of_kubernetes(values, helm, render):
    from kubernetes_validate.utils import latest_version, validate

    linted = helm(values, "lint", "--strict")
    assert linted.returncode == 0, linted.stdout
    oldest = re.search(r'kubeVersion: ">=(\d+\.\d+)', (CHART / "Chart.yaml").read_text())[1]
    for each in render(values).values():
        if each["apiVersion"] != "monitoring.coreos.com/v1":  # The operator's are not among them.
            validate(each, oldest, strict=True)
            validate(each, latest_version(), strict=True)


@each_set_of_values
def test_the_server_accepts_its_settings_and_has_time_to_drain(values, render, tmp_path):
    objects = render(values)
    pod, container, env = pod_of(objects)
    mounts = {each["mountPath"]: each for each in container["volumeMounts"]}
    assert env.keys() <= {name.upper() for name in Settings.model_fields}
    if key_file := env.get("VAAK_API_KEY_FILE"):
        assert "subPath" not in mounts[key_file.removesuffix("/keys.txt")]
        (tmp_path / "keys.txt").write_text("3f9c1d0a")
        env["VAAK_API_KEY_FILE"] = tmp_path / "keys.txt"
    settings = Settings.load(**{name.lower(): value for name, value in env.items()})
    refuse_if_exposed(settings.api_host, settings)
    assert settings.vaak_behind_gateway == ("behindGateway" in values["keys"])
    assert container["ports"][0]["containerPort"] == settings.api_port
    assert mounts[str(settings.vaak_voice_dir)]["name"] == "voices"
    assert {each["name"] for each in mounts.values()} == {
        each["name"] for each in pod["volumes"]
    } | {"models"}

    margin = re.search(r"STOP_SECONDS=.* \+ (\d+)", (ROOT / "docker/entrypoint.sh").read_text())[1]
    pause = container["lifecycle"]["preStop"]["exec"]["command"][1]
    needed = int(pause) + settings.vaak_drain_seconds + int(margin)
    assert pod["terminationGracePeriodSeconds"] > needed
    user = pod["securityContext"]["runAsUser"]
    assert f"--uid {user} " in (ROOT / "docker/add-user.sh").read_text()


def test_the_probes_need_no_key_and_only_readiness_falls_in_a_drain(render, serve):
    _, container, _ = pod_of(render(LEAST))
    probes = [container[f"{name}Probe"] for name in ("startup", "readiness", "liveness")]
    server = serve(ToneEngine(), vaak_api_key="secret")

    def answers():
        return [server.http.get(probe["httpGet"]["path"]).status_code for probe in probes]

    assert answers() == [200, 200, 200]
    server.server.service.is_draining = True
    assert answers() == [503, 503, 200]


def test_the_manuals_command_renders(helm):
    (line,) = [each.line for each in pages.commands() if each.line.startswith("helm install")]
    _, _, release, chart, *flags = shlex.split(line)
    assert ROOT / chart == CHART
    done = helm({}, "template", *flags, release)
    assert done.returncode == 0, done.stderr


def test_the_gpu_values_ask_for_a_card_and_allow_for_the_download(render):
    _, container, _ = pod_of(render(VALUES["gpu"]))
    probe = container["startupProbe"]
    assert container["resources"]["limits"]["nvidia.com/gpu"] == 1
    assert probe["periodSeconds"] * probe["failureThreshold"] == 1800


def test_every_pod_has_the_same_voices_and_they_outlive_the_release(render):
    objects = render(VALUES["replicas"])
    claim = objects["PersistentVolumeClaim"]
    (volume,) = [each for each in pod_of(objects)[0]["volumes"] if each["name"] == "voices"]
    assert volume["persistentVolumeClaim"]["claimName"] == claim["metadata"]["name"]
    assert claim["spec"]["accessModes"] == ["ReadWriteMany"]
    assert claim["metadata"]["annotations"] == {"helm.sh/resource-policy": "keep"}
    assert "PersistentVolumeClaim" not in render(VALUES["gateway"])


def test_the_autoscaler_and_the_monitoring_fit_the_rest(render):
    objects = render(EVERYTHING)
    pods, monitor = objects["StatefulSet"], objects["PodMonitor"]
    assert "replicas" not in pods["spec"]
    target = objects["HorizontalPodAutoscaler"]["spec"]["scaleTargetRef"]
    assert (target["kind"], target["name"]) == ("StatefulSet", pods["metadata"]["name"])
    assert monitor["spec"]["selector"] == pods["spec"]["selector"]
    key = monitor["spec"]["podMetricsEndpoints"][0]["authorization"]["credentials"]
    assert key["name"] == objects["Secret"]["metadata"]["name"]
    assert base64.b64decode(objects["Secret"]["data"][key["key"]]) == b"3f9c1d0a"
    rules = objects["PrometheusRule"]["spec"]["groups"][0]["rules"]
    assert len(rules) == len(alert_rules())
    jobs = set(re.findall(r'job=~?"[^"]*"', " ".join(rule["expr"] for rule in rules)))
    assert jobs == {f'job="speech/{monitor["metadata"]["name"]}"'}
    assert objects["ConfigMap"]["data"]["vaak.json"] == DASHBOARD.read_text()


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ({"keys": LEAST["keys"]}, "image.repository"),
        (IMAGE, "exactly one of keys"),
        (IMAGE | {"keys": {"existingSecret": "keys", "behindGateway": True}}, "exactly one"),
        (IMAGE | {"keys": {"behindGateway": "false"}}, "behindGateway"),
        (VALUES["gateway"] | {"service": {"type": "LoadBalancer"}}, "must be ClusterIP"),
        (IMAGE | {"keys": {"file": "k"}, "monitoring": {"podMonitor": True}}, "keys.metricsKey"),
        (LEAST | {"monitoring": {"alerts": True}}, "monitoring.podMonitor"),
        (LEAST | {"replicas": 2}, "ReadWriteMany"),
        (LEAST | {"autoscaling": {"enabled": True}}, "ReadWriteMany"),
        (EVERYTHING | {"replicas": 5}, "maxReplicas"),
        (LEAST | {"settings": {"VAAK_DRAIN_SECONDS": 600}}, "Use drainSeconds"),
        (LEAST | {"settings": {"vaak_voice_dir": "/tmp"}}, "Use voices"),
        (LEAST | {"replicaCount": 2}, "replicaCount"),
    ],
)
def test_unsafe_or_mistaken_values_are_refused_with_the_cause(values, cause, helm):
    done = helm(values, "template", "tts")
    assert done.returncode != 0
    assert cause in done.stderr


def test_it_knows_every_setting_and_refuses_a_mistyped_one(helm):
    checks = (CHART / "templates/checks.yaml").read_text()
    listed = re.findall(r'"(\w+)"', checks.partition("$known := list")[2].partition("}}")[0])
    own = {name.upper() for name in Settings.model_fields if name.startswith(("vaak_", "snac_"))}
    assert set(listed) == own
    mistyped = helm(LEAST | {"settings": {"VAAK_PRELAOD": "hi_female"}}, "template")
    assert "settings.VAAK_PRELAOD is not a setting" in mistyped.stderr
    flags = "--set", r"settings.VAAK_PRELOAD=hi_female\,ta_male,settings.OMP_NUM_THREADS=2"
    assert "hi_female,ta_male" in helm(LEAST, "template", *flags).stdout
