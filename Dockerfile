FROM python:3.15-slim-trixie AS build
COPY requirements.txt /source/
RUN python -m venv /opt/obum && /opt/obum/bin/pip install --no-cache-dir -r /source/requirements.txt
COPY . /source/
RUN /opt/obum/bin/pip install --no-cache-dir /source

FROM python:3.15-slim-trixie
# Java runs the reasoner, and Ghostscript reads PostScript.
RUN apt-get update \
    && apt-get install -y --no-install-recommends default-jre-headless ghostscript \
    && rm -rf /var/lib/apt/lists/*
RUN useradd --uid 10001 --user-group --create-home obum \
    && install -d -o obum -g obum -m 700 /data /data/files /var/cache/obum
COPY --from=build /opt/obum /opt/obum
ENV PATH=/opt/obum/bin:$PATH \
    OBUM_DATA_DIR=/data \
    NUMBA_CACHE_DIR=/var/cache/obum \
    PYTHONUNBUFFERED=1
USER 10001
WORKDIR /data
RUN python -c "from propagation.engine import warm_up; warm_up()"
EXPOSE 8000
HEALTHCHECK --interval=15s --timeout=10s --start-period=120s \
    CMD ["python", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8000); c.request('GET', '/healthz'); assert c.getresponse().status == 200"]
ENTRYPOINT ["obum"]
CMD ["serve", "--host", "0.0.0.0"]
