FROM python:3.11-slim AS build
WORKDIR /source
COPY . .
RUN python -m venv /opt/myna \
    && /opt/myna/bin/pip install --no-cache-dir --constraint constraints.txt ".[all]"

FROM python:3.11-slim
RUN useradd --uid 10001 --home-dir /myna --no-create-home myna \
    && install --directory --owner myna --group myna --mode 700 /myna
COPY --from=build /opt/myna /opt/myna
ENV PATH=/opt/myna/bin:$PATH \
    MYNA_MONITORING__PORT=8082
USER 10001
# config.toml, intents.json, data/ and the encoders' cache, which takes 1.7 GB.
WORKDIR /myna
VOLUME /myna
# The first start downloads 1.2 GB of encoders and trains.
HEALTHCHECK --start-period=10m --interval=30s --timeout=10s \
    CMD ["python", "-c", "import http.client as h, os; c = h.HTTPConnection('127.0.0.1', int(os.environ['MYNA_MONITORING__PORT'])); c.request('GET', '/healthz'); raise SystemExit(c.getresponse().status != 200)"]
ENTRYPOINT ["myna"]
CMD ["run"]
