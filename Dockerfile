# Any Debian-like image with Python 3.11 or later, its headers and its venv module.
ARG BASE=python:3.13-slim-trixie

FROM ${BASE} AS build
ENV PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1 PATH=/opt/bm25/bin:$PATH
WORKDIR /source

# gunicorn's fast HTTP parser comes as C source.
RUN apt-get update -qq \
    && DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends gcc libc6-dev

# The dependencies come first, so that their layer outlives changes to the code.
COPY service/requirements.txt .
RUN python3 -m venv /opt/bm25 && pip install --no-deps --requirement requirements.txt

COPY pyproject.toml README.md ./
COPY service service
RUN pip install --no-deps . && pip check

# This compiles the kernels for each common level of CPU, whichever CPU builds the image.
RUN NUMBA_CACHE_DIR=/opt/bm25/kernels python -m bm25_service.server.precompiling


FROM ${BASE}
# A new volume takes the mode of /data, and must be writable under any user id. The files in it are private.
RUN groupadd --gid 10001 bm25 \
    && useradd --no-log-init --uid 10001 --gid bm25 --home-dir /data --shell /usr/sbin/nologin bm25 \
    && install --directory --owner bm25 --group bm25 --mode 777 /data

# Python's images come without bytecode for the standard library, and a read-only root could not keep any.
RUN python3 -c "import compileall, sysconfig; compileall.compile_dir(sysconfig.get_path('stdlib'), quiet=2)"
COPY --from=build /opt/bm25 /opt/bm25

ENV PATH=/opt/bm25/bin:$PATH \
    PYTHONUNBUFFERED=1 \
    NUMBA_CACHE_DIR=/opt/bm25/kernels \
    BM25_DATA_DIR=/data \
    BM25_HOST=0.0.0.0 \
    BM25_PORT=8000

# By number, so that Kubernetes can tell that it is not root.
USER 10001:10001
WORKDIR /data
VOLUME /data
EXPOSE 8000

# http.client, unlike urllib, ignores proxy variables. The start period leaves time to rebuild an index.
HEALTHCHECK --interval=10s --timeout=5s --start-period=120s CMD ["python", "-I", "-c", \
    "import http.client, os; c = http.client.HTTPConnection('127.0.0.1', os.getenv('BM25_PORT') or 8000); c.request('GET', '/readyz'); exit(c.getresponse().status != 200)"]

ENTRYPOINT ["bm25-service"]
CMD ["serve"]
