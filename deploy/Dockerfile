# Build from the top of the repository: docker build -f deploy/Dockerfile -t kgcomplete .
FROM python:3.12-slim AS build
# PyPI's torch brings gigabytes of CUDA libraries.
RUN python -m venv /opt/kgcomplete \
    && /opt/kgcomplete/bin/pip install --no-cache-dir --index-url https://download.pytorch.org/whl/cpu torch
COPY pyproject.toml README.md LICENSE /source/
COPY queries /source/queries
COPY kgcomplete /source/kgcomplete
RUN /opt/kgcomplete/bin/pip install --no-cache-dir /source

FROM python:3.12-slim
RUN useradd --uid 10001 --no-create-home kgcomplete && install -d -o kgcomplete /store
COPY --from=build /opt/kgcomplete /opt/kgcomplete
ENV PATH=/opt/kgcomplete/bin:$PATH KGCOMPLETE_STORE=/store
USER 10001
VOLUME /store
EXPOSE 7880
HEALTHCHECK --start-period=10m CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:7880/health')"]
ENTRYPOINT ["kgcomplete"]
CMD ["serve", "--host", "0.0.0.0"]
