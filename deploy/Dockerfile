# One image for the head, the workers and the web service. From the repository's root:
#   docker build -f deploy/Dockerfile -t riskfront:0.1.0 .
FROM python:3.11-slim

# KubeRay's health probes have called wget.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends wget \
    && rm -rf /var/lib/apt/lists/*

COPY pyproject.toml README.md LICENSE /source/
COPY riskfront /source/riskfront
# A package that reads your object store, such as s3fs, gcsfs or adlfs.
ARG EXTRA_PACKAGES=""
RUN pip install --no-cache-dir /source ${EXTRA_PACKAGES} \
    && useradd --create-home --uid 1000 riskfront

USER 1000
WORKDIR /home/riskfront

# Without this file, Ray's head asks the clouds' metadata addresses where it is. Without a report
# URL that leads nowhere, it tells its makers that usage statistics are off.
RUN echo '{}' > ray_bootstrap_config.yaml
ENV RAY_AUTH_MODE=token \
    RAY_USAGE_STATS_ENABLED=0 \
    RAY_USAGE_STATS_REPORT_URL=none \
    NUMBA_CACHE_DIR=/home/riskfront/.cache/numba

CMD ["riskfront", "--help"]
