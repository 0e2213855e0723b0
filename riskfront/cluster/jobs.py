"""Ray's Jobs API: start a command on a cluster, with a few files beside it."""

import json
import logging
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZipFile

from riskfront.cluster.environment import environment
from riskfront.cluster.pool import JOB_VARIABLE
from riskfront.cluster.reach import knock
from riskfront.errors import RiskfrontError, UnavailableError

JOBS_PORT = 8265
UPLOAD_BYTES = 100_000_000
"""The Jobs API takes 100 MiB in one request, which leaves room for the job's other files."""


class JobsApi:
    """One cluster's job server. Ray finds the token in RAY_AUTH_TOKEN or ~/.ray/auth_token."""

    def __init__(self, address: str) -> None:
        address = address if "://" in address else f"http://{address}"
        if not address.startswith(("http://", "https://")):
            raise RiskfrontError(f"--address must be like http://HOST:{JOBS_PORT}")
        knock(address, 443 if address.startswith("https") else JOBS_PORT)
        from ray.job_submission import JobSubmissionClient

        logging.getLogger("ray.dashboard.modules.dashboard_sdk").setLevel(logging.ERROR)
        # Ray lets these overrule the address given, which would send a book to another cluster.
        with _calling(), environment(RAY_ADDRESS=None, RAY_API_SERVER_ADDRESS=None):
            self._client = JobSubmissionClient(address)

    def start(self, job: str, command: str, files: Mapping[str, bytes | Path]) -> None:
        """Run `command` in a folder that holds `files`.

        Secrets belong in those: the API shows a job's command and environment in its listings.
        """
        with TemporaryDirectory() as folder, _calling():
            package = Path(folder) / "job.zip"
            with ZipFile(package, "w") as archive:
                for name, content in files.items():
                    whole = content if isinstance(content, bytes) else content.read_bytes()
                    archive.writestr(name, whole)
            self._client.submit_job(
                entrypoint=command, submission_id=job, runtime_env={"working_dir": str(package)}
            )

    def last_words(self, job: str) -> str | None:
        """Give the last line of a job that has ended, or None if it has not."""
        with _calling():
            found = self._client.get_job_info(job)
        if not found.status.is_terminal():
            return None
        return (found.message or found.status).strip().splitlines()[-1]


def keep_files_here() -> None:
    """Inside a job: keep Ray from copying the job's files to every node that gets an actor."""
    config = json.loads(os.environ.get(JOB_VARIABLE, "{}"))
    if config.get("runtime_env", {}).pop("working_dir", None):
        os.environ[JOB_VARIABLE] = json.dumps(config)


@contextmanager
def _calling() -> Iterator[None]:
    from ray.exceptions import AuthenticationError

    try:
        yield
    except AuthenticationError:
        raise UnavailableError("the cluster needs its token: set RAY_AUTH_TOKEN") from None
    except (OSError, RuntimeError, KeyError) as error:
        raise UnavailableError(
            f"can't use Ray's Jobs API at that address (its usual port is {JOBS_PORT}): {error}"
        ) from None
