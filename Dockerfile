# The Action builds the repository's benchmarks, so it runs on an image with Go,
# git and a C compiler.
ARG BASE=docker.io/library/golang:1.27-trixie

FROM ${BASE} AS build
WORKDIR /src
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -buildvcs=false -o /fathom ./cmd/fathom

FROM ${BASE}
COPY --from=build /fathom /usr/local/bin/fathom
# Go turns cgo off in silence when it finds no compiler, and the base image
# refuses a go.mod that asks for a newer Go.
ENV CGO_ENABLED=1 GOTOOLCHAIN=auto FATHOM_CONTAINER=1
# No shell in between: sh drops variables such as INPUT_GITHUB-TOKEN, and signals.
ENTRYPOINT ["/usr/local/bin/fathom", "action"]
