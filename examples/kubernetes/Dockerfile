# Spark's own image, with Millrace, and UCX for hosts with RDMA. Build it beside the jar of a clean build:
#   docker build --file examples/kubernetes/Dockerfile --tag spark-millrace plugin/target
ARG SPARK=4.1.2

# The image's own distribution may have a UCX that is too old. conda-forge's runs from any directory.
FROM mambaorg/micromamba:2 AS ucx
RUN micromamba create --yes --prefix /tmp/ucx --override-channels --channel conda-forge ucx=1.22

FROM apache/spark:${SPARK}
COPY --from=ucx /tmp/ucx/lib /opt/ucx/lib
COPY millrace-*.jar /opt/spark/jars/
