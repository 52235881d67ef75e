# It installs gameserver from a source archive in this folder. To make one, run this in gameserver's
# own folder: make sdist ARGS="--outdir THIS_FOLDER"

# The full image has the C compiler, for gameserver's core.
FROM python:3.11 AS build
WORKDIR /build
COPY gameserver_framework-*.tar.gz ./
RUN python -m venv /opt/venv
RUN /opt/venv/bin/pip install --no-cache-dir "$(ls gameserver_framework-*.tar.gz)[postgres]"
# This writes twistd's list of plugins, which the daemon's user could not.
RUN /opt/venv/bin/twistd --help > /dev/null

FROM python:3.11-slim
COPY --from=build /opt/venv /opt/venv
WORKDIR /app
COPY . ./
ENV PATH=/opt/venv/bin:$PATH PORT=8400
USER nobody
EXPOSE 8400
CMD ["twistd", "-n", "--pidfile=", "gameserver", "--config", "container.toml"]
