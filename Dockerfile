FROM python:3.14-slim AS build
WORKDIR /source
COPY . .
RUN python -m venv /opt/trodden \
    && /opt/trodden/bin/pip install --no-cache-dir --constraint constraints.txt .

FROM python:3.14-slim
RUN useradd --create-home trodden && install -d -o trodden /var/cache/kernels
COPY --from=build /opt/trodden /opt/trodden
ENV PATH=/opt/trodden/bin:$PATH NUMBA_CACHE_DIR=/var/cache/kernels
USER trodden
WORKDIR /home/trodden
EXPOSE 8000
ENTRYPOINT ["trodden"]
CMD ["serve", "--host", "0.0.0.0"]
