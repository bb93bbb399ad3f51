FROM python:3.13-slim
ARG DATA=/data
ENV LIKEWISE_COLLECTION=$DATA/collection LIKEWISE_CACHE=$DATA/cache HF_HOME=$DATA/models

WORKDIR /src
COPY pyproject.toml README.md LICENSE ./
COPY src src
RUN pip install --quiet --no-cache-dir uv
RUN uv pip install --quiet --no-cache --system --only-binary :all: --no-binary likewise '.[postgres,raw,video]'
RUN install -d -o 1000 -g 1000 "$DATA"

USER 1000:1000
VOLUME $DATA
EXPOSE 8765
HEALTHCHECK CMD python -c "import urllib.request as r; r.urlopen('http://127.0.0.1:8765/api/v1/live')"
ENTRYPOINT ["likewise"]
CMD ["serve", "--host", "0.0.0.0"]
