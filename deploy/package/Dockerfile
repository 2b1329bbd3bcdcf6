# From the top of the checkout: docker build -f deploy/package/Dockerfile .
FROM debian:12 AS build
WORKDIR /source
COPY . .
RUN deploy/package/build.sh

FROM debian:12-slim
COPY --from=build /source/build/fabscope_*.deb /tmp/
RUN apt-get update && apt-get install -y --no-install-recommends /tmp/fabscope_*.deb \
    && rm -r /tmp/fabscope_*.deb /var/lib/apt/lists/*
USER fabscope
ENV FABSCOPE_GRPC=0.0.0.0:7410 FABSCOPE_HTTP=0.0.0.0:7411
EXPOSE 7410 7411
ENTRYPOINT ["fabscope-server"]
