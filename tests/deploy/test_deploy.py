"""The script is run. The Docker and Kubernetes files can only be checked here."""

import re
from importlib.metadata import version
from pathlib import Path

import jsonschema
import kubernetes_validate
import yaml

from riskfront import __version__
from tests import chaos
from tests.nodes import new_laptop
from tests.servers import wait_until

DEPLOY = Path(__file__).parents[2] / "deploy"
KUBERNETES = "1.32"
SERVICES = yaml.safe_load((DEPLOY / "compose.yaml").read_text())["services"]
KUSTOMIZATION = yaml.safe_load((DEPLOY / "kubernetes" / "kustomization.yaml").read_text())
MANIFESTS = [
    manifest
    for name in KUSTOMIZATION["resources"]
    for manifest in yaml.safe_load_all((DEPLOY / "kubernetes" / name).read_text())
]
(RAY,) = [manifest["spec"] for manifest in MANIFESTS if manifest["kind"] == "RayCluster"]
RAY_PODS = [group["template"] for group in (RAY["headGroupSpec"], *RAY["workerGroupSpecs"])]
PODS = RAY_PODS + [each["spec"]["template"] for each in MANIFESTS if "template" in each["spec"]]


def test_the_manifests_fit_their_schemas():
    schema = yaml.safe_load(Path(__file__).with_name("raycluster.schema.yaml").read_text())
    jsonschema.validate(RAY, schema)
    assert RAY["enableInTreeAutoscaling"]
    pods = [
        {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "a"}} | pod for pod in RAY_PODS
    ]
    for manifest in MANIFESTS + pods:
        if manifest["kind"] != "RayCluster":
            kubernetes_validate.validate(manifest, KUBERNETES, strict=True)


def test_the_files_name_the_versions_in_use():
    assert RAY["rayVersion"].split(".")[:2] == version("ray").split(".")[:2]
    assert KUSTOMIZATION["images"][0]["newTag"] == __version__
    assert SERVICES["head"]["image"] == f"riskfront:{__version__}"


def test_no_port_is_published_beyond_loopback():
    ports = [port for service in SERVICES.values() for port in service.get("ports", ())]
    assert {port.split(":")[0] for port in ports} == {"127.0.0.1"}
    kinds = {each["spec"].get("type", "ClusterIP") for each in MANIFESTS}
    assert kinds == {RAY["headGroupSpec"]["serviceType"]} == {"ClusterIP"}


def test_secrets_are_required_and_have_no_committed_value():
    compose = (DEPLOY / "compose.yaml").read_text()
    assert set(re.findall(r"\$\{\w*(?:TOKEN|PASSWORD)(..)", compose)) == {":?"}
    for name in ("head", "worker", "web"):
        assert SERVICES[name]["environment"]["RAY_AUTH_TOKEN"].startswith("${")
    for pod in PODS:
        (container,) = pod["spec"]["containers"]
        secrets = [each for each in container["env"] if re.search("TOKEN|AUTH", each["name"])]
        assert secrets
        assert all("secretKeyRef" in each["valueFrom"] for each in secrets)


def test_redis_keeps_everything_and_needs_a_password():
    (pod,) = [pod for pod in PODS if pod["spec"]["containers"][0]["name"] == "redis"]
    for words in (SERVICES["redis"]["command"][1:], pod["spec"]["containers"][0]["args"]):
        options = dict(zip(words[::2], words[1::2], strict=True))
        assert (options["--appendonly"], options["--maxmemory-policy"]) == ("yes", "noeviction")
        assert options["--requirepass"].startswith("$")
    assert SERVICES["redis"]["volumes"] == ["store:/data"]


def test_nothing_runs_as_root_and_the_image_gets_the_files_that_it_copies():
    dockerfile = (DEPLOY / "Dockerfile").read_text()
    assert re.findall(r"^USER (\S+)", dockerfile, re.MULTILINE) == ["1000"]
    assert all(pod["spec"]["securityContext"]["runAsNonRoot"] for pod in PODS)
    copied = " ".join(re.findall(r"^COPY (.+) \S+$", dockerfile, re.MULTILINE)).split()
    allowed = re.findall(r"^!(.+)", (DEPLOY / "Dockerfile.dockerignore").read_text(), re.MULTILINE)
    assert copied == allowed
    assert all((DEPLOY.parent / name).exists() for name in copied)


def test_the_script_runs_a_job_on_loopback_and_ends_all_that_it_started(tmp_path):
    laptop, book = new_laptop({"HOME": str(tmp_path)}), chaos.write_book(tmp_path)
    script = laptop.start(DEPLOY / "local-cluster", tmp_path / "cluster", 2)
    try:
        assert "is up" in script.stdout.readline(), script.stderr.read()
        secrets = dict(re.findall(r"export (\w+)=(.+)", (tmp_path / "cluster" / "env").read_text()))
        submit = ["riskfront", "submit", book, "--address=127.0.0.1:8265", "--wait", "--json"]
        assert '"finished"' in laptop.run(*submit, *chaos.flags_of(generations=10), **secrets)
        compare = ["riskfront", "compare", book, "--target=default", "--families=fis", "--folds=2"]
        joined = laptop.start(*compare, "--address=127.0.0.1:6380", **secrets)
        shown, warnings = joined.communicate()
        assert "fis" in shown and "local IP" not in warnings, warnings
        listeners = [line.split()[3] for line in laptop.run("ss", "-Hltn").splitlines()]
        assert all(re.search(r"127\.0\.0\.1|\[::1\]", each) for each in listeners), listeners
    finally:
        script.terminate()
        script.communicate()
    wait_until(lambda: laptop.processes(".") == [laptop.pid])
    laptop.kill()
